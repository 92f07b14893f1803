"""Whether prloop and gtg say "ready" exactly when a pull request is."""

from collections.abc import Callable

from benchmarks import contenders, texts
from benchmarks.measure import Command, run
from benchmarks.pulls import Address, address
from benchmarks.report import table
from benchmarks.stage import Stage
from benchmarks.texts import RABBIT
from sandbox import GitHub
from sandbox.state.pull import Pull

Arrange = Callable[[GitHub, Pull], object]

PRLOOP_SAYS = {0: "ready", 1: "work", 3: "needs_person", 4: "unknown", 8: "waiting"}
GTG_SAYS = {0: "ready", 1: "action required", 2: "unresolved threads", 3: "CI failing", 4: "error"}
REQUEST = "This divides by zero when there are no prices. Please guard it."

SCENARIOS: dict[str, tuple[bool, Arrange]] = {}


def scenario(name: str, *, ready: bool) -> Callable[[Arrange], None]:
    """Every scenario starts with a mergeable pull request whose check `test` has passed."""
    return lambda arrange: SCENARIOS.update({name: (ready, arrange)})


@scenario("Green, with no feedback", ready=True)
def _quiet(github: GitHub, pr: Pull) -> None:
    pass


@scenario("A thread was fixed and resolved", ready=True)
def _resolved(github: GitHub, pr: Pull) -> None:
    pr.thread("bob", REQUEST).resolve("bob")


@scenario("Approved, with a word of thanks", ready=True)
def _approved(github: GitHub, pr: Pull) -> None:
    pr.review("bob", "APPROVED", "LGTM, thanks!")


@scenario("CodeRabbit reviewed the head and found nothing", ready=True)
def _clean_review(github: GitHub, pr: Pull) -> None:
    pr.review(RABBIT, body="**Actionable comments posted: 0**")
    pr.status("CodeRabbit", "success", "Review completed", by=RABBIT)


@scenario("A failed job passed when re-run", ready=True)
def _rerun(github: GitHub, pr: Pull) -> None:
    pr.check("build", "failure").rerun("success")


@scenario("A failed run was superseded by a green one", ready=True)
def _superseded(github: GitHub, pr: Pull) -> None:
    pr.suite(workflow="Build").check("build", "failure")
    pr.suite(workflow="Build").check("build", "success")


@scenario("An unresolved thread", ready=False)
def _unresolved(github: GitHub, pr: Pull) -> None:
    pr.thread("bob", REQUEST)


@scenario("A failed check", ready=False)
def _failed(github: GitHub, pr: Pull) -> None:
    pr.check("build", "failure")


@scenario("One unresolved thread after 130 resolved ones", ready=False)
def _second_page(github: GitHub, pr: Pull) -> None:
    for number in range(130):
        pr.thread("bob", texts.remark(number), at=github.clock.ago(hours=1)).resolve("bob")
    pr.thread("bob", REQUEST)


@scenario("A reviewer's correction follows the author's answer", ready=False)
def _correction(github: GitHub, pr: Pull) -> None:
    thread = pr.thread("bob", "Please return None here.")
    thread.reply("alice", "Done.")
    thread.reply("bob", "Sorry, raise ValueError instead.")


@scenario("A major CodeRabbit finding has no thread", ready=False)
def _folded(github: GitHub, pr: Pull) -> None:
    badge = "_⚠️ Potential issue_ | _🟠 Major_\n\n"
    pr.review(RABBIT, body=texts.rabbit_review(1, 1, "⚠️ Outside diff range comments", badge))


@scenario("Copilot's “no new comments” hides a finding", ready=False)
def _suppressed(github: GitHub, pr: Pull) -> None:
    pr.review(
        "Copilot",
        body="Copilot reviewed 1 out of 1 changed files in this pull request and generated no new "
        "comments.\n\n<details>\n<summary>Comments suppressed due to low confidence (1)</summary>"
        "\n\n**app.py:6**\n* An empty list divides by zero.\n</details>",
    )


@scenario("An outdated thread has no answer", ready=False)
def _outdated(github: GitHub, pr: Pull) -> None:
    pr.thread("bob", REQUEST, outdated=True)


@scenario("Threads cannot be read: rate limit", ready=False)
def _unreadable(github: GitHub, pr: Pull) -> None:
    pr.thread("bob", REQUEST)
    github.when("graphql").rate_limit()


@scenario("A rate-limited reviewer shows green", ready=False)
def _limited(github: GitHub, pr: Pull) -> None:
    pr.comment(RABBIT, _banner("rate limited", "Rate limit exceeded"))
    pr.status("CodeRabbit", "success", "Review completed", by=RABBIT)


@scenario("A review is still running", ready=False)
def _running(github: GitHub, pr: Pull) -> None:
    pr.status("CodeRabbit", "pending", "Review in progress", by=RABBIT)


@scenario("No checks yet, just after a push", ready=False)
def _fresh(github: GitHub, pr: Pull) -> None:
    pr.push()


@scenario("A required check has not reported", ready=False)
def _required(github: GitHub, pr: Pull) -> None:
    pr.repo.require("test", "build")


@scenario("A push started no CI", ready=False)
def _no_ci(github: GitHub, pr: Pull) -> None:
    pr.push(at=github.clock.ago(minutes=30))


@scenario("A workflow awaits approval", ready=False)
def _held(github: GitHub, pr: Pull) -> None:
    pr.suite("action_required", workflow="Build")


def _banner(kind: str, heading: str) -> str:
    mark = f"auto-generated comment: {kind} by coderabbit.ai -->"
    return f"<!-- This is an {mark}\n\n> [!WARNING]\n> ## {heading}\n\n<!-- end of {mark}"


def _arranged(github: GitHub, name: str) -> Address:
    pull = github.pull()
    pull.check("test")
    SCENARIOS[name][1](github, pull)
    return address(pull)


def _answers(name: str) -> tuple[str, str]:
    with Stage(latency=0) as stage:
        pull = stage.call(_arranged, name)
        ours = Command([contenders.PRLOOP, "gate", pull.number], exits=tuple(PRLOOP_SAYS))
        theirs = contenders.gtg(pull, "--semantic-codes", exits=tuple(GTG_SAYS))
        runs = run(ours, stage), run(theirs, stage)
    if any(one.code == 1 and not one.output for one in runs):  # as Python exits on a crash
        raise SystemExit(f"A program crashed on: {name}")
    return PRLOOP_SAYS[runs[0].code], GTG_SAYS[runs[1].code]


def verdicts() -> None:
    rows, wrong = [], {True: [0, 0], False: [0, 0]}
    for name, (ready, _) in SCENARIOS.items():
        cells = []
        for column, said in enumerate(_answers(name)):
            right = (said == "ready") == ready
            wrong[ready][column] += not right
            cells.append(f"right: {said}" if right else f"**wrong**: {said}")
        rows.append((name, "ready" if ready else "not ready", *cells))
    for ready, label in ((False, "Passed by mistake"), (True, "Held by mistake")):
        total = sum(truth == ready for truth, _ in SCENARIOS.values())
        rows.append((f"**{label}**", "", *(f"{count} of {total}" for count in wrong[ready])))
    note = (
        "We chose these scenarios from public reports of such tools' failures, and built prloop "
        "against the same reports: they are no sample of ordinary pull requests. Both programs "
        "have their default settings, and any answer but ready counts as not ready."
    )
    table("Gate verdicts", ("Scenario", "Truth", "prloop", "gtg"), rows, note)
