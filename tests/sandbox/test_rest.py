import http.client
import re
import ssl
import time

import jwt
import pytest
import trustme
import urllib3
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from sandbox import GitHub


@pytest.mark.parametrize("prefix", ["", "/api/v3"])
def test_links_lead_through_every_page(api, github, pr, prefix):
    for number in range(130):
        pr.comment("bob", str(number))
    url, sizes = f"{github.url}{prefix}/repos/acme/widgets/issues/1/comments?per_page=500", []
    while url:
        response = api.send("GET", url)
        sizes.append(len(response.json()))
        url = next(iter(re.findall(r'<([^>]+)>; rel="next"', response.headers["Link"])), None)
    assert sizes == [100, 30]
    assert len(api.get("/issues/1/comments").json()) == 30


def test_an_unchanged_answer_is_free(api, github, pr):
    known = {"If-None-Match": api.get("/pulls/1").headers["ETag"]}
    assert api.get("/pulls/1", headers=known).status == 304
    assert github.quota().used == 1
    pr.comment("bob", "News")
    assert api.get("/pulls/1", headers=known).status == 200


def test_a_spent_quota_is_renewed_after_an_hour(api, client, github, pr):
    github.quota("core").used = github.quota("graphql").used = 5000
    refused = api.get("/pulls/1")
    assert (refused.status, refused.headers["X-RateLimit-Remaining"]) == (403, "0")
    assert api.ask(pr, "id")["errors"][0]["type"] == "RATE_LIMITED"
    assert api.send("GET", "/rate_limit").json()["rate"]["remaining"] == 0
    assert client("bob").get("/pulls/1").status == 200
    github.clock.advance(hours=1)
    assert api.get("/pulls/1").status == 200


def test_a_request_needs_a_known_token_and_a_user_agent(client, github):
    assert client(token="wrong").send("GET", "/user").status == 401
    connection = http.client.HTTPConnection(github.url.removeprefix("http://"))
    connection.request("GET", "/user", headers={"Authorization": f"token {github.token()}"})
    assert connection.getresponse().status == 403
    connection.close()


def test_only_those_who_can_push_may_ask_for_permissions(api, client, pr):
    pr.repo.grant("carol", "maintain")
    pr.comment("dave", "Hello")

    def permission(login):
        return api.get(f"/collaborators/{login}/permission").json()["permission"]

    assert [permission("carol"), permission("dave")] == ["write", "read"]
    assert api.get("/collaborators/nobody/permission").status == 404
    assert client("dave").get("/collaborators/bob/permission").status == 403


def test_the_combined_status_is_pending_when_there_is_none(api, pr):
    assert api.get(f"/commits/{pr.head}/status").json()["state"] == "pending"
    pr.status("ci", "failure")
    pr.status("ci", "success")
    assert api.get(f"/commits/{pr.head}/status").json()["state"] == "success"
    history = api.get(f"/commits/{pr.head}/statuses").json()
    assert [status["state"] for status in history] == ["success", "failure"]


def test_a_log_is_behind_a_short_lived_link_that_takes_no_token(api, github, pr, tmp_path):
    log = tmp_path / "job.log"
    log.write_bytes(b"line\n" * 100_000)
    run = pr.check("test", "in_progress", log=log)
    path = f"/actions/jobs/{run.id}/logs"
    assert api.get(path).status == 404

    run.finish("failure")
    link = api.get(path).headers["Location"]
    assert not link.startswith(github.url + "/")
    assert api.http.request("GET", link).data == log.read_bytes()
    assert api.send("GET", link).status == 401
    assert github.downloads.leaked_tokens == [f"Bearer {api.token}"]

    github.clock.advance(minutes=2)
    assert api.http.request("GET", link).status == 403
    run.log_expired = True
    assert api.get(path).status == 410


def test_two_commits_are_compared(api, pr):
    before = pr.head
    pr.push({"app.py": pr.file("app.py").replace("sum(", "fsum("), "README.md": None})
    compared = api.get(f"/compare/{before}...{pr.head}").json()
    files = {file["filename"]: file for file in compared["files"]}
    assert (compared["status"], files["README.md"]["status"]) == ("ahead", "removed")
    assert "\n+    return fsum(prices)\n" in files["app.py"]["patch"]


def test_an_app_exchanges_its_jwt_for_a_token_that_expires(client, github, pr):
    key, other_key = (rsa.generate_private_key(65537, 2048) for _ in range(2))
    pem = key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    app = github.install_app("fixer", pem)

    def signed(signer=key, lasts=540):
        now = int(time.time())
        claims = {"iss": str(app.id), "iat": now - 60, "exp": now + lasts}
        return client(token=jwt.encode(claims, signer, "RS256"))

    for wrong in (signed(other_key), signed(lasts=-5), signed(lasts=700)):
        assert wrong.send("GET", "/app").status == 401
    assert signed().send("GET", "/app").json()["slug"] == "fixer"
    exchange = f"/app/installations/{signed().get('/installation').json()['id']}/access_tokens"
    installed = client(token=signed().send("POST", exchange).json()["token"])

    assert installed.post("/issues/1/comments", {"body": "Hi"}).status == 201
    assert pr.comments[0].author == "fixer[bot]"
    assert installed.send("GET", "/user").status == 403
    elsewhere = github.pull(repo="other/tools")
    assert installed.resolve(elsewhere.thread("bob", "Why?"))["errors"][0]["type"] == "FORBIDDEN"

    github.clock.advance(hours=1)
    assert installed.get("/pulls/1").status == 401
    assert signed().send("POST", exchange).status == 201


def test_tls():
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with GitHub(tls=context) as github:
        url, headers = f"{github.api_url}/user", {"Authorization": f"token {github.token()}"}
        trusting = urllib3.PoolManager(ca_cert_data=authority.cert_pem.bytes().decode())
        assert trusting.request("GET", url, headers=headers).json()["login"] == "alice"
        with pytest.raises(urllib3.exceptions.SSLError):
            urllib3.request("GET", url, headers=headers, retries=False)
