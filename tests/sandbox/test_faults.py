from concurrent.futures import ThreadPoolExecutor

import pytest
from urllib3.exceptions import ProtocolError, ReadTimeoutError


@pytest.mark.parametrize(
    ("which", "statuses"),
    [
        ({}, [502, 502, 502, 502]),
        ({"times": 1}, [502, 200, 200, 200]),
        ({"nth": 2}, [200, 502, 200, 200]),
        ({"nth": 2, "times": 2}, [200, 502, 502, 200]),
    ],
)
def test_a_rule_counts_only_the_requests_that_it_matches(api, github, pr, which, statuses):
    github.when("GET */pulls/1", **which).status(502)
    assert api.get("/pulls").status == 200
    assert [api.get("/pulls/1").status for _ in range(4)] == statuses


def test_both_rate_limits(api, github, pr):
    github.when("Pull").rate_limit()
    github.when("rest").secondary_limit(retry_after=7)
    assert api.ask(pr, "id")["errors"][0]["type"] == "RATE_LIMITED"
    assert api.graphql("{ viewer { login } }")["data"]
    assert api.get("/pulls/1").headers["Retry-After"] == "7"
    assert [request.status for request in github.requests] == [200, 200, 403]


def test_a_hang_and_a_cut_body(api, github, pr):
    github.when("*/pulls").hang()
    cut = github.when("*/pulls/1").cut()
    with pytest.raises(ReadTimeoutError):
        api.get("/pulls", timeout=0.1)
    with pytest.raises(ProtocolError, match="IncompleteRead"):
        api.get("/pulls/1")
    cut.remove()
    assert api.get("/pulls/1").json()["number"] == 1


def test_a_failed_write_does_not_happen_but_one_whose_answer_is_lost_does(api, github, pr):
    thread = pr.thread("bob", "Why?")
    github.when("addPullRequestReviewThreadReply", containing="One").status(502)
    github.when("addPullRequestReviewThreadReply", containing="Two").lose_answer()
    api.reply(thread, "One")
    with pytest.raises(ProtocolError):
        api.reply(thread, "Two")
    assert [comment.body for comment in thread.comments] == ["Why?", "Two"]


def test_large_pages_time_out(api, github, pr):
    github.when().time_out_over(25, "comments")
    for size in (26, 25):
        api.ask(pr, f"labels(first: 100) {{ totalCount }} comments(first: {size}) {{ totalCount }}")
    assert [request.status for request in github.requests] == [502, 200]


def test_a_forbidden_field_nulls_the_nearest_place_that_may_be_null(api, github, pr):
    github.when().forbid("reviews", "PullRequest.reviewThreads")
    nullable = api.ask(pr, "number reviews { totalCount }")
    assert nullable["data"]["repository"]["pullRequest"] == {"number": 1, "reviews": None}
    required = api.ask(pr, "number reviewThreads { totalCount }")
    assert required["data"]["repository"] == {"pullRequest": None}
    [error] = required["errors"]
    assert error["path"] == ["repository", "pullRequest", "reviewThreads"]


def test_a_wrong_total(api, github, pr):
    github.when().miscount("comments", by=3)
    read = api.read(pr, "comments(first: 9) { totalCount nodes { id } }")
    assert read["comments"] == {"totalCount": 3, "nodes": []}


def test_hooks_run_around_a_request(api, github, pr):
    pushed = []
    rule = github.when("Pull", times=1)
    rule.before(lambda _: pushed.append(pr.push())).after(lambda _: pushed.append(pr.push()))
    assert [api.read(pr, "headRefOid")["headRefOid"] for _ in range(2)] == pushed


def test_a_hook_answers_a_write(api, github, pr):
    github.on_write(lambda write: write.pull.comment("bob", f"Re: {write.text}"), "comment")
    api.post("/issues/1/labels", {"labels": ["x"]})
    api.post("/issues/1/comments", {"body": "Hi"})
    assert [comment.body for comment in pr.comments] == ["Hi", "Re: Hi"]


def test_a_hook_that_raises_is_reported(api, github, pr):
    github.when().before(lambda _: 1 / 0)
    assert api.get("/pulls/1").status == 501
    assert "ZeroDivisionError" in github.problems.pop()


def test_a_concurrent_wave_is_one_round_trip(api, client, github, pr):
    api.ask(pr, "id")
    github.latency = 0.5
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda each: each.get("/pulls"), [client("bob") for _ in range(3)]))
    assert (len(github.requests), github.round_trips()) == (4, 2)
    first = github.requests[0]
    assert (first.operation, first.user, first.token) == ("Pull", "alice", api.token)
