"""One round: record it, let the agents work, judge what they did, and have it published."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from prloop import guards
from prloop.answer import Answerer, check_no_draft
from prloop.git import GitError
from prloop.github import writes
from prloop.loop import agents, claims, kept, tasks
from prloop.loop.journal import Journal
from prloop.loop.publish import Publisher
from prloop.loop.runner import Assignment, Interrupted, Runner
from prloop.loop.sentry import Cancelled, Sentry
from prloop.loop.shift import Failed, Shift
from prloop.loop.store import Store
from prloop.loop.workspace import workspace
from prloop.model.change import FileChange, Hold
from prloop.model.errors import BadInput, PrloopError
from prloop.model.marks import QaVerdict
from prloop.model.record import Claim, Result, Role, Round
from prloop.model.worklist import Evaluation, Item
from prloop.phrases import counted, listed
from prloop.plan.situation import after, agent_work, problem, token
from prloop.plan.steps import Stage, Work
from prloop.read.remote import RemotePull
from prloop.reports import posts
from prloop.reports.brief import compose
from prloop.reports.rounds import outcome

MAX_REMEMBERED_ITEMS = 300
MAX_DETAIL = 2500
_STAGES = {Role.FIXER: Stage.FIXING, Role.QUALITY: Stage.QUALITY, Role.QA: Stage.QA}


class RoundRunner:
    def __init__(
        self, pull: RemotePull, seen: Evaluation, work: Work, journal: Journal, runner: Runner
    ) -> None:
        self._pull = pull
        self._seen = seen
        self._work = work
        self._journal = journal
        self._runner = runner
        self._pr = seen.worklist.pr
        self._role = seen.settings.role(work.role)
        self._name = seen.settings.name_of(work.role)
        self._store = Store(pull.github, self._pr)

    def run(self, *, push: bool = True) -> Round:
        """Raises Refused, before any agent is paid for, when its work could not be published."""
        self._preflight(push)
        started = self._record_start()
        time_up = after(self._journal.record.started_at, self._seen.settings.loop.timeout)
        try:
            with Sentry(self._pull, self._seen, self._work.role, self._runner, time_up) as sentry:
                ended = (
                    self._remotely(started, sentry)
                    if started.remote
                    else self._locally(started, sentry)
                )
        except Failed as failure:
            ended = self._ended(started, Result.FAILED, str(failure))
        except Cancelled as cancellation:
            ended = self._ended(started, Result.CANCELLED, str(cancellation))
        if not push:
            return self._keep(ended)
        if ended.result is Result.PUBLISHING:
            publisher = Publisher(self._pull, self._seen, self._journal, self._runner)
            return publisher.publish(ended)
        self._journal.save_round(ended, f"{self._name}: {outcome(ended)}")
        return ended

    def _preflight(self, push: bool) -> None:
        settings, role = self._seen.settings, self._work.role
        if self._role.coderun:
            if not self._runner.delegate:
                raise BadInput(f"[{role}] is a CodeRun, which only `prloop serve` starts.")
            return
        shares = tasks.fixer_agents(self._seen, self._work.items)
        for agent in [agent for agent, _ in shares] or [self._role]:
            agents.check(agent, settings)
        if push and any(item.thread_id for item in self._work.items):
            check_no_draft(self._seen)
        if self._pr.head_repo:
            with self._store.locked():
                if not self._store.fetch_head():
                    raise GitError("The head moved while it was fetched. Run the command again.")
        if not self._pr.head_repo or (push and role is not Role.QA):
            self._store.check_push()

    def _record_start(self) -> Round:
        record, role = self._journal.record, self._work.role
        work = agent_work(self._seen)
        started = Round(
            role=role,
            number=record.number + (role is Role.FIXER),
            head=self._pr.head,
            head_at=self._pr.head_at,
            started_at=self._pull.github.clock.now(),
            runner=self._runner.name,
            attempt=self._work.attempt,
            open_items=len(work),
            given=tuple(map(token, work[:MAX_REMEMBERED_ITEMS])) if role is Role.FIXER else (),
            pull_lines=self._pr.additions + self._pr.deletions,
            remote=self._role.coderun is not None,
        )
        earlier = [replace(each, given=()) if started.given else each for each in record.rounds]
        doing = {
            Role.FIXER: f"is fixing {counted(self._work.items, 'item')} (round {started.number})",
            Role.QUALITY: f"is tidying {self._pr.head[:7]}",
            Role.QA: f"is testing {self._pr.head[:7]}",
        }
        headline = f"{self._name} {doing[role]}"
        self._journal.save(replace(record, rounds=(*earlier, started)), headline)
        self._journal.show(_STAGES[role])
        self._runner.say(headline)
        return started

    def _locally(self, started: Round, sentry: Sentry) -> Round:
        ref, role = self._pr.ref, started.role
        log = kept.log_file(ref, started)
        with workspace(self._store, self._pr, log, with_base=role is not Role.FIXER) as space:
            shift = Shift(space, self._seen.settings, self._runner, sentry)
            shift.set_up()
            if role is Role.QA:
                return self._test(started, shift)
            try:
                if role is Role.QUALITY:
                    shift.tidy(self._role, tasks.role_brief(self._seen, role))
                else:
                    shift.fix(tasks.fixer_tasks(self._seen, self._work.items, space.site.exchange))
            finally:
                tree = space.tree()
                kept.keep_diff(ref, started, self._store.patch(started.head, tree))
            return self._judged(started, shift, tree, space.changes())

    def _judged(self, started: Round, shift: Shift, tree: str, diff: list[FileChange]) -> Round:
        items = {item.id: item for item in self._work.items}
        proven = claims.proven(self._work.items, shift.said, diff)
        drafts = [claim for claim in proven if claims.is_draft(claim, items[claim.id])]
        sendable = [claim for claim in proven if claim not in drafts]
        fixed = [items[claim.id] for claim in proven if claim.outcome == "fixed"]
        self._add_drafts(drafts)
        remarks = [f"left out {listed(shift.left_out)}"] if shift.left_out else []
        if unproven := sorted(shift.said.keys() - {claim.id for claim in proven}):
            remarks.append(f"no proof for the answer to {listed(unproven)}")
        if diff and started.role is Role.FIXER and not fixed:
            remarks.append("its change was not pushed, as it fixes no item")
            diff = []
        holds = self._holds(diff)
        ended = self._ended(
            started,
            Result.HELD if holds else Result.PUBLISHING if diff or sendable else Result.DONE,
            "; ".join(_held_for(holds) or remarks),
            commit=self._commit(started, tree, fixed, diff) if diff else None,
            added=sum(len(change.added) for change in diff),
            removed=sum(len(change.removed) for change in diff),
            claims=tuple(sendable),
            fixed=tuple(dict.fromkeys(name for item in fixed for name in problem(item))),
            answered=len(proven),
        )
        return self._shared(ended, holds) if holds and self._runner.serving else ended

    def _holds(self, diff: list[FileChange]) -> list[Hold]:
        limits = self._seen.settings.loop
        return [
            *guards.inspect(diff, max_lines=limits.max_lines, protected=limits.protected),
            *claims.reversals(self._seen.worklist.items, self._work.items, diff),
        ]

    def _commit(self, of: Round, tree: str, fixed: Sequence[Item], diff: list[FileChange]) -> str:
        if new := [change.path for change in diff if change.status == "added"]:
            self._runner.say(f"New files: {', '.join(new)}")
        subject = f"Address review feedback, round {of.number}" if fixed else "Tidy up"
        trailer = f"Automated-by: prloop ({self._name}, runner {of.runner})"
        message = posts.commit_message(subject, [item.id for item in fixed], trailer)
        return self._store.commit(tree, message, self._seen.snapshot.viewer)

    def _shared(self, held: Round, holds: Sequence[Hold]) -> Round:
        """A worker's disk is out of a person's reach. A secret stays there all the same."""
        if held.commit and not any(hold.guard == "secret" for hold in holds):
            with suppress(GitError):
                return replace(held, kept_at=self._store.share(held.commit))
        return held

    def _add_drafts(self, drafts: Sequence[Claim]) -> None:
        record = self._journal.record
        still = {item.id for item in self._seen.worklist.items if item.draft is not None}
        earlier = (draft for draft in record.drafts if draft.id in still)
        self._journal.record = replace(record, drafts=(*earlier, *drafts))
        for draft in drafts:
            self._runner.say(f"Draft for {draft.id}, not sent ({draft.outcome}): {draft.note}")

    def _test(self, started: Round, shift: Shift) -> Round:
        report = shift.test(self._role, tasks.role_brief(self._seen, Role.QA))
        if why := Publisher.obstacle(writes.pull_now(self._pull.github, self._pr), started):
            return self._ended(started, Result.OVERTAKEN, why)
        text = guards.redact(posts.qa_text(report, self._name, started.head))
        if len(text) > writes.MAX_BODY - 1000:
            raise Failed("the agent's verdict is too long for one comment")
        verdict = QaVerdict(commit=started.head, approved=report.approved)
        Answerer(self._pull, self._seen).comment(verdict, text)
        wants = f"asked for {counted(report.changes, 'change')}"
        return self._ended(started, Result.DONE, "approved" if report.approved else wants)

    def _remotely(self, started: Round, sentry: Sentry) -> Round:
        seen, items = self._seen, self._work.items
        brief = (
            compose(seen, items, max_tokens=seen.settings.loop.max_tokens).text
            if started.role is Role.FIXER
            else tasks.role_brief(seen, started.role)
        )
        if not self._runner.delegate:
            raise PrloopError("No runner for CodeRuns was given.")
        index = len(self._journal.record.rounds) - 1
        ended = self._runner.delegate(Assignment(seen, started, index, brief, items, sentry.cancel))
        if self._runner.stop.is_set():
            raise Interrupted
        head = writes.pull_now(self._pull.github, self._pr).head
        if head != started.head and started.role is not Role.QA:
            return self._ended(started, Result.DONE, commit=head)
        sentry.check()
        if not ended.ok or started.role is Role.FIXER:
            raise Failed(f"the CodeRun {ended.summary} and pushed nothing")
        return self._ended(started, Result.DONE)

    def _keep(self, ended: Round) -> Round:
        drafts = self._journal.record.drafts
        if ended.result in (Result.PUBLISHING, Result.HELD) or drafts:
            kept.keep_unpublished(self._pr.ref, kept.Unpublished(1, ended, drafts))
        return ended

    def _ended(self, started: Round, result: Result, detail: str = "", **facts: Any) -> Round:
        first, _, output = detail.partition("\n")
        # Only a quality run's output is stored, since the fixer must read it as a failed check.
        if output and started.role is Role.QUALITY:
            first += f"\n{output[-MAX_DETAIL:]}"
        now = self._pull.github.clock.now()
        return replace(started, result=result, detail=first, finished_at=now, **facts)


def _held_for(holds: Sequence[Hold]) -> list[str]:
    said = [f"{hold.path}: {hold.detail}" if hold.path else hold.detail for hold in holds]
    return [listed(said)] if said else []
