"""What prloop's own commands cost: start-up, very large pull requests, and many of them."""

from functools import partial

from benchmarks import pulls, texts
from benchmarks.contenders import BARE_INTERPRETER, PRLOOP, prloop
from benchmarks.measure import Command, interleaved
from benchmarks.report import table
from benchmarks.stage import LATENCY, Stage
from sandbox import GitHub

MANY = 50


def start_up(runs: int) -> None:
    commands = {
        "python -c pass": BARE_INTERPRETER,
        "prloop --help": Command([PRLOOP, "--help"]),
        "prloop demo": Command([PRLOOP, "demo"]),
    }
    results = interleaved(commands, runs * 4)
    bare = results["python -c pass"].seconds
    rows = [
        (
            f"`{name}`",
            f"{run.seconds * 1000:.0f}",
            f"{run.cpu * 1000:.0f}",
            f"{run.seconds / bare:.1f}×",
        )
        for name, run in results.items()
    ]
    header = ("Command", "ms", "CPU, ms", "Against a bare interpreter")
    table("Start-up", header, rows, f"Median of {runs * 4} interleaved runs.")


def scale(runs: int) -> None:
    runs = min(runs, 3)
    builds = [partial(pulls.threads, count=count) for count in (500, 5000)]
    builds += [partial(pulls.bot_heavy, times=times) for times in (17, 167)]  # of 30 threads
    rows = []
    for build in builds:
        with Stage(latency=0) as stage:
            pull = stage.call(build)
            run = interleaved({"": prloop(pull)}, runs, stage, warm_up=False)[""]
        rows.append((pull.description, f"{run.cpu:.2f}", f"{run.mib:.0f}", run.traffic.requests))
    header = ("Pull request", "CPU, s", "Peak, MiB", "Requests")
    table("Very large pull requests", header, rows, f"`list --json`, median of {runs} runs.")


def _many(github: GitHub) -> None:
    at = github.clock.ago(hours=1)
    for number in range(MANY):
        pull = github.pull()
        for thread in range(number * 5, number * 5 + 5):
            pull.thread("bob", texts.remark(thread), hunk="", at=at)
        pull.review(texts.RABBIT, body=texts.rabbit_review(number, 2), at=at)
        pull.check("test", "failure" if number % 5 == 0 else "success", at=at)


def status(runs: int) -> None:
    with Stage() as stage:
        stage.call(_many)
        command = Command([PRLOOP, "status", "--json", "-R", stage.environment["GH_REPO"]])
        run = interleaved({"": command}, runs, stage)[""]
    row = (f"{run.seconds:.2f}", f"{run.cpu:.2f}", *run.traffic[:3], f"{run.traffic[3]:.2f}")
    header = ("Seconds", "CPU, s", "Requests", "Round trips", "Points", "Sandbox, s")
    note = f"Median of {runs} runs at {LATENCY * 1000:.0f} ms a request, caches cold."
    table(f"`status` of {MANY} pull requests, five threads each", header, [row], note)
