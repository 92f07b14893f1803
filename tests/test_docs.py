"""The manual is run, and held against the product."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from prloop import api
from prloop.cli.group import COMMANDS
from prloop.model.settings import Settings

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
DOCS = ROOT / "docs"
PAGES = [README, *sorted(DOCS.glob("*.md"))]

# What `init` finds on PATH. It fixes whatever it is given.
AGENT = f"""#!{sys.executable}
import json, os
items = json.load(open(os.environ["PRLOOP_ITEMS"]))
print("# guarded", file=open("app.py", "a"))
answers = [dict(id=item["id"], outcome="fixed", files=["app.py"]) for item in items]
json.dump(answers, open(os.environ["PRLOOP_ANSWERS"], "w"))
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def shown_commands(program):
    lines = (line for block in blocks(README, "sh") for line in block.splitlines())
    commands = (shlex.split(line, comments=True) for line in lines)
    return [words[1:] for words in commands if words[0] == program]


def test_the_readmes_commands_take_a_pull_request_to_ready(prloop, github):
    (prloop.bin / "codex").write_text(AGENT)
    (prloop.bin / "codex").chmod(0o755)
    pr = github.pull(number=42)
    pr.thread("alice", "Please guard against an empty list.", at=github.clock.ago(hours=1))
    pr.check("test", "success")
    github.on_push(lambda write: write.pull.check("test", "success"))

    results = {words[0]: prloop(*words) for words in shown_commands("prloop")}

    assert {name: (r.code, r.stderr) for name, r in results.items() if r.code} == {}
    assert "1 open" in results["list"].stdout
    assert "# guarded" in pr.file("app.py")
    assert results["gate"].stdout.startswith("ready")
    assert "ready" in results["status"].stdout


@pytest.mark.tools
@pytest.mark.timeout(600)
def test_the_readmes_first_command_works_in_a_new_clone(tmp_path):
    first, second = shown_commands("make")
    subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path / "clone"], check=True)

    def make(*words):
        return subprocess.check_output(["make", *words], cwd=tmp_path / "clone", text=True)

    assert re.search(r"\n\d+ found = \d+ open", make(*first))
    assert "pytest" in make("--dry-run", *second)  # which is what runs this test


def test_the_example_of_the_api(prloop, pr):
    typo, other = pr.thread("alice", "Please fix the typo."), pr.thread("bob", "Please add types.")
    (example,) = blocks(DOCS / "api.md", "python")

    said = subprocess.check_output([sys.executable, "-c", example], env=prloop.env, text=True)

    assert said.startswith("work - 2 open items to fix\nReplied to")
    assert (typo.resolved, other.resolved) == (True, False)


def test_each_example_of_a_config_is_valid(tmp_path):
    examples = [block for page in PAGES for block in blocks(page, "toml")]
    for example in examples:
        (tmp_path / "config.toml").write_text(example)
        api.load_config(tmp_path / "config.toml")
    assert len(examples) > 5


def keys_of(kind):
    for field in getattr(kind, "fields", ()):
        yield field.name
        yield from keys_of(field.type)
    for name in ("item_type", "value_type"):
        yield from keys_of(getattr(kind, name)) if hasattr(kind, name) else ()
    for each in getattr(kind, "types", ()):
        yield from keys_of(each)


def test_each_command_setting_and_function_is_in_the_manual():
    manual = "\n".join(page.read_text() for page in PAGES)
    code = " ".join(re.findall(r"```.*?```|`[^`\n]+`", manual, re.DOTALL))
    names = {*COMMANDS, *keys_of(msgspec.inspect.type_info(Settings)), *api.__all__}

    assert names - set(re.findall(r"\w+", code)) == set()


def test_each_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}

    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_each_promise_names_tests_that_exist():
    named = re.findall(r"`(tests/[\w/]+\.py)::(\w+)`", (DOCS / "guarantees.md").read_text())

    assert len(named) >= 7
    assert [name for path, name in named if f"def {name}(" not in (ROOT / path).read_text()] == []


def test_each_public_name_exists():
    assert all(callable(getattr(api, name)) for name in api.__all__)
