"""Settings of a role that runs as a Kubernetes CodeRun."""

from typing import Any

from msgspec import field

from prloop.model.section import Section


class CodeRunSettings(Section, frozen=True, kw_only=True):
    namespace: str
    spec: dict[str, Any] = field(
        default_factory=dict
    )  # fields of the resource, such as model and githubApp
