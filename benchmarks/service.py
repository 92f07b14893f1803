"""The service's figures: `python -m benchmarks.service [PART...]`.

It needs `make .venv/dev .tools/schema .tools/webhooks .tools/programs`, and Linux for `memory`.
The agent is scripted and the sandbox adds no latency, so the times are prloop's own.
"""

import argparse
import mmap
import random
import signal
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median, quantiles

from benchmarks.report import table
from benchmarks.service_costs import costs
from benchmarks.service_rig import EVENTS, Delivery, Rig, rig, send
from sandbox.state.pull import Pull
from tests.loop.helpers import replies
from tests.loop.scripted import Job, fix_all
from tests.service.harness import until

Options = argparse.Namespace

PULLS_PER_INSTALLATION = 10  # prloop paces one installation's writes


def storm(options: Options) -> None:
    rows = [_storm(options, workers) for workers in (1, 2)]
    header = ["Set-up", "Per second", "p50", "p99", "Refused", "Lost", "Unanswered"]
    header += ["Two agents at once", "Duplicate replies", "Passes", "All done in"]
    table(
        f"{options.deliveries:,} deliveries over {options.pulls} pull requests",
        header,
        rows,
        f"Shuffled, a tenth of them repeats, over {options.connections} connections, "
        "while the rounds run.",
    )


