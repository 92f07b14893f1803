"""A person's orders about named items, each carried out on a fresh look at the pull request."""

from collections.abc import Sequence
from typing import Literal

from prloop.answer import Answerer, Receipt, commit_on_pull, fresh_look, response
from prloop.github import writes
from prloop.model.errors import Refused
from prloop.model.worklist import Evaluation, Item
from prloop.plan.labels import SKIP
from prloop.read.remote import RemotePull
from prloop.triage.select import select


def answer(
    pull: RemotePull,
    items: Sequence[str | Item],
    outcome: Literal["replied", "resolved", "declined"],
    message: str,
    *,
    reason: str | None = None,
    commit: str | None = None,
    dry_run: bool,
) -> list[Receipt]:
    with fresh_look(pull) as seen:
        as_seen = {item.id: item for item in items if isinstance(item, Item)}
        responses = [
            response(
                seen, as_seen.get(item.id, item), outcome, message, reason=reason, commit=commit
            )
            for item in _select(seen, items)
        ]
        return list(Answerer(pull, seen, dry_run=dry_run).respond(responses))


def allow(
    pull: RemotePull,
    items: Sequence[str | Item],
    authors: Sequence[str],
    commit: str | None,
    *,
    dry_run: bool,
) -> list[Receipt]:
    with fresh_look(pull) as seen:
        now = {item.id: item for item in _select(seen, items)}
        for item in (item for item in items if isinstance(item, Item)):
            if (item.body, item.replies) != (now[item.id].body, now[item.id].replies):
                raise Refused(f"{item.id} has changed since it was read. Read it again.")
        commits = [commit_on_pull(seen, commit)] if commit else []
        return [Answerer(pull, seen, dry_run=dry_run).allow([*now.values()], authors, commits)]


def set_paused(pull: RemotePull, paused: bool) -> None:
    if paused:
        writes.add_labels(pull.github, pull.ref, [SKIP])
    else:
        writes.remove_label(pull.github, pull.ref, SKIP)


def _select(seen: Evaluation, items: Sequence[str | Item]) -> list[Item]:
    named = [items] if isinstance(items, str) else items  # a string is a sequence of strings too
    return select(seen.worklist, (item.id if isinstance(item, Item) else item for item in named))
