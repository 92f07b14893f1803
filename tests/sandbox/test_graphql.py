import pytest

CHECKS = """commits(last: 1) { nodes { commit {
  checkSuites(first: 10) { nodes { status conclusion } }
  statusCheckRollup { state contexts(first: 10) { nodes {
    ... on CheckRun { name conclusion isRequired(pullRequestNumber: 1) }
    ... on StatusContext { context state }
  } } }
} } }"""


def head_of(pull):
    return pull["commits"]["nodes"][0]["commit"]


def test_a_thread_reads_back_with_its_conversation(api, pr):
    thread = pr.thread("bob", "Why?", line=6)
    thread.reply("alice", "Because.").edit("Because of this.", by="bob")
    thread.resolve("bob")

    fields = """reviewThreads(first: 5) { nodes { line resolvedBy { login }
        comments(first: 5) { nodes { fullDatabaseId body editor { login } } } } }"""
    [read] = api.read(pr, fields)["reviewThreads"]["nodes"]

    first, second = read["comments"]["nodes"]
    assert (read["line"], read["resolvedBy"]) == (6, {"login": "bob"})
    assert first == {"fullDatabaseId": str(thread.id), "body": "Why?", "editor": None}
    assert (second["body"], second["editor"]) == ("Because of this.", {"login": "bob"})
    assert thread.id > 2**32


def test_things_get_strictly_later_whole_seconds(github, pr):
    times = [pr.comment("bob", "Hello").created_at for _ in range(5)]
    assert times == sorted(set(times))
    assert not any(time.microsecond for time in times)
    assert github.clock.ago(minutes=1) < times[0] < times[-1] <= github.clock.now()


def test_accounts_are_spelled_as_each_api_spells_them(api, client, pr):
    for author in ("helper[bot]", "Copilot", "ghost"):
        pr.thread(author, "Look")

    reviews = api.read(pr, "reviews(first: 5) { nodes { author { __typename login } } }")

    def logins(path):
        return [row["user"] and row["user"]["login"] for row in api.get(path).json()]

    assert [review["author"] for review in reviews["reviews"]["nodes"]] == [
        {"__typename": "Bot", "login": "helper"},
        {"__typename": "Bot", "login": "copilot-pull-request-reviewer"},
        None,
    ]
    assert logins("/pulls/1/comments") == ["helper[bot]", "Copilot", None]
    assert logins("/pulls/1/reviews")[1] == "copilot-pull-request-reviewer[bot]"
    viewer = client("helper[bot]").graphql("{ viewer { login } }")["data"]["viewer"]
    assert viewer == {"login": "helper[bot]"}


def test_cursors_walk_a_list_in_both_directions(api, pr):
    for number in range(5):
        pr.comment("bob", str(number))

    def page(arguments):
        info = "pageInfo { hasNextPage endCursor startCursor }"
        read = api.read(pr, f"comments({arguments}) {{ totalCount {info} nodes {{ body }} }}")
        assert read["comments"]["totalCount"] == 5
        return "".join(n["body"] for n in read["comments"]["nodes"]), read["comments"]["pageInfo"]

    bodies, first = page("first: 3")
    assert (bodies, first["hasNextPage"]) == ("012", True)
    bodies, second = page(f'first: 3, after: "{first["endCursor"]}"')
    assert (bodies, second["hasNextPage"]) == ("34", False)
    assert page(f'last: 2, before: "{second["startCursor"]}"')[0] == "12"


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ("comments { nodes { id } }", "MISSING_PAGINATION_BOUNDARIES"),
        ("comments(first: 101) { nodes { id } }", "EXCESSIVE_PAGINATION"),
        ("comments(last: 0) { nodes { id } }", "EXCESSIVE_PAGINATION"),
        ('comments(first: 1, after: "3") { nodes { id } }', "INVALID_CURSOR_ARGUMENTS"),
        (
            """reviewThreads(first: 100) { nodes { comments(first: 100) { nodes {
                reactions(first: 50) { nodes { id } } } } } }""",
            "MAX_NODE_LIMIT_EXCEEDED",
        ),
    ],
)
def test_page_limits_are_enforced(api, pr, fields, error):
    assert [each["type"] for each in api.ask(pr, fields)["errors"]] == [error]


def test_a_query_is_priced_by_its_nested_pages(api, github, pr):
    answer = api.graphql(
        """{ rateLimit { cost nodeCount remaining }
          repository(owner: "acme", name: "widgets") { pullRequests(first: 100) { nodes {
            reviewThreads(first: 50) { nodes { comments(first: 60) { nodes { id } } } }
        } } } }"""
    )
    nodes = 100 + 100 * 50 + 100 * 50 * 60
    assert answer["data"]["rateLimit"] == {"cost": 51, "nodeCount": nodes, "remaining": 4949}
    assert github.quota("core").used == 0


def test_what_is_missing_is_null_with_a_typed_error(api, pr):
    answer = api.graphql(
        f"""{{ repository(owner: "acme", name: "widgets") {{ pullRequest(number: 9) {{ id }} }}
            nodes(ids: ["nothing", "{pr.node_id}"]) {{ ... on PullRequest {{ number }} }} }}"""
    )
    assert answer["data"] == {"repository": {"pullRequest": None}, "nodes": [None, {"number": 1}]}
    assert [(error["type"], error["path"]) for error in answer["errors"]] == [
        ("NOT_FOUND", ["repository", "pullRequest"]),
        ("NOT_FOUND", ["nodes", 0]),
    ]


