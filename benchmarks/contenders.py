"""The programs that `make bench` installs, and how each is pointed at the sandbox."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from benchmarks.measure import Command
from benchmarks.pulls import Address
from benchmarks.report import ROOT

TOOLS = ROOT / ".tools/bench"
PEERS = Path(__file__).with_name("peers")
PYTHON = TOOLS / "prloop/bin/python"
PRLOOP = TOOLS / "prloop/bin/prloop"
BARE_INTERPRETER = Command([PYTHON, "-c", "pass"])


def prloop(pull: Address) -> Command:
    return Command([PRLOOP, "list", "--json", f"{pull.repo}#{pull.number}"])


def gtg(pull: Address, *options: str, exits: tuple[int, ...] = (0,)) -> Command:
    launcher = [TOOLS / "gtg/bin/python", PEERS / "run_gtg.py"]
    arguments = [pull.number, "--repo", pull.repo, "--cache", "none", "--format", "json"]
    return Command([*launcher, *arguments, *options], exits=exits)


def agent_reviews(pull: Address) -> Command:
    script = TOOLS / "agent-reviews/package/bin/agent-reviews.js"
    launcher = [shutil.which("node") or "node", "--require", PEERS / "loopback.js", script]
    return Command(
        [*launcher, "--pr", pull.number, "--unresolved", "--json"], {"GH_REPO": pull.repo}
    )


def gh(pull: Address) -> Command:
    path = f"{TOOLS / 'gh/bin'}{os.pathsep}{os.defpath}"
    return Command(["sh", PEERS / "gh.sh", pull.repo, pull.number, pull.head], {"PATH": path})


CONTENDERS: dict[str, Callable[[Address], Command]] = {
    "prloop": prloop,
    "agent-reviews": agent_reviews,
    "gtg": gtg,
    "gh": gh,
}
