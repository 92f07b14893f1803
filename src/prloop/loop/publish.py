"""The second half of a round: record, push, read the head back, reply, resolve.

Each part can be repeated, so a runner that is killed anywhere in it is followed by one that
finishes it.
"""

from msgspec.structs import replace

from prloop.answer import Answerer, Response, fresh_look
from prloop.git import GitError
from prloop.github import writes
from prloop.github.errors import Unavailable
from prloop.loop import kept
from prloop.loop.journal import Journal
from prloop.loop.runner import Runner
from prloop.loop.store import Store
from prloop.model.labels import State
from prloop.model.marks import Answer
from prloop.model.record import Result, Round
from prloop.model.worklist import Evaluation
from prloop.plan import labels
from prloop.read.remote import RemotePull
from prloop.reports.rounds import outcome

_READ_BACK_PAUSES = (0.2, 0.5, 1, 2, 4, 8)  # GitHub moves a pull request a moment after its branch
_REFUSALS = ("remote rejected", "403", "denied")


class Publisher:
    def __init__(
        self, pull: RemotePull, seen: Evaluation, journal: Journal, runner: Runner
    ) -> None:
        self._pull = pull
        self._seen = seen
        self._journal = journal
        self._runner = runner
        self._pr = seen.worklist.pr
        self._store = Store(pull.github, self._pr)

    @staticmethod
    def obstacle(now: writes.PullNow, of: Round) -> str | None:
        if not now.is_open:
            return "the pull request was closed"
        if labels.has(now.labels, labels.SKIP):
            return f"the {labels.SKIP} label was added"
        return None if now.head == of.head else f"the head moved to {now.head[:7]}"

    def publish(self, of: Round) -> Round:
        """`of` is the record's last round, as it should be recorded before the push."""
        if of.commit not in {commit.sha for commit in self._seen.snapshot.commits}:
            if why := self._obstacle_now(of):
                return self._end(of, Result.OVERTAKEN, why)
            if of.commit and not self._store.has(of.commit):
                # Its runner died before the push, and took the commit along.
                return self._end(replace(of, commit=None, claims=()), Result.RUNNING)
            self._journal.save_round(
                of, f"Publishing the work of {self._seen.settings.name_of(of.role)}"
            )
            if of.commit and (stopped := self._push(of, of.commit)):
                return stopped
        if of.claims:
            with fresh_look(self._pull) as seen:
                if of.commit and of.commit not in (each.sha for each in seen.snapshot.commits):
                    return self._end(of, Result.OVERTAKEN, "its commit was removed")
                for receipt in Answerer(self._pull, seen).respond(responses(seen, of)):
                    self._runner.say(receipt.describe())
        return self._end(replace(of, claims=()), Result.DONE, of.detail)

    def _obstacle_now(self, of: Round) -> str | None:
        if self._pr.head == of.head and self._pr.head_at != of.head_at:
            return "the branch was rewound"  # perhaps to remove this very commit
        return self.obstacle(writes.pull_now(self._pull.github, self._pr), of)

    def _push(self, of: Round, commit: str) -> Round | None:
        """The round as it ended, if the push did not go through."""
        try:
            self._store.push(commit, of.head)
        except GitError as error:
            now = writes.pull_now(self._pull.github, self._pr)
            if now.head != commit:  # else only the answer to the push was lost
                if why := self.obstacle(now, of) or (
                    "stale info" in str(error) and "the head moved"
                ):
                    return self._end(of, Result.OVERTAKEN, why)
                if any(word in str(error) for word in _REFUSALS):
                    return self._end(of, Result.HELD, str(error)[:400])
                raise
        self._read_back(of)
        self._runner.say(f"Pushed {commit[:7]} to {self._pr.head_branch}")
        return None

    def _read_back(self, of: Round) -> None:
        for pause in _READ_BACK_PAUSES:
            if writes.pull_now(self._pull.github, self._pr).head != of.head:
                return
            self._pull.github.clock.sleep(pause)
        raise Unavailable("The push went through, but the pull request does not show it yet")

    def _end(self, of: Round, result: Result, detail: str = "") -> Round:
        ended = replace(of, result=result, detail=detail)
        if result is Result.OVERTAKEN:
            ended = replace(ended, claims=(), fixed=(), answered=0)
            if (diff := kept.diff_file(self._pr.ref, of)).exists():
                self._runner.say(f"Nothing was pushed, as {detail}. The work is kept in {diff}")
            if self._another_took_over(of):
                return ended
        name = self._seen.settings.name_of(of.role)
        self._journal.save_round(ended, f"{name}: {outcome(ended)}")
        return ended

    def _another_took_over(self, of: Round) -> bool:
        """The runner whose push won owns the record."""
        stored = self._pull.look().worklist.memory.loop
        return bool(stored and stored.rounds and stored.rounds[-1].started_at != of.started_at)


def responses(seen: Evaluation, of: Round) -> list[Response]:
    """A check answers for itself, and an item that was settled meanwhile needs no reply."""
    items = {item.id: item for item in seen.worklist.items}
    found = []
    for claim in of.claims:
        item = items.get(claim.id)
        if item and not item.check and item.state in (State.OPEN, State.ANSWERED):
            answer = Answer(
                id=claim.id,
                fingerprint=claim.fingerprint,
                outcome=claim.outcome,
                note=claim.note,
                commit=of.commit if claim.outcome == "fixed" else None,
                by_agent=True,
            )
            found.append(Response(item, answer, claim.files))
    return found
