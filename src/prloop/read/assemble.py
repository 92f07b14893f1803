"""One query, then one concurrent wave of follow-ups, make a Snapshot."""

from concurrent.futures import Executor, Future, ThreadPoolExecutor
from datetime import datetime
from itertools import chain
from typing import TypeVar

from msgspec.structs import replace

from prloop.github.client import GitHub
from prloop.github.errors import GitHubError, RateLimited
from prloop.github.fetch import Fetch, unread
from prloop.github.http import CONCURRENCY
from prloop.github.paging import HeadMoved
from prloop.model.checks import JobLog
from prloop.model.pull import PullRef
from prloop.model.snapshot import FileEdit, Snapshot, Source
from prloop.phrases import listed
from prloop.read import edits, local, logs, permissions
from prloop.triage import lapse, trust

HEAD_ATTEMPTS = 3
MAX_ACCOUNTS = 500
MAX_LOGS = 50

T = TypeVar("T")


def read_snapshot(github: GitHub, ref: PullRef, *, with_logs: bool = True) -> Snapshot:
    """An outage is no exception here: it gives a snapshot whose sources say so."""
    for attempt in range(1, HEAD_ATTEMPTS + 1):
        try:
            fetch = Fetch.start(github, ref)
            if fetch.torn and attempt < HEAD_ATTEMPTS:
                continue
            if fetch.torn:
                fetch.read_head()
            return complete(github, fetch, with_logs=with_logs)
        except HeadMoved:
            continue
        except GitHubError as error:
            return unread(github, ref, error)
    return unread(github, ref, HeadMoved())


def complete(github: GitHub, fetch: Fetch, *, with_logs: bool) -> Snapshot:
    """Raises HeadMoved."""
    with ThreadPoolExecutor(CONCURRENCY) as pool:
        snapshot = fetch.snapshot()
        pages = fetch.ask_for_rest(pool)
        follow_ups = _FollowUps(github, pool, with_logs)
        follow_ups.ask(snapshot)
        if pages:
            for page in pages:
                page.result()
            snapshot = fetch.snapshot()
            follow_ups.ask(snapshot)
        return follow_ups.added_to(snapshot)


class _FollowUps:
    """Each is asked once, as soon as a page shows that it is needed."""

    def __init__(self, github: GitHub, pool: Executor, with_logs: bool) -> None:
        self._github = github
        self._pool = pool
        self._with_logs = with_logs
        self._writers: dict[str, Future[bool | None]] = {}
        self._logs: dict[int, Future[JobLog]] = {}
        self._edits: list[Future[list[FileEdit]]] = []
        self._edits_asked: set[edits.Wanted] = set()
        self._unread: dict[str, Source] = {}
        self._resets_at: datetime | None = None

    def ask(self, snapshot: Snapshot) -> None:
        github, submit, ref = self._github, self._pool.submit, snapshot.pr.ref
        for login in trust.accounts_to_look_up(snapshot)[:MAX_ACCOUNTS]:
            if login not in self._writers:
                asked = submit(permissions.may_push, github, ref.repo, snapshot.viewer, login)
                self._writers[login] = asked
        for job in logs.failed_jobs(snapshot)[:MAX_LOGS] if self._with_logs else ():
            if job not in self._logs:
                self._logs[job] = submit(logs.job_log, github, ref, job)
        wanted = sorted(lapse.edits_to_look_up(snapshot) - self._edits_asked)
        self._edits_asked.update(wanted)
        for start in range(0, len(wanted), edits.PER_REQUEST):
            some = wanted[start : start + edits.PER_REQUEST]
            self._edits.append(submit(edits.file_edits, github, ref.repo, some))

    def added_to(self, snapshot: Snapshot) -> Snapshot:
        writers = dict(snapshot.writers)
        for login, asked in self._writers.items():
            if (writes := self._answer(asked, "permissions")) is not None:
                writers[login] = writes
        # Without these, a finding that has lapsed would go back to an agent.
        compared = [self._answer(asked, "file_edits") or () for asked in self._edits]
        skipped = JobLog(missing=f"only the first {MAX_LOGS} failed jobs' logs are read")
        jobs = logs.failed_jobs(snapshot) if self._with_logs else ()
        snapshot = replace(
            snapshot,
            writers=writers,
            edits=tuple(chain.from_iterable(compared)),
            logs={job: self._logs[job].result() if job in self._logs else skipped for job in jobs},
            local_marks=local.load(snapshot.pr.ref),
            rate_limit_resets_at=self._resets_at or snapshot.rate_limit_resets_at,
        )
        return replace(snapshot, sources=snapshot.sources | _guesswork(snapshot) | self._unread)

    def _answer(self, asked: Future[T], source: str) -> T | None:
        try:
            return asked.result()
        except GitHubError as error:
            self._unread[source] = Source("partial", str(error))
            if isinstance(error, RateLimited):
                self._resets_at = error.resets_at
            return None


def _guesswork(snapshot: Snapshot) -> dict[str, Source]:
    if not (guessed := trust.accounts_to_look_up(snapshot)):
        return {}
    reason = f"GitHub did not say who may push; going by association for {listed(guessed)}"
    return {"permissions": Source("read", reason)}
