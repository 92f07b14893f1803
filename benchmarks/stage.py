"""The sandbox in a process of its own, so that it shares no interpreter with what is timed."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, Concatenate, NamedTuple, ParamSpec, Self, TypeVar

from sandbox import GitHub

LATENCY = 0.150

P = ParamSpec("P")
T = TypeVar("T")

_github: GitHub  # exists in the sandbox's process only


class Traffic(NamedTuple):
    requests: int
    round_trips: int
    points: int
    server_seconds: float  # the sandbox's own work, on top of the latency


class Stage:
    def __init__(self, latency: float = LATENCY) -> None:
        context = multiprocessing.get_context("spawn")
        self._process = ProcessPoolExecutor(1, context, initializer=_open, initargs=(latency,))
        self.environment = self.call(_environment)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._process:
            self.call(GitHub.close)

    def call(
        self, action: Callable[Concatenate[GitHub, P], T], *args: P.args, **options: P.kwargs
    ) -> T:
        """Runs a module-level function on the sandbox, in its process."""
        result: T = self._process.submit(_apply, action, args, options).result()
        return result

    def traffic(self) -> Traffic:
        """What clients did since this was last called."""
        return self.call(_take_traffic)


def _open(latency: float) -> None:
    global _github
    _github = GitHub(latency=latency)


def _apply(action: Callable[..., Any], args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return action(_github, *args, **options)


def _environment(github: GitHub) -> dict[str, str]:
    return github.gh_environment() | github.environment() | {"GITHUB_TOKEN": github.token("alice")}


def _take_traffic(github: GitHub) -> Traffic:
    if github.problems:
        raise RuntimeError("The sandbox could not answer:\n" + "\n".join(github.problems))
    requests = github.requests
    traffic = Traffic(
        len(requests),
        github.round_trips(),
        sum(request.cost for request in requests),
        sum(r.ended - r.started - github.latency for r in requests if r.ended),
    )
    requests.clear()
    for resource in ("core", "graphql"):  # many runs must not add up to a rate limit
        github.quota(resource).used = 0
    return traffic
