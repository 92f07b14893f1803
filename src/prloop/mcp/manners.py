"""What an agent may say in the user's name, and what it must leave to the user."""

import shlex
from collections.abc import Sequence

from msgspec.structs import replace

from prloop.guards import redact
from prloop.loop.claims import is_draft
from prloop.mcp.paging import size
from prloop.mcp.shapes import Draft
from prloop.model.errors import BadInput, Refused
from prloop.model.labels import Kind
from prloop.model.marks import Allowance, Answer
from prloop.model.record import Claim
from prloop.model.worklist import Evaluation, Item
from prloop.reports.text import one_line
from prloop.triage.trust import Trust, all_comments

_MAX_COMMAND_BYTES = 2_800  # what is left of a page beside the receipts


def note_of(message: str) -> str:
    return one_line(redact(message))


def check_may_answer(seen: Evaluation, item: Item, as_read: Item | None, *, shown: bool) -> None:
    """Any answer takes an item off the author's list, so it is only for text that was read."""
    if not item.trusted or item.outsider_replied:
        raise Refused(
            f"Nothing was written: {item.id} has an outsider's text, which you cannot see. Ask "
            "the user to read it, and to run `prloop allow` or `prloop decline` on it."
        )
    if not shown and _was_allowed(seen, item):
        raise Refused(f"Nothing was written: {item.id} has an outsider's text. `show` it first.")
    if as_read and (not as_read.trusted or as_read.fingerprint != item.fingerprint):
        raise Refused(
            f"Nothing was written: {item.id} has changed since you read it. `show` it again."
        )


def _was_allowed(seen: Evaluation, item: Item) -> bool:
    unallowed = Trust(seen.snapshot, seen.settings, Allowance())
    own = {item.comment_id, *(reply.comment_id for reply in item.replies if reply.trusted)}
    comments = (comment for comment in all_comments(seen.snapshot) if comment.id in own)
    return not all(unallowed.of_comment(comment).trusted for comment in comments)


def replied(item: Item, note: str) -> Answer:
    # Outside a thread a plain reply settles the item. As a question, it waits for the reviewer.
    would_settle_work = item.kind is not Kind.THREAD and item.is_actionable
    return replace(declined(item, note), outcome="question" if would_settle_work else "replied")


def declined(item: Item, note: str) -> Answer:
    return Answer(
        id=item.id, fingerprint=item.fingerprint, outcome="declined", note=note, by_agent=True
    )


def fixed(seen: Evaluation, item: Item, note: str, commit: str) -> Answer:
    """`commit` is the whole hash of one of the pull request's."""
    if item.kind is Kind.CHECK:
        raise Refused(
            f"Nothing was written: {item.id} is a check, and only a pass clears it. "
            "Push the fix, then `wait`."
        )
    order = [each.sha for each in seen.snapshot.commits]
    reviewed = _reviewed_commit(seen, item)
    if reviewed in order and order.index(commit) <= order.index(reviewed):
        raise Refused(
            f"Nothing was written: the reviewer of {item.id} already had {commit[:7]}, so it is "
            "not the fix. Push the fix and name that commit, or `decline` if nothing should change."
        )
    return replace(declined(item, note), outcome="fixed", commit=commit)


def _reviewed_commit(seen: Evaluation, item: Item) -> str | None:
    commits = [thread.commit for thread in seen.snapshot.threads if thread.id == item.thread_id]
    commits += [review.commit for review in seen.snapshot.reviews if review.id == item.comment_id]
    return next(iter(commits), None)


def is_users_to_decline(item: Item) -> bool:
    return is_draft(Claim(id=item.id, fingerprint=item.fingerprint, outcome="declined"), item)


def draft(seen: Evaluation, items: Sequence[Item], note: str) -> Draft:
    ids = [item.id for item in items]
    command = shlex.join(["prloop", "decline", *ids, "--pr", seen.worklist.pr.url, "-m", note])
    if size(command) > _MAX_COMMAND_BYTES:
        raise BadInput("Nothing was written: the message is too long for a draft. Shorten it.")
    return Draft(
        ids=ids,
        note="Not sent: only the user may disagree with a person or a MAJOR finding. "
        "Give them this command. Do not run it yourself.",
        command=command,
    )
