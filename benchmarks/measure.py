"""Times whole processes, each with a new, empty home and so with a cold cache."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

from benchmarks.stage import Stage, Traffic

STOPWATCH = Path(__file__).with_name("stopwatch.py")

K = TypeVar("K")


@dataclass(frozen=True)
class Command:
    argv: Sequence[object]
    env: Mapping[str, str] = field(default_factory=dict)
    exits: tuple[int, ...] = (0,)  # any other exit is a failure, and must not count as a quick run


class Run(NamedTuple):
    seconds: float
    cpu: float
    mib: float
    code: int
    output: bytes
    traffic: Traffic


def run(command: Command, stage: Stage | None = None) -> Run:
    argv = [str(part) for part in command.argv]
    with tempfile.TemporaryDirectory(prefix="bench-") as home:
        env = {"PATH": os.defpath, "HOME": home, "PRLOOP_HOME": home, "LANG": "C.UTF-8"}
        result = Path(home, "stopwatch")
        done = subprocess.run(
            [sys.executable, "-I", "-S", STOPWATCH, result, *argv],
            env={**env, **(stage.environment if stage else {}), **command.env},
            cwd=home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if done.returncode:
            sys.exit(f"{argv[0]} did not start. `make bench` installs it.")
        seconds, cpu, peak, code = map(float, result.read_text().split())
    if code not in command.exits:
        sys.exit(f"{' '.join(argv)} exited with {code:.0f}:\n{done.stderr.decode()[-2000:]}")
    traffic = stage.traffic() if stage else Traffic(0, 0, 0, 0)
    return Run(seconds, cpu, peak / 2**20, int(code), done.stdout, traffic)


def middle(runs: Sequence[Run]) -> Run:
    """The median of each figure."""

    def of(figure: Callable[[Run], float]) -> float:
        return median(map(figure, runs))

    traffic = runs[-1].traffic._replace(server_seconds=of(lambda r: r.traffic.server_seconds))
    return runs[-1]._replace(
        seconds=of(lambda r: r.seconds),
        cpu=of(lambda r: r.cpu),
        mib=of(lambda r: r.mib),
        traffic=traffic,
    )


def interleaved(
    commands: Mapping[K, Command], runs: int, stage: Stage | None = None, *, warm_up: bool = True
) -> dict[K, Run]:
    """Runs the commands in turn, so that a busy moment slows them all alike."""
    laps = [
        {key: run(command, stage) for key, command in commands.items()}
        for _ in range(runs + warm_up)
    ]
    return {key: middle([lap[key] for lap in laps[warm_up:]]) for key in commands}
