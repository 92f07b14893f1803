"""Several workers on PostgreSQL, each with a home of its own, as on separate machines."""

import signal
import threading

import pytest
import sqlalchemy as sa

from tests.loop.helpers import GUARD, RENAME, kinds, rounds
from tests.loop.scripted import fix_all
from tests.service.harness import SECRET, payload, until
from tests.service.postgres import Cable, Postgres
from tests.service.turns import hang

pytestmark = pytest.mark.tools


@pytest.fixture
def postgres(programs):
    server = Postgres(programs)
    yield server
    server.close()


@pytest.fixture
def worker(postgres, serve, prloop):
    def start(name, port=None):
        env = {"PRLOOP_DATABASE_URL": postgres.url(port), "PRLOOP_HOME": prloop.home / name}
        service = serve(env, swept=False)
        service.wait_for_sweeps(len(prloop.started))
        return service

    return start


def test_the_cap_and_one_pass_each_hold_across_workers(cast, worker, github):
    go, busy, peaks, lock = threading.Event(), [], [], threading.Lock()

    def counted(job):
        with lock:
            busy.append(name := job.items[0]["id"])
            peaks.append((len(busy), busy.count(name)))
        assert go.wait(90)
        fix_all(job)
        with lock:
            busy.remove(name)

    fixer = cast(counted, serve={"max_agents": 3}, loop={"labels": False})
    workers = [worker("one"), worker("two")]
    pulls = [github.pull(branch=f"work-{index}") for index in range(6)]
    for pull in pulls:
        pull.thread("bob", GUARD)
        pull.label("prloop")
    for index in range(5):
        for pull in pulls:
            outcomes = [w.deliver("issue_comment", pull, f"{pull.number}-{index}") for w in workers]
            assert outcomes == ["accepted", "duplicate"]
        workers.reverse()
    until(lambda: len(fixer.jobs) >= 3)
    go.set()
    workers[0].settle()

    assert (max(at_once for at_once, _ in peaks), max(on_one for _, on_one in peaks)) == (3, 1)
    assert len(fixer.jobs) == kinds(github).count("push") == kinds(github).count("reply") == 6


def test_a_delivery_to_one_worker_reaches_the_round_on_another(cast, worker, pr):
    fixer = cast(hang)
    pr.thread("bob", GUARD)
    pr.label("prloop")
    busy = worker("one")
    until(lambda: fixer.jobs)
    other = worker("two")
    pr.label("skip-automation")
    other.deliver("pull_request", pr)
    busy.wait_for("round", result="cancelled")
    assert fixer.jobs[0].is_gone()


@pytest.mark.parametrize("moment", ["agent", "push", "reply"])
def test_a_killed_workers_round_is_finished_once_by_another(cast, worker, github, pr, ci, moment):
    other_is_up = threading.Event()

    def first_turn(job):
        assert other_is_up.wait(90)
        fix_all(job)
        if moment == "agent":
            job.hang()
            doomed.stop(signal.SIGKILL)

    fixer = cast(first_turn, fix_all)
    threads = [pr.thread("bob", GUARD), pr.thread("bob", RENAME, line=5)]
    pr.label("prloop")
    doomed = worker("one")
    github.on_write(lambda write: doomed.process.kill(), moment)
    until(lambda: fixer.jobs)
    heir = worker("two")
    other_is_up.set()

    heir.wait_for("took over from a dead worker")
    assert fixer.jobs[0].is_gone()
    heir.settle()
    assert len(fixer.jobs) == (2 if moment == "agent" else 1)
    assert (rounds(pr), kinds(github).count("push")) == (["fixer done"], 1)
    assert [len(thread.comments) for thread in threads] == [2, 2]


def test_a_database_restart_ends_the_agent_and_loses_nothing(
    cast, worker, postgres, github, pr, ci
):
    fixer = cast(hang, fix_all)
    pr.thread("bob", GUARD)
    pr.label("prloop")
    workers = [worker("one"), worker("two")]
    until(lambda: fixer.jobs)

    postgres.crash()
    assert fixer.jobs[0].is_gone()
    until(lambda: all(w.http.request("GET", "/healthz").status == 503 for w in workers))
    assert workers[0].http.request("GET", "/metrics").status == 200
    refused = github.pull(branch="meanwhile")
    refused.thread("bob", RENAME)
    refused.label("prloop")
    assert workers[1].post("pull_request", payload("pull_request", refused)).status == 503

    postgres.start()
    until(lambda: sum(len(w.logged("round", result="done")) for w in workers) == 2)
    workers[0].settle()
    assert rounds(pr) == rounds(refused) == ["fixer done"]
    assert (len(fixer.jobs), kinds(github).count("reply")) == (3, 2)
    until(lambda: all(w.http.request("GET", "/healthz").status == 200 for w in workers))

    postgres.crash()
    workers[0].wait_for("the database is lost", times=2)
    assert workers[0].stop() == 0


def test_a_worker_that_is_cut_off_ends_its_agent_before_another_starts(
    cast, worker, postgres, github, pr, ci
):
    fixer = cast(hang, fix_all)
    pr.thread("bob", GUARD)
    pr.label("prloop")
    cable = Cable(postgres.port)
    cut_off = worker("one", cable.port)
    until(lambda: fixer.jobs)
    heir = worker("two")

    cable.whole.clear()
    assert fixer.jobs[0].is_gone()
    assert len(fixer.jobs) == 1
    heir.wait_for("round", result="done")

    cable.whole.set()
    cut_off.wait_for("connected to the database", times=2)
    heir.settle()
    assert (rounds(pr), len(fixer.jobs), kinds(github).count("reply")) == (["fixer done"], 2, 1)
    cable.close()


def test_a_user_that_may_not_create_a_schema_is_told_so(postgres, prloop):
    url = postgres.url().replace("postgresql:", "postgresql+psycopg:")
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        connection.exec_driver_sql("CREATE ROLE guest LOGIN PASSWORD 'dummy-password'")
        connection.exec_driver_sql("GRANT ALL ON SCHEMA public TO guest")
    guest = f"postgresql://guest:dummy-password@127.0.0.1:{postgres.port}/postgres"

    done = prloop(
        "serve", "--port", 0, env={"PRLOOP_WEBHOOK_SECRET": SECRET, "PRLOOP_DATABASE_URL": guest}
    )

    assert (done.code, "Make it the owner" in done.stderr) == (4, True)
