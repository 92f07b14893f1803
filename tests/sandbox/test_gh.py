"""GitHub's own client, which was not written with the sandbox in mind, must work against it."""

import json
import subprocess

import pytest

pytestmark = pytest.mark.tools


@pytest.fixture
def gh(github, programs, system_path, tmp_path):
    def run(*args, code=0):
        environment = {"PATH": str(system_path), "HOME": str(tmp_path), **github.gh_environment()}
        done = subprocess.run(
            [programs / "gh", *args], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == code, done.stderr
        return done.stdout

    return run


def test_view_and_list(gh, pr):
    pr.comment("bob", "A remark")
    pr.review("bob", "APPROVED")
    pr.label("bug")
    pr.check("test")
    assert pr.title in gh("pr", "view", "1")
    assert "A remark" in gh("pr", "view", "feature", "--comments")
    viewed = json.loads(gh("pr", "view", "1", "--json", "headRefOid,reviews,statusCheckRollup"))
    assert viewed["headRefOid"] == pr.head
    assert viewed["reviews"][0]["state"] == "APPROVED"
    assert viewed["statusCheckRollup"][0]["workflowName"] == "CI"
    assert pr.title in gh("pr", "list")
    assert pr.title in gh("pr", "list", "--label", "bug", "--author", "@me")


def test_checks(gh, pr):
    run = pr.check("test", "in_progress")
    assert "pending" in gh("pr", "checks", "1", code=8)
    run.finish("failure")
    assert "fail" in gh("pr", "checks", "1", code=1)
    run.rerun("success")
    assert "pass" in gh("pr", "checks", "1")


def test_paging_in_both_apis(gh, pr):
    threads = [pr.thread("bob", f"Note {number}") for number in range(120)]
    listed = gh("api", "repos/acme/widgets/pulls/1/comments", "--paginate", "--jq", ".[].id")
    assert listed.split() == [str(thread.id) for thread in threads]

    query = """query($endCursor: String) { repository(owner: "acme", name: "widgets") {
      pullRequest(number: 1) { reviewThreads(first: 50, after: $endCursor) {
        pageInfo { hasNextPage endCursor } nodes { id } } } } }"""
    ids = ".data.repository.pullRequest.reviewThreads.nodes[].id"
    listed = gh("api", "graphql", "--paginate", "-f", f"query={query}", "--jq", ids)
    assert listed.split() == [thread.node_id for thread in threads]


def test_comment(gh, pr):
    gh("pr", "comment", "1", "--body", "First")
    gh("pr", "comment", "1", "--edit-last", "--body", "Second")
    assert [(comment.author, comment.body) for comment in pr.comments] == [("alice", "Second")]


def test_a_job_log_follows_the_redirect(gh, github, pr):
    run = pr.check("test", "failure", log="It broke\n")
    assert gh("api", f"repos/acme/widgets/actions/jobs/{run.id}/logs") == "It broke\n"
    assert github.requests[-1].kind == "download"


def test_auth_status(gh):
    assert "alice" in gh("auth", "status")