def test_a_private_repository_looks_absent_to_outsiders(client, pr):
    pr.repo.private = True
    assert client("carol").ask(pr, "id")["errors"][0]["type"] == "NOT_FOUND"
    assert client("carol").get("/pulls/1").status == 404
    assert client("bob").read(pr, "number") == {"number": 1}


def test_an_older_server_rejects_the_whole_query(api, github, pr):
    github.older_schema = True
    answer = api.ask(pr, "number fullDatabaseId")
    assert "data" not in answer
    assert answer["errors"][0]["extensions"] == {
        "code": "undefinedField",
        "typeName": "PullRequest",
        "fieldName": "fullDatabaseId",
    }
    assert api.read(pr, "databaseId") == {"databaseId": pr.id}


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ("bodyHTML", "PullRequest.bodyHTML"),
        (
            "comments(first: 1, orderBy: {field: UPDATED_AT, direction: DESC}) { totalCount }",
            "orderBy",
        ),
    ],
)
def test_what_is_not_modelled_is_loud(api, github, pr, fields, named):
    assert named in api.ask(pr, fields)["message"]
    assert named in github.problems.pop()


def test_superseded_runs_stay_in_the_rollup_and_spoil_its_state(api, pr):
    pr.repo.require("test")
    pr.check("test", "failure").rerun("success")
    pr.check("deploy", "failure", event="workflow_dispatch")

    head = head_of(api.read(pr, CHECKS))

    assert head["statusCheckRollup"]["state"] == "FAILURE"
    assert head["statusCheckRollup"]["contexts"]["nodes"] == [
        {"name": "test", "conclusion": "FAILURE", "isRequired": True},
        {"name": "test", "conclusion": "SUCCESS", "isRequired": True},
    ]
    assert [suite["conclusion"] for suite in head["checkSuites"]["nodes"]] == ["SUCCESS", "FAILURE"]


def test_a_run_that_awaits_approval_shows_only_as_a_suite(api, pr):
    pr.suite("action_required")
    head = head_of(api.read(pr, CHECKS))
    assert head["statusCheckRollup"] is None
    assert head["checkSuites"]["nodes"][0]["conclusion"] == "ACTION_REQUIRED"


def test_a_fine_grained_token_sees_statuses_and_jobs_but_no_checks(client, pr):
    run = pr.check("test", "failure")
    pr.status("coverage")
    api = client("alice", "fine-grained")

    answer = api.ask(pr, CHECKS)

    head = head_of(answer["data"]["repository"]["pullRequest"])
    assert head["checkSuites"] == {"nodes": [None]}
    contexts = head["statusCheckRollup"]["contexts"]["nodes"]
    assert contexts == [None, {"context": "coverage", "state": "SUCCESS"}]
    errors = [(error["type"], error["path"][-1]) for error in answer["errors"]]
    assert errors == [("FORBIDDEN", 0)] * 2
    refused = api.get(f"/commits/{pr.head}/check-runs")
    assert (refused.status, refused.headers["X-Accepted-GitHub-Permissions"]) == (
        403,
        "checks=read",
    )
    assert api.get(f"/actions/runs/{run.suite.run_id}/jobs").json()["jobs"][0]["id"] == run.id


def test_requirements_show_where_they_were_set(api, github, pr):
    pr.repo.require("lint")
    pr.repo.require("test", approvals=1, ruleset=True, app="github-actions")
    fields = """reviewDecision baseRef { refUpdateRule { requiredStatusCheckContexts }
        rules(first: 1) { nodes { parameters { ... on RequiredStatusChecksParameters {
          requiredStatusChecks { context integrationId } } } } } }"""

    read = api.read(pr, fields)

    assert read["reviewDecision"] == "REVIEW_REQUIRED"
    assert read["baseRef"]["refUpdateRule"] == {"requiredStatusCheckContexts": ["lint"]}
    [rule] = read["baseRef"]["rules"]["nodes"]
    assert rule["parameters"]["requiredStatusChecks"] == [
        {"context": "test", "integrationId": github.app("github-actions").id}
    ]


def test_a_comment_does_not_lift_a_change_request(pr):
    pr.repo.require(approvals=1)
    pr.review("bob", "CHANGES_REQUESTED")
    pr.review("bob", "COMMENTED")
    assert pr.review_decision == "CHANGES_REQUESTED"
    pr.review("bob", "APPROVED")
    assert pr.review_decision == "APPROVED"


def test_files_come_from_git(api, pr):
    pr.repo.push({"prloop.toml": "[gate]\n"})
    answer = api.graphql(
        f"""{{ repository(owner: "acme", name: "widgets") {{
          base: object(expression: "HEAD:prloop.toml") {{ ... on Blob {{ text }} }}
          head: object(expression: "{pr.head}:prloop.toml") {{ ... on Blob {{ text }} }} }} }}"""
    )
    assert answer["data"]["repository"] == {"base": {"text": "[gate]\n"}, "head": None}


@pytest.mark.parametrize(
    ("words", "numbers"),
    [
        ("is:pr is:open author:@me", [1]),
        ("repo:acme/widgets is:open sort:created-asc", [1, 2]),
        ('label:"needs work"', [2]),
        ("-is:open typo", [3]),
        ("repo:acme/other", []),
    ],
)
def test_search(api, github, pr, words, numbers):
    github.pull(author="bob").label("needs work")
    github.pull(title="Fix a typo").merge()
    query = """query($q: String!) {
      search(query: $q, type: ISSUE, first: 9) { nodes { ... on PullRequest { number } } } }"""
    found = api.graphql(query, q=words)["data"]["search"]["nodes"]
    assert [pull["number"] for pull in found] == numbers
