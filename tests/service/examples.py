import functools
import json

import pytest

from tests.conftest import ROOT


@functools.cache
def examples():
    """The payloads of npm's @octokit/webhooks-examples, by event."""
    index = ROOT / ".tools/webhooks/index.json"
    if not index.exists():
        pytest.fail(".tools/webhooks is missing; `make .tools/webhooks` fetches it")
    return {event["name"]: event["examples"] for event in json.loads(index.read_bytes())}
