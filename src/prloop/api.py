"""prloop's public functions. Reading and judging are apart, so a saved snapshot can be judged."""

from collections.abc import Callable

from prloop.model.snapshot import Snapshot
from prloop.model.worklist import Evaluation
from prloop.read import evaluate as _evaluate
from prloop.read.assemble import read_snapshot
from prloop.read.locate import locate
from prloop.read.remote import RemotePull
from prloop.read.saved import dump_snapshot, load_snapshot
from prloop.read.watch import wait_for_verdict
from prloop.settings import Config, load_config

__all__ = [
    "Config",
    "connect",
    "dump_snapshot",
    "evaluate",
    "load_config",
    "load_snapshot",
    "read",
    "wait",
]

DEFAULT_INTERVAL = 10.0


def read(pr: str | int | None = None, *, repo: str | None = None, logs: bool = True) -> Snapshot:
    """Fetches a pull request: a number, URL, `owner/repo#N`, a branch, or the current branch.

    An outage does not raise: it gives a snapshot whose sources say what was not read.
    """
    return read_snapshot(*locate(pr, repo), with_logs=logs)


def evaluate(snapshot: Snapshot, config: Config | None = None) -> Evaluation:
    """The worklist and the verdict, under `config` or else the user's own."""
    return _evaluate.evaluate(snapshot, config or load_config())


def connect(
    pr: str | int | None = None, *, repo: str | None = None, config: Config | None = None
) -> RemotePull:
    """A handle on a pull request, whose `look()` reads and evaluates it afresh."""
    config = config or load_config()
    return RemotePull(*locate(pr, repo), config)


def wait(
    pr: str | int | None = None,
    *,
    repo: str | None = None,
    config: Config | None = None,
    timeout: float,
    interval: float | None = None,
    on_wait: Callable[[Evaluation, float, float], None] | None = None,
) -> Evaluation:
    """Polls while the verdict is `waiting` or `unknown`, for at most `timeout` seconds.

    `on_wait` is called each second with the evaluation and the seconds to the next look and to
    the deadline.
    """
    pull = connect(pr, repo=repo, config=config)
    return wait_for_verdict(pull, timeout, interval or DEFAULT_INTERVAL, on_wait)
