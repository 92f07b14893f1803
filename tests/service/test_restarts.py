"""One worker on SQLite, through signals, restarts and an outage."""

import signal
import threading

import pytest

from tests.loop.helpers import GUARD, RENAME, kinds, rounds, status
from tests.loop.scripted import fix_all
from tests.service.harness import APP, install_app, until
from tests.service.turns import hang, held_until

pytestmark = pytest.mark.tools


def test_cooldown_and_time_out_outlive_the_process(cast, serve, github, pr):
    fixer = cast(loop={"cooldown": "10m", "timeout": "1h", "ci_deadline": "2h"})
    pr.check("test", "success")
    github.on_push(lambda write: write.pull.check("test", "in_progress"))
    pr.thread("bob", GUARD)
    pr.label("prloop")
    first = serve()
    first.settle()
    first.stop(signal.SIGKILL)

    github.when("Search").status(503)
    github.when("Pulse").status(503)  # so that only the timer can start a pass
    service = serve(simulated_time=True)
    service.settle()
    assert not fixer.jobs
    assert 400 < service.skip_to_next_timer() <= 600
    assert len(fixer.jobs) == 1

    assert service.skip_to_next_timer() > 2400
    assert "time-out" in status(pr)
    assert "failed-remediation" in pr.labels
    assert service.metric("prloop_endings_total", cause="timeout") == 1


def test_sigterm_lets_a_round_finish_and_hands_back_one_that_does_not(cast, serve, github):
    go = threading.Event()
    fixer = cast(hang, held_until(go), fix_all, serve={"drain": "10m"})
    service = serve()
    slow, quick = github.pull(branch="slow"), github.pull(branch="quick")
    for started, (pull, text) in enumerate(((slow, GUARD), (quick, RENAME)), 1):
        pull.thread("bob", text)
        pull.label("prloop")
        service.deliver("pull_request", pull)
        until(lambda count=started: len(fixer.jobs) == count)

    service.process.terminate()
    service.wait_for("draining")
    go.set()
    service.wait_for("round", result="done")
    assert service.stop() == 0  # a second signal ends the wait
    assert fixer.jobs[0].is_gone()
    assert (rounds(slow), rounds(quick)) == (["fixer running"], ["fixer done"])

    github.when("Search").status(503)
    github.when("Pulse").status(503)
    serve().settle()
    assert (rounds(slow), len(slow.threads[0].comments)) == (["fixer done"], 2)


def test_a_silent_github_does_not_keep_a_stopped_worker_alive(cast, serve, github):
    cast(serve={"drain": "0s"})
    silence = github.when("Search").hang()
    service = serve({"PRLOOP_HTTP_TIMEOUT": 600}, swept=False)
    until(lambda: silence.hits)

    assert service.stop() == 0


def test_a_killed_workers_agent_dies_and_its_round_is_finished_once(cast, serve, github, pr, ci):
    fixer = cast(hang, hang, fix_all, serve={"drain": "0s"})
    thread = pr.thread("bob", GUARD)
    pr.label("prloop")
    service = serve()
    until(lambda: fixer.jobs)
    service.stop(signal.SIGKILL)
    assert fixer.jobs[0].is_gone()

    service = serve()
    until(lambda: len(fixer.jobs) == 2)
    assert service.stop() == 0  # with no time to drain
    assert fixer.jobs[1].is_gone()

    serve().settle()
    assert (rounds(pr), len(thread.comments), kinds(github).count("push")) == (["fixer done"], 2, 1)


def test_an_outage_and_a_spent_rate_limit_lose_nothing(cast, serve, github, pr, ci):
    outage = []

    def fix_as_github_goes_down(job):
        fix_all(job)
        outage.extend(github.when(kind).status(503) for kind in ("graphql", "rest", "git"))

    cast(fix_as_github_goes_down, fix_all, loop={"timeout": "2d"})
    thread = pr.thread("bob", GUARD)
    pr.label("prloop")
    service = serve(install_app(github), simulated_time=True)
    until(lambda: outage)
    service.wait_for("pass", outcome="failed")
    waits = []
    while sum(waits) < 600:
        waits.append(service.skip_to_next_timer())
    assert len(waits) < 12  # it backs off
    for rule in outage:
        rule.remove()

    github.quota("graphql", APP).used = 5000
    service.skip_to_next_timer()
    assert "rate limit" in service.logged("pass")[-1]["why"]
    assert service.skip_to_next_timer() > 1800
    assert (rounds(pr), len(thread.comments), kinds(github).count("push")) == (["fixer done"], 2, 1)
