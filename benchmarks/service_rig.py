"""A sandbox, workers and a scripted agent for one measurement, and load from another process."""

import http.client
import json
import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.report import ROOT
from sandbox import GitHub
from sandbox.state.pull import Pull
from tests.conftest import Prloop
from tests.loop.helpers import GUARD, Stage
from tests.loop.scripted import Agent, Job
from tests.service.examples import examples
from tests.service.harness import APP, Service, install_app, signed
from tests.service.postgres import Postgres

PROGRAMS = ROOT / ".tools/programs/bin"
EVENTS = ("pull_request", "pull_request_review", "pull_request_review_comment", "status")


class Delivery(NamedTuple):
    id: str
    event: str
    repo: str
    number: int
    sha: str


@dataclass
class Rig:
    github: GitHub
    prloop: Prloop
    stage: Stage
    app: dict[str, Any]
    owners: list[str]
    postgres: Postgres | None

    def cast(self, *turns: Callable[[Job], None], **serve: object) -> Agent:
        """After the one at the start there is no sweep, so none makes up for a lost delivery."""
        repos = [f"{owner}/*" for owner in self.owners]
        fixer: Agent = self.stage.cast(
            *turns, serve={"repos": repos, "sweep": "3650d"} | serve, loop={"timeout": "48h"}
        )
        return fixer

    def worker(self, *, simulated_time: bool = False) -> Service:
        env = self.app | {"PRLOOP_HOME": tempfile.mkdtemp(dir=self.prloop.home)}
        if self.postgres:
            env["PRLOOP_DATABASE_URL"] = self.postgres.url()
        service = Service(self.prloop, env, simulated_time=simulated_time).ready()
        service.wait_for_sweeps(len(self.prloop.started))
        return service

    def pull(self, owner: str = "team0", *, feedback: bool = True) -> Pull:
        now, branch = self.github.clock.now(), f"work-{self.github.next_id()}"
        pull = self.github.pull(repo=f"{owner}/widgets", branch=branch, files=_own_files(branch))
        pull.check("test", "success", at=now)
        pull.label("prloop", at=now)
        if feedback:
            pull.thread("bob", GUARD, at=now)
        return pull

    def lift_rate_limit(self) -> None:
        """The sandbox counts all installations of an App together."""
        for resource in ("core", "graphql"):
            self.github.quota(resource, APP).limit = 10**9


def _own_files(branch: str) -> dict[str, str]:
    return {"app.py": f"def total(prices):\n    return sum(prices)  # {branch}\n"}


@contextmanager
def rig(*, owners: int = 1, postgres: bool = False) -> Iterator[Rig]:
    with ExitStack() as stack:
        github = stack.enter_context(GitHub())
        github.on_push(lambda write: write.pull.check("test", "success", at=github.clock.now()))
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-")))
        if server := Postgres(PROGRAMS) if postgres else None:
            stack.callback(server.close)
        prloop = Prloop(github, scratch, os.defpath)
        stage = Stage(prloop)
        stack.callback(stage.close)
        stack.callback(prloop.stop_all)
        names = [f"team{index}" for index in range(owners)]
        yield Rig(github, prloop, stage, install_app(github, on=names), names, server)
        if github.problems:
            raise RuntimeError("The sandbox could not answer:\n" + "\n".join(github.problems))


def send(
    ports: Sequence[int], deliveries: Sequence[Delivery], connections: int
) -> tuple[float, list[tuple[int, float]]]:
    """How long all took, and the status and seconds of each. They go only to loopback."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_send, ports, deliveries, connections).result()


def _send(
    ports: Sequence[int], deliveries: Sequence[Delivery], connections: int
) -> tuple[float, list[tuple[int, float]]]:
    bodies = {target: _body(*target) for target in {each[1:] for each in deliveries}}

    def one_connection(index: int) -> list[tuple[int, float]]:
        line = http.client.HTTPConnection("127.0.0.1", ports[index % len(ports)], timeout=60)
        answers = []
        for each in deliveries[index::connections]:
            body = bodies[each[1:]]
            headers, started = signed(each.event, body, each.id), time.perf_counter()
            line.request("POST", "/webhook", body, headers)
            with line.getresponse() as answer:
                answer.read()
            answers.append((answer.status, time.perf_counter() - started))
        line.close()
        return answers

    started = time.perf_counter()
    with ThreadPoolExecutor(connections) as threads:
        answers = [
            each for part in threads.map(one_connection, range(connections)) for each in part
        ]
    return time.perf_counter() - started, answers


def _body(event: str, repo: str, number: int, sha: str) -> bytes:
    """One of GitHub's examples, so that it has a real payload's size."""
    example = examples()[event][0]
    body = example | {"repository": example["repository"] | {"full_name": repo}, "sha": sha}
    if pull := example.get("pull_request"):
        body["pull_request"] = pull | {"number": number, "head": pull["head"] | {"sha": sha}}
    return json.dumps(body).encode()
