import pytest

READ_ONLY = {"pull_requests": "read"}


def kinds(github):
    return [(write.kind, write.user) for write in github.writes]


def test_a_reply_adds_an_empty_review(api, github, pr):
    thread = pr.thread("bob", "Why?")
    api.reply(thread, "Because.")
    assert [comment.body for comment in thread.comments] == ["Why?", "Because."]
    last = pr.reviews[-1]
    assert (last.author, last.state, last.body) == ("alice", "COMMENTED", "")
    assert kinds(github) == [("reply", "alice")]


def test_a_reply_vanishes_into_an_unsubmitted_review(api, client, pr):
    thread = pr.thread("bob", "Why?")
    draft = pr.review("alice", "PENDING")

    def seen_by_bob():
        fields = "reviewThreads(first: 1) { nodes { comments { totalCount } } }"
        return client("bob").read(pr, fields)["reviewThreads"]["nodes"][0]["comments"]["totalCount"]

    payload = api.reply(thread, "Because.")["data"]["addPullRequestReviewThreadReply"]
    assert payload == {"comment": {"state": "PENDING"}}
    assert api.post(f"/pulls/1/comments/{thread.id}/replies", {"body": "Hi"}).status == 422
    assert seen_by_bob() == 1
    draft.submit()
    assert seen_by_bob() == 2


def test_resolving_takes_write_access_or_authorship(client, github):
    thread = github.pull(author="carol", fork=True).thread("bob", "Why?")
    no_contents = client("bot[bot]", permissions={"pull_requests": "write"})

    for refused in (client("dave"), no_contents):
        assert refused.resolve(thread)["errors"][0]["type"] == "FORBIDDEN"
    assert not thread.resolved

    client("carol").resolve(thread)
    assert thread.resolved_by == "carol"
    client("bob").resolve(thread, "unresolveReviewThread")
    assert not thread.resolved
    assert kinds(github) == [("resolve", "carol"), ("unresolve", "bob")]


def test_a_comment_is_added_and_edited_through_graphql(api, pr):
    add = """mutation($id: ID!) {
      addComment(input: {subjectId: $id, body: "One"}) { commentEdge { node { id } } } }"""
    edit = """mutation($id: ID!) {
      updateIssueComment(input: {id: $id, body: "Two"}) { issueComment { body } } }"""
    added = api.graphql(add, id=pr.node_id)["data"]["addComment"]["commentEdge"]["node"]
    api.graphql(edit, id=added["id"])
    assert [(comment.body, comment.editor) for comment in pr.comments] == [("Two", "alice")]


def test_only_writers_edit_other_peoples_comments(client, pr):
    path = f"/repos/acme/widgets/issues/comments/{pr.comment('alice', 'Mine').id}"
    assert client("carol").send("PATCH", path, {"body": "No"}).status == 403
    assert client("bob").send("PATCH", path, {"body": "Yes"}).json()["body"] == "Yes"


@pytest.mark.parametrize(("size", "status"), [(0, 422), (65_536, 201), (65_537, 422)])
def test_the_limit_on_a_body(api, pr, size, status):
    assert api.post("/issues/1/comments", {"body": "é" * size}).status == status
    assert len(pr.comments) == (status == 201)


def test_a_read_only_token_cannot_comment(client, pr):
    api = client("alice", "fine-grained", permissions=READ_ONLY)
    assert api.post("/issues/1/comments", {"body": "Hi"}).status == 403
    assert not pr.comments


def test_labels_take_access_and_leave_events(api, client, pr):
    path = "/repos/acme/widgets/issues/1/labels/needs%20work"
    assert client("carol").post("/issues/1/labels", {"labels": ["x"]}).status == 403
    assert api.post("/issues/1/labels", {"labels": ["needs work"]}).status == 200
    assert pr.labels == ["needs work"]
    assert [api.send("DELETE", path).status for _ in range(2)] == [200, 404]

    fields = """timelineItems(last: 9, itemTypes: [UNLABELED_EVENT]) {
      nodes { ... on UnlabeledEvent { actor { login } label { name } } } }"""
    assert api.read(pr, fields)["timelineItems"]["nodes"] == [
        {"actor": {"login": "alice"}, "label": {"name": "needs work"}}
    ]


def test_a_review_request_lasts_until_the_review(api, pr):
    api.post("/pulls/1/requested_reviewers", {"reviewers": ["bob"]})
    assert pr.requested_reviewers == ["bob"]
    pr.review("bob", "APPROVED")
    assert pr.requested_reviewers == []


def test_a_rerun_queues_new_runs_for_the_failed_jobs(api, client, pr):
    pr.check("lint")
    failed = pr.check("test", "failure")
    run = f"/actions/runs/{failed.suite.run_id}"

    assert client("carol").post(f"{run}/rerun-failed-jobs").status == 403
    assert [api.post(f"{run}/rerun-failed-jobs").status for _ in range(2)] == [201, 403]

    jobs = api.get(f"{run}/jobs").json()["jobs"]
    progress = [(job["name"], job["status"], job["run_attempt"]) for job in jobs]
    assert progress == [("lint", "completed", 1), ("test", "queued", 2)]
    assert jobs[1]["id"] != failed.id
