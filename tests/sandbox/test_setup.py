import pytest

from sandbox.graph import schema


def test_a_missing_schema_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(schema, "SCHEMA_FILE", tmp_path / "schema.json")
    with pytest.raises(FileNotFoundError, match=r"make \.tools/schema"):
        schema.load_schema.__wrapped__(older=False)


def test_the_command_reaches_the_sandbox_with_the_chosen_token(prloop, github, pr, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "from-this-machine")
    pr.thread("alice", "Please rename this.")
    assert len(prloop("list", pr.number, "--json", as_user="bob").json["items"]) == 1
    assert {request.token for request in github.requests} == {github.token("bob")}