def _storm(options: Options, count: int) -> list[object]:
    owners = -(-options.pulls // PULLS_PER_INSTALLATION)
    busy: list[str] = []
    overlaps = []

    def watched(job: Job) -> None:
        busy.append(thread := job.items[0]["id"])  # a pull request has one
        time.sleep(0.2)
        overlaps.append(busy.count(thread) > 1)
        fix_all(job)
        busy.remove(thread)

    with rig(owners=owners, postgres=count > 1) as here:
        here.cast(watched)
        here.lift_rate_limit()
        workers = [here.worker() for _ in range(count)]
        pulls = [here.pull(f"team{index % owners}") for index in range(options.pulls)]
        sent = _deliveries(pulls, options.deliveries, "storm")
        started = time.monotonic()
        seconds, answers = send([each.port for each in workers], sent, options.connections)
        workers[0].settle(patience=60 + 30 * len(pulls))
        stored = {id for (id,) in workers[0].sql("SELECT id FROM prloop_deliveries")}
        answered = [len(replies(pull.threads[0])) for pull in pulls]
        cuts = quantiles([took for _, took in answers], n=100, method="inclusive")
        return [
            "PostgreSQL, two workers" if count > 1 else "SQLite",
            round(len(sent) / seconds),
            *(f"{cuts[cut] * 1000:.0f} ms" for cut in (49, 98)),
            sum(status != 202 for status, _ in answers),
            len({each.id for each in sent} - stored),
            answered.count(0),
            sum(overlaps),
            sum(each - 1 for each in answered if each),
            sum(len(each.logged("pass")) for each in workers),
            f"{time.monotonic() - started:.0f} s",
        ]


def _deliveries(pulls: Sequence[Pull], count: int, name: str) -> list[Delivery]:
    chance, unique = random.Random(count), []
    for index in range(count - count // 10):
        pull, event = pulls[index % len(pulls)], EVENTS[index // len(pulls) % len(EVENTS)]
        unique.append(Delivery(f"{name}-{index}", event, pull.repo.name, pull.number, pull.head))
    every = unique + chance.choices(unique, k=count // 10)
    chance.shuffle(every)
    return every


def latency(options: Options) -> None:
    rows = []
    for name, postgres in (("SQLite", False), ("PostgreSQL", True)):
        with rig(postgres=postgres) as here:
            times = _delivery_to_agent(here, options.runs)
        rows.append([name, f"{median(times):.2f} s", f"{max(times):.2f} s"])
    note = f"{options.runs} runs, with no cooldown and a warm clone."
    table("From a delivery to the agent's start", ["Database", "Median", "Slowest"], rows, note)


def _delivery_to_agent(here: Rig, runs: int) -> list[float]:
    starts = []

    def timed(job: Job) -> None:
        starts.append(time.monotonic())
        fix_all(job)

    here.cast(timed)
    service, times = here.worker(), []
    for run in range(runs + 1):
        pull = here.pull()
        time.sleep(12)  # after which the last round's writes no longer delay this one's
        sent = time.monotonic()
        service.deliver("pull_request_review", pull)
        service.settle()
        times.append(starts[run] - sent)
    return times[1:]  # the first makes the clone


def takeover(options: Options) -> None:
    results = [_takeover() for _ in range(options.runs)]
    times = [seconds for seconds, _ in results]
    once = f"{sum(once for _, once in results)} of {len(results)}"
    table(
        "kill -9 of one of two workers on PostgreSQL, in mid-round",
        ["To the next agent's start, median", "Slowest", "Finished once"],
        [[f"{median(times):.1f} s", f"{max(times):.1f} s", once]],
    )


def _takeover() -> tuple[float, bool]:
    with rig(postgres=True) as here:
        fixer = here.cast(Job.hang, fix_all)
        doomed, pull = here.worker(), here.pull()
        doomed.deliver("pull_request", pull)
        until(lambda: fixer.jobs)
        heir = here.worker()
        killed = time.monotonic()
        doomed.stop(signal.SIGKILL)
        until(lambda: fixer.jobs[1:])
        seconds = time.monotonic() - killed
        heir.settle()
        return seconds, _once(here, [pull]) == 1


def _once(here: Rig, pulls: Sequence[Pull]) -> int:
    """How many got exactly one push and one reply."""
    pushed = [write.pull for write in here.github.writes if write.kind == "push"]
    return sum(pushed.count(pull) == len(replies(pull.threads[0])) == 1 for pull in pulls)


def outages(_: Options) -> None:
    table(
        "Outages in mid-round",
        ["Outage", "Pull requests finished once", "Last one done, after the outage"],
        [_database_restart(), _github_outage()],
    )


def _database_restart() -> list[str]:
    with rig(owners=6, postgres=True) as here:
        assert here.postgres
        fixer = here.cast(Job.hang, Job.hang, fix_all, max_agents=2)
        workers = [here.worker(), here.worker()]
        pulls = [here.pull(owner) for owner in here.owners]
        for pull in pulls:
            workers[0].deliver("pull_request", pull)
        until(lambda: fixer.jobs[1:])
        here.postgres.crash()
        here.postgres.start()
        back = time.monotonic()
        until(lambda: all(replies(pull.threads[0]) for pull in pulls))
        seconds = time.monotonic() - back
        workers[0].settle()
        finished = f"{_once(here, pulls)} of {len(pulls)}"
        return ["PostgreSQL crashes and restarts", finished, f"{seconds:.0f} s"]


def _github_outage() -> list[str]:
    down = threading.Event()

    def slow(job: Job) -> None:
        down.wait()
        fix_all(job)

    with rig(owners=3) as here:
        fixer = here.cast(slow, max_agents=2)
        service = here.worker(simulated_time=True)
        pulls = [here.pull(owner) for owner in here.owners]
        for pull in pulls:
            service.deliver("pull_request", pull)
        until(lambda: fixer.jobs[1:])
        rules = [here.github.when(kind).status(503) for kind in ("graphql", "rest", "git")]
        down.set()
        ends = here.github.clock.now().timestamp() + 600
        while (left := ends - here.github.clock.now().timestamp()) > 0:
            service.settle()
            service.skip(min(left, 30))
            time.sleep(1.5)  # in which DBOS fires the timers that are due
        for rule in rules:
            rule.remove()
        while not all(replies(pull.threads[0]) for pull in pulls) and left > -3600:
            service.skip(30)
            time.sleep(1.5)
            service.settle()
            left = ends - here.github.clock.now().timestamp()
        finished = f"{_once(here, pulls)} of {len(pulls)}"
        return ["GitHub, for ten minutes (simulated clock)", finished, f"{-left:.0f} s"]


def memory(options: Options) -> None:
    with rig(owners=2) as here:
        here.cast()
        here.lift_rate_limit()
        service = here.worker()
        pulls = [here.pull(f"team{index % 2}", feedback=False) for index in range(20)]
        status, rows = Path(f"/proc/{service.process.pid}/statm"), []
        for part in range(1, 11):
            sent = _deliveries(pulls, options.soak // 10, f"soak-{part}")
            _, answers = send([service.port], sent, options.connections)
            assert all(code == 202 for code, _ in answers)
            here.github.requests.clear()
            resident = int(status.read_text().split()[1]) * mmap.PAGESIZE / 2**20
            rows.append([f"{part * len(sent):,}", len(service.logged("pass")), f"{resident:.1f}"])
    table("Memory of one worker on SQLite", ["Deliveries", "Passes", "Resident, MiB"], rows)


PARTS = {part.__name__: part for part in (storm, latency, takeover, outages, memory, costs)}


def _between(least: int, most: int) -> Callable[[str], int]:
    def size(text: str) -> int:
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least} to {most:,}")
        return int(text)

    return size


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.service")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: {' '.join(PARTS)}")
    parser.add_argument("--deliveries", type=_between(10, 100_000), default=5000)
    parser.add_argument("--pulls", type=_between(1, 1000), default=200)
    parser.add_argument("--connections", type=_between(1, 64), default=16)
    parser.add_argument("--soak", type=_between(100, 500_000), default=50_000, help="for memory")
    parser.add_argument("--runs", type=_between(1, 100), default=5)
    options = parser.parse_args()
    if unknown := [part for part in options.parts if part not in PARTS]:
        parser.error(f"no part is called {unknown[0]}; choose from {', '.join(PARTS)}")
    if options.deliveries < 2 * options.pulls:
        parser.error("--deliveries must be at least twice --pulls")
    for part in options.parts or PARTS:
        PARTS[part](options)


if __name__ == "__main__":
    main()
