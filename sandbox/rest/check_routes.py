"""Check runs, commit statuses, and Actions runs with their jobs and logs."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from sandbox.messages import Json, Response, error_response
from sandbox.rest import check_shapes, shapes
from sandbox.rest.router import Call, found, route
from sandbox.state.checks import CheckRun, Commit, Suite

T = TypeVar("T")


def _counted(call: Call, key: str, items: Sequence[T], shape: Callable[[T], Json]) -> Json:
    return {"total_count": len(items), key: [shape(item) for item in call.page(items)]}


def _commit(call: Call) -> Commit:
    return call.repo.commit(call.parts["rest"])


def _filtered_runs(call: Call, suite: Suite) -> list[CheckRun]:
    return suite.runs if call.request.params.get("filter") == "all" else suite.latest_runs


def _workflow_run(call: Call) -> Suite:
    return found(next((s for s in call.repo.suites if s.workflow and s.run_id == call.id), None))


def _job(call: Call) -> CheckRun:
    run = call.repo.check_runs.get(call.id)
    return found(run if run and run.suite.workflow and not run.posted else None)


@route("GET /repos/{repo}/commits/{rest}/check-runs", needs="checks")
def check_runs(call: Call) -> Json:
    name = call.request.params.get("check_name")
    runs = [run for suite in _commit(call).suites for run in _filtered_runs(call, suite)]
    runs = sorted((run for run in runs if name in (None, run.name)), key=lambda run: -run.id)
    return _counted(call, "check_runs", runs, check_shapes.check_run)


@route("GET /repos/{repo}/commits/{rest}/check-suites", needs="checks")
def check_suites(call: Call) -> Json:
    return _counted(call, "check_suites", _commit(call).suites, check_shapes.check_suite)


@route("GET /repos/{repo}/check-runs/{id}", needs="checks")
def check_run(call: Call) -> Json:
    return check_shapes.check_run(found(call.repo.check_runs.get(call.id)))


@route("GET /repos/{repo}/check-runs/{id}/annotations", needs="checks")
def annotations(call: Call) -> list[Json]:
    run = found(call.repo.check_runs.get(call.id))
    return [check_shapes.annotation(run, note) for note in call.page(run.annotations)]


@route("GET /repos/{repo}/commits/{rest}/status", needs="statuses")
def combined_status(call: Call) -> Json:
    commit = _commit(call)
    states = {status.state for status in commit.statuses}
    passed = "success" if states == {"success"} else "pending"  # pending, too, when there are none
    url = f"{shapes.repo_api(call.repo)}/commits/{commit.sha}"
    return _counted(call, "statuses", commit.statuses, check_shapes.simple_status) | {
        "state": "failure" if states & {"error", "failure"} else passed,
        "sha": commit.sha,
        "repository": shapes.repository(call.repo),
        "commit_url": url,
        "url": f"{url}/status",
    }


@route("GET /repos/{repo}/commits/{rest}/statuses", needs="statuses")
def statuses(call: Call) -> list[Json]:
    return [check_shapes.status(status) for status in call.page(_commit(call).status_history[::-1])]


@route("GET /repos/{repo}/actions/runs", needs="actions")
def workflow_runs(call: Call) -> Json:
    sha = call.request.params.get("head_sha")
    runs = [s for s in reversed(call.repo.suites) if s.workflow and sha in (None, s.commit.sha)]
    return _counted(call, "workflow_runs", runs, check_shapes.workflow_run)


@route("GET /repos/{repo}/actions/runs/{id}", needs="actions")
def workflow_run(call: Call) -> Json:
    return check_shapes.workflow_run(_workflow_run(call))


@route("GET /repos/{repo}/actions/runs/{id}/jobs", needs="actions")
def jobs(call: Call) -> Json:
    return _counted(call, "jobs", _filtered_runs(call, _workflow_run(call)), check_shapes.job)


@route("POST /repos/{repo}/actions/runs/{id}/rerun-failed-jobs", status=201)
def rerun_failed_jobs(call: Call) -> Json:
    call.writer.rerun_failed(_workflow_run(call))
    return {}


@route("GET /repos/{repo}/actions/jobs/{id}", needs="actions")
def job(call: Call) -> Json:
    return check_shapes.job(_job(call))


@route("GET /repos/{repo}/actions/jobs/{id}/logs", needs="actions")
def job_log(call: Call) -> Response:
    run = _job(call)
    if run.log_expired:
        return error_response(410, "Gone")
    log = found(run.log if run.conclusion else None)
    return Response(302, headers={"Location": call.downloads.link(log)})
