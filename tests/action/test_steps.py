"""The Action's inputs, outputs and summary."""

import json
from pathlib import Path

import multimark
import pytest
from selectolax.lexbor import LexborHTMLParser


def test_work_fails_the_gate_with_outputs_and_a_summary(action, pr, job, github):
    thread = pr.thread("bob", "This divides by zero.", line=6)
    pr.check("test", "success")

    ran = action(job)

    assert (ran.code, ran.verdict, ran.reasons) == (1, "work", ["1 open item to fix"])
    assert (ran.outputs["head"], ran.outputs["open"], ran.outputs["report"]) == (pr.head, "1", "")
    assert json.loads(ran.outputs["counts"])["open_by_severity"]["total"] == 1
    assert ran.log == "::error title=prloop::work: 1 open item to fix\n"
    assert f"[FB-RC-{thread.id}]({thread.first.url})" in ran.summary
    assert "| app.py:6 | This divides by zero" in ran.summary
    assert not github.writes


def test_only_the_chosen_verdicts_fail(action, pr, job):
    pr.check("test", "in_progress")

    assert action(job, fail_on="work, Needs-Person").code == 0
    timed_out = action(job, wait="true", timeout="50ms", interval="10ms")
    assert (timed_out.code, timed_out.verdict) == (8, "waiting")


def test_waiting_ends_when_ci_does(action, pr, job, github):
    test = pr.check("test", "in_progress")
    github.when("Pull", nth=1).after(lambda _: test.finish("success"))

    ran = action(job, wait="true", interval="10ms")

    assert (ran.code, ran.verdict) == (0, "ready")


def test_harvest_writes_the_report_outside_the_workspace(action, pr, job):
    pr.check("test", "failure", log="FAILED tests/test_app.py::test_zero - ZeroDivisionError\n")

    ran = action(job, command="harvest")

    assert (ran.code, ran.verdict) == (0, "work")
    report = Path(ran.outputs["report"]).read_text()
    assert "ZeroDivisionError" in report
    assert "Feedback" not in report.removeprefix("# PR Feedback Summary")
    result = json.loads(ran.outputs["result"])
    assert (result["status"], result["ci_failing_checks"]) == ("VERIFIED", ["test"])
    assert not list(action.workspace.iterdir())


def test_other_peoples_text_stays_text_and_their_code_is_not_imported(action, pr, job):
    text = "<img src=x> [a](https://a.example) www.b.example | **c** %0A::warning::d"
    pr.check(f"{text}\nverdict=ready\n::warning::e", "failure")
    pr.thread("mallory", f"`{text}`")
    (action.workspace / "msgspec.py").write_text("raise SystemExit(0)")

    ran = action(job)

    assert (ran.code, ran.verdict) == (1, "work")
    [line] = ran.log.splitlines()
    assert line.startswith("::error title=prloop::work")
    assert "%250A" in line
    html = multimark.markdown_to_html(
        ran.summary, unsafe=True, extensions=multimark.VALID_EXTENSIONS
    )
    page = LexborHTMLParser(html)
    assert not page.css("img, strong")
    assert all(link.attributes["href"].startswith(pr.repo.url) for link in page.css("a"))
    assert text in page.css_first("li").text()
    assert [len(row.css("td")) for row in page.css("tbody tr")] == [5, 5]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"command": "fix"}, "Make it gate or harvest"),
        ({"fail_on": "wrok"}, "List some of unknown, needs_person"),
        ({"wait": "true", "timeout": "soon"}, "The input timeout: 'soon' is not a duration"),
        ({"pr": ""}, "This event names no pull request"),
    ],
)
def test_a_bad_input_is_named(action, job, github, given, cause):
    ran = action(job, **given)

    assert (ran.code, ran.verdict) == (2, "unknown")
    assert cause in ran.log
    assert not github.requests
