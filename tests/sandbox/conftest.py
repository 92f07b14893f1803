"""Plain clients for the sandbox's own tests."""

import os
import subprocess

import pytest
import urllib3


class Api:
    def __init__(self, github, token):
        self.github = github
        self.token = token
        self.http = urllib3.PoolManager(retries=False)

    def send(self, method, path, body=None, headers=None, **options):
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        url = path if path.startswith("http") else self.github.api_url + path
        return self.http.request(method, url, json=body, headers=headers, **options)

    def get(self, path, **options):
        return self.send("GET", f"/repos/acme/widgets{path}", **options)

    def post(self, path, body=None):
        return self.send("POST", f"/repos/acme/widgets{path}", body)

    def graphql_response(self, query, **variables):
        return self.send("POST", self.github.graphql_url, {"query": query, "variables": variables})

    def graphql(self, query, **variables):
        return self.graphql_response(query, **variables).json()

    def ask(self, pull, fields):
        """The whole answer to a query for these fields of a pull request."""
        repo = f'repository(owner: "{pull.repo.owner}", name: "{pull.repo.short_name}")'
        return self.graphql(
            f"query Pull {{ {repo} {{ pullRequest(number: {pull.number}) {{ {fields} }} }} }}"
        )

    def read(self, pull, fields):
        answer = self.ask(pull, fields)
        assert "errors" not in answer, answer
        return answer["data"]["repository"]["pullRequest"]

    def reply(self, thread, body):
        return self.graphql(
            """mutation($id: ID!, $body: String!) {
              addPullRequestReviewThreadReply(
                input: {pullRequestReviewThreadId: $id, body: $body}
              ) { comment { state } }
            }""",
            id=thread.node_id,
            body=body,
        )

    def resolve(self, thread, mutation="resolveReviewThread"):
        field = mutation + "(input: {threadId: $id}) { thread { isResolved } }"
        return self.graphql(f"mutation($id: ID!) {{ {field} }}", id=thread.node_id)


@pytest.fixture
def client(github):
    """Makes an `Api` for a user, or with a given token."""
    return lambda *user, token=None, **details: Api(github, token or github.token(*user, **details))


@pytest.fixture
def api(client):
    return client("alice")


@pytest.fixture
def git(tmp_path):
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_TERMINAL_PROMPT": "0",
    }

    def run(*args, check=True):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        done = subprocess.run(
            ["git", *identity, *args], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert not (check and done.returncode), done.stderr
        return done

    return run
