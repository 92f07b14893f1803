import os

import pytest


@pytest.fixture
def remote(github):
    def url(repo, user="alice"):
        return repo.url.replace("://", f"://x-access-token:{github.token(user)}@") + ".git"

    return url


@pytest.fixture
def commit_on(git, tmp_path):
    """Checks out the pull request's head, and commits one more file."""

    def commit(pull, content=b"new\n"):
        git("init", "--quiet")
        git("fetch", pull.repo.url, f"refs/pull/{pull.number}/head")
        git("checkout", "FETCH_HEAD")
        (tmp_path / "new.txt").write_bytes(content)
        git("add", "new.txt")
        git("commit", "-m", "Add a file")
        return git("rev-parse", "HEAD").stdout.strip()

    return commit


def test_the_pull_request_follows_a_push(api, github, pr, git, remote, commit_on):
    github.on_push(lambda write: write.pull.check("test", "queued"))
    before = api.read(pr, "additions")["additions"]
    sha = commit_on(pr)

    git("push", remote(pr.repo), "HEAD:feature")

    read = api.read(pr, "headRefOid additions commits { totalCount }")
    assert read == {"headRefOid": sha, "additions": before + 1, "commits": {"totalCount": 2}}
    assert git("ls-remote", pr.repo.url, "refs/pull/1/head").stdout.startswith(sha)
    assert [(write.kind, write.text) for write in github.writes] == [("push", sha)]
    assert [run.name for run in pr.head_commit.rollup] == ["test"]


def test_a_push_larger_than_gits_buffer(pr, git, remote, commit_on):
    sha = commit_on(pr, os.urandom(2_000_000))
    git("push", remote(pr.repo), "HEAD:feature")
    assert pr.head == sha


@pytest.mark.parametrize(
    ("user", "maintainer_can_modify", "branch", "accepted"),
    [
        ("carol", False, "feature", True),
        ("bob", True, "feature", True),
        ("bob", True, "main", False),
        ("bob", False, "feature", False),
        ("dave", True, "feature", False),
        ("fixer[bot]", True, "feature", False),
    ],
)
def test_who_may_push_to_a_fork(
    github, git, remote, commit_on, user, maintainer_can_modify, branch, accepted
):
    pull = github.pull(author="carol", fork=True, maintainer_can_modify=maintainer_can_modify)
    sha = commit_on(pull)
    pushed = git("push", remote(pull.head_repo, user), f"HEAD:{branch}", check=False)
    assert (pushed.returncode == 0, pull.head == sha) == (accepted, accepted)
    assert accepted or "403" in pushed.stderr


def test_pull_refs_cannot_be_pushed(pr, git, remote, commit_on):
    commit_on(pr)
    assert git("push", remote(pr.repo), "HEAD:refs/pull/1/head", check=False).returncode


def test_a_private_repository_takes_a_token_with_access(pr, git, remote):
    pr.repo.private = True
    assert git("ls-remote", pr.repo.url, check=False).returncode
    assert git("ls-remote", remote(pr.repo, "carol"), check=False).returncode
    assert pr.head in git("ls-remote", remote(pr.repo)).stdout


def test_a_rewind_breaks_a_lease_and_leaves_an_event(api, pr, git, remote, commit_on):
    first, second = pr.head, pr.push()
    commit_on(pr)
    pr.rewind()

    lease = f"--force-with-lease=feature:{second}"
    assert "stale info" in git("push", lease, remote(pr.repo), "HEAD:feature", check=False).stderr

    fields = """headRefOid timelineItems(last: 9, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT]) {
      nodes { ... on HeadRefForcePushedEvent { beforeCommit { oid } } } }"""
    read = api.read(pr, fields)
    assert read["headRefOid"] == first
    assert read["timelineItems"]["nodes"] == [{"beforeCommit": {"oid": second}}]


def test_threads_move_with_their_lines_or_become_outdated(pr):
    changed, moved = pr.thread("bob", "One", line=2), pr.thread("bob", "Two", start_line=5, line=6)
    pr.push({"app.py": "import math\n" + pr.file("app.py").replace("sum(", "math.fsum(")})
    assert (changed.outdated, changed.line, changed.original_line) == (True, None, 2)
    assert (moved.outdated, moved.start_line, moved.line) == (False, 6, 7)
    pr.rewind()
    assert not changed.outdated


def test_a_merge_brings_the_files_to_the_base(pr):
    pr.merge()
    assert pr.state == "MERGED"
    assert pr.repo.git.blob(pr.repo.head.sha, "app.py").decode() == pr.file("app.py")
