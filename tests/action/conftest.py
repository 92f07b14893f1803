"""Plays the runner: carries out the steps of action.yml and of the examples, as written."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
READ_ONLY = dict.fromkeys(("actions", "checks", "contents", "pull_requests", "statuses"), "read")


def expand(text, context):
    """Expressions that are names, joined by `||`. Like the runner's, an unknown one is empty."""

    def value(match):
        names = [name.strip() for name in match[1].split("||")]
        assert all(re.fullmatch(r"[\w.-]+", name) for name in names), match[0]
        return next((str(context[name]) for name in names if context.get(name)), "")

    return re.sub(r"\$\{\{(.*?)}}", value, str(text))


@dataclass
class Outcome:
    code: int
    log: str
    outputs: dict
    summary: str

    @property
    def verdict(self):
        return self.outputs["verdict"]

    @property
    def reasons(self):
        return json.loads(self.outputs["reasons"])


class Runner:
    def __init__(self, prloop, pr, temp):
        self.temp, self.workspace = temp, prloop.cwd
        self.checkout = ROOT
        self.installs = False  # otherwise the tests' own environment stands in for that step
        self.env = prloop.environment(env={"GH_TOKEN": None, "GH_REPO": None}) | {
            "GITHUB_REPOSITORY": "acme/widgets",
            "RUNNER_TEMP": str(temp),
            "RUNNER_NAME": "runner-7",
        }
        self.context = {
            "github.token": prloop.github.token("github-actions[bot]", permissions=READ_ONLY),
            "github.repository": "acme/widgets",
            "github.event.pull_request.number": pr.number,
            "strategy.job-total": 1,
        }

    def step(self, step, context, env=None):
        script, output, summary = (self.temp / name for name in ("step.sh", "output", "summary"))
        script.write_text(expand(step["run"], context))
        output.write_text("")
        summary.write_text("")
        variables = {name: expand(value, context) for name, value in step.get("env", {}).items()}
        files = {"GITHUB_OUTPUT": str(output), "GITHUB_STEP_SUMMARY": str(summary)}
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", script],
            cwd=self.workspace,
            env=self.env | (env or {}) | files | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert "Traceback" not in done.stdout, done.stdout
        outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
        return Outcome(done.returncode, done.stdout, outputs, summary.read_text())

    def __call__(self, job, context=None, **given):
        """Runs the action in `job`, a check run of the sandbox."""
        action = yaml.safe_load((self.checkout / "action.yml").read_text())
        context = self.context | {"job.check_run_id": job.id} | (context or {})
        given = {name.replace("_", "-"): value for name, value in given.items()}
        assert given.keys() <= action["inputs"].keys()
        for name, spec in action["inputs"].items():
            context[f"inputs.{name}"] = given.get(name, expand(spec["default"], context))
        env = {"GITHUB_RUN_ID": str(job.suite.run_id), "GITHUB_ACTION_PATH": str(self.checkout)}
        for step in action["runs"]["steps"]:
            if step["id"] == "install" and not self.installs:
                last = Outcome(0, "", {"bin": Path(sys.executable).parent}, "")
            else:
                last = self.step(step, context, env)
            context |= {f"steps.{step['id']}.outputs.{k}": v for k, v in last.outputs.items()}
            if last.code:
                break
        outputs = {name: expand(spec["value"], context) for name, spec in action["outputs"].items()}
        return Outcome(last.code, last.log, outputs, last.summary)


@pytest.fixture
def action(prloop, pr, tmp_path):
    (tmp_path / "runner").mkdir()
    return Runner(prloop, pr, tmp_path / "runner")


@pytest.fixture
def job(pr):
    return pr.check("Feedback [gate]", "in_progress", workflow="Gate")
