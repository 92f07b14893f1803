"""The logs of failed jobs."""

import threading

from tests.read.helpers import failed_log, id_of, listed


def downloads(github):
    return [request for request in github.requests if request.kind == "download"]


def test_logs_are_fetched_together_once_and_without_the_token(prloop, github, pr):
    jobs = [pr.check(f"test ({leg})", "failure", log=failed_log()) for leg in range(4)]
    together = threading.Barrier(len(jobs), timeout=20)
    github.when("download").before(lambda _: together.wait())

    assert prloop("gate", pr.number).code == 1
    assert not downloads(github)

    for _ in range(2):
        items = listed(prloop, pr.number)
        assert all("ZeroDivisionError" in items[id_of(job)]["body"] for job in jobs)
    assert len(downloads(github)) == len(jobs)
    assert not github.downloads.leaked_tokens


def test_one_cause_across_a_matrix_is_one_group(inside, pr):
    same = [pr.check(f"test ({leg})", "failure", log=failed_log()) for leg in ("3.11", "3.12")]
    other = pr.check("test (pypy)", "failure", log=failed_log("test_total", "KeyError: 'price'"))

    items = inside.items(pr, logs=True)

    groups = [items[id_of(job)].group for job in (*same, other)]
    assert groups == [id_of(same[0]), id_of(same[0]), id_of(other)]


def test_a_job_that_a_sibling_cancelled_is_no_work(inside, github, pr):
    pr.check("test (3.11)", "failure", log=failed_log())
    sibling = pr.check("test (3.12)", "cancelled", log="The operation was canceled.")
    alone = pr.check("docs", "cancelled", workflow="Docs")

    items = inside.items(pr, logs=True)

    assert "when test (3.11) failed" in items[id_of(sibling)].why.state
    assert (items[id_of(sibling)].state, items[id_of(alone)].state) == ("notice", "open")
    assert len(downloads(github)) == 1


def test_a_failure_that_the_base_shares_says_so_and_still_holds(inside, pr):
    pr.repo.head.check("test", "failure", event="push")
    pr.repo.head.check("lint", "failure", event="push").rerun("success")
    shared, own = pr.check("test", "failure"), pr.check("lint", "failure")

    items = inside.items(pr)

    assert [items[id_of(job)].check.fails_on_base for job in (shared, own)] == [True, False]
    assert items[id_of(shared)].is_blocker


def test_a_missing_log_is_said_and_changes_no_verdict(inside, github, pr):
    expired, absent = pr.check("old", "failure"), pr.check("none", "failure")
    expired.log_expired = True
    broken = pr.check("test", "failure", log=failed_log())
    github.when("download", times=1).cut()

    seen = inside.look(pr, logs=True)

    assert seen.verdict == "work"
    assert [seen.snapshot.logs[job.id].missing for job in (expired, absent, broken)] == [
        "the log has expired",
        "GitHub has no log for it",
        "the download broke off",
    ]
    assert "ZeroDivisionError" in inside.item(pr, broken, logs=True).body


def test_an_annotation_gives_the_place(inside, pr):
    job = pr.check("lint", "failure").annotate("Process completed with exit code 1.", ".github")
    job.annotate("`os` is unused", "app.py", 3)

    item = inside.item(pr, job)

    assert (item.path, item.line, item.title) == ("app.py", 3, "lint failed: `os` is unused")
