import json
import subprocess
import sys
from pathlib import Path

import urllib3

ROOT = Path(__file__).parents[2]


def rows(folder, name):
    path = folder / f"{name}.json"
    return json.loads(path.read_bytes()) if path.exists() else []


def test_recordings_are_served_as_they_were_recorded(api, github, shared_data):
    def served(path):
        pages = (api.send("GET", f"{path}?per_page=100&page={page}").json() for page in (1, 2))
        return [row for page in pages for row in page]

    def essence(listed):
        return sorted(
            (row["id"], row["body"], row["user"]["login"], row.get("created_at"))
            for row in listed
            if row.get("state") != "PENDING"  # someone else's draft
        )

    folders = sorted((shared_data / "prs").iterdir())
    assert folders
    for folder in folders:
        pull = github.load(folder)
        base = f"/repos/{pull.repo.name}"
        for name, path in {
            "reviews": f"{base}/pulls/{pull.number}/reviews",
            "review_comments": f"{base}/pulls/{pull.number}/comments",
            "issue_comments": f"{base}/issues/{pull.number}/comments",
        }.items():
            assert essence(served(path)) == essence(rows(folder, name)), (folder.name, name)
        assert rows(folder, "pull")["head"]["sha"] in (None, pull.head)


def test_a_recorded_job_keeps_its_log(api, github, shared_data):
    pull = github.load(shared_data / "prs/link-assistant-formal-ai-1015")
    [log] = (shared_data / "logs").glob("*-job-95044719217.log")
    link = api.send("GET", f"/repos/{pull.repo.name}/actions/jobs/95044719217/logs")
    assert api.http.request("GET", link.headers["Location"]).data == log.read_bytes()
    assert len(pull.head_commit.rollup) == 71


def test_the_module_serves_a_recording_and_says_how_to_reach_it(tmp_path):
    folder = tmp_path / "prs/example"
    folder.mkdir(parents=True)
    (folder / "meta.json").write_text('{"pr": "some/thing#7"}')
    comment = {
        "id": 9,
        "user": {"login": "eve"},
        "body": "Hi",
        "created_at": "2024-05-01T10:00:00Z",
    }
    (folder / "issue_comments.json").write_text(json.dumps([comment]))
    command = [sys.executable, "-m", "sandbox", "--recordings", tmp_path]

    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            exported = {}
            while (line := server.stdout.readline()).startswith("export "):
                exported.update([line.split()[1].split("=")])
            listed = urllib3.request(
                "GET",
                f"{exported['GITHUB_API_URL']}/repos/some/thing/issues/7/comments",
                headers={"Authorization": f"token {exported['GH_TOKEN']}"},
            )
        finally:
            server.terminate()
            server.communicate()

    assert [(row["id"], row["body"]) for row in listed.json()] == [(9, "Hi")]
    assert server.returncode == 0
