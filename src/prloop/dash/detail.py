"""One item, whole: its hunk or log, its conversation, and the reason for each label."""

from collections.abc import Iterator
from datetime import datetime

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from prloop.dash import look, prose
from prloop.dash.look import dotted, said
from prloop.model.worklist import Item
from prloop.reports.items import flags, location
from prloop.reports.overview.table import age

MAX_SHOWN = 100_000  # characters of one conversation


def item_view(item: Item, now: datetime, *, cramped: bool) -> Group:
    """When `cramped`, less of the hunk is shown, so that the comment is in sight too."""
    parts: list[RenderableType] = [prose.title(item.title, "strong"), _tags(item)]
    if item.hunk:
        parts += [] if cramped else [Text()]
        parts.append(prose.hunk(item.hunk, item.path, 3 if cramped else 8))
    return Group(*parts, Text(), conversation(item, now), Text(), _labels(item))


def conversation(item: Item, now: datetime) -> Group:
    return Group(*[part for turn in _turns(item, now) for part in (Text(), turn)][1:])


def is_shown_whole(item: Item) -> bool:
    return len(item.body) + sum(len(reply.text) for reply in item.replies) <= MAX_SHOWN


def notes(item: Item) -> Text:
    pressing = ("outsider", "outsider replied", "disputed")
    return dotted(*(said(flag, "person" if flag in pressing else "faint") for flag in flags(item)))


def _tags(item: Item) -> Text:
    return dotted(
        said(item.severity, look.SEVERITY_TONES[item.severity]),
        said(item.category.lower(), "faint"),
        said(location(item), "accent"),
        notes(item),
    )


def _turns(item: Item, now: datetime) -> Iterator[RenderableType]:
    turns = [(item.author, item.created_at, item.trusted, False, item.body)]
    turns += [(r.author, r.created_at, r.trusted, r.ours, r.text) for r in item.replies]
    room = MAX_SHOWN
    for author, at, trusted, ours, text in turns:
        byline = dotted(
            said(author, "strong"),
            said("through prloop" if ours else "", "good"),
            said("" if trusted else "outsider", "person"),
            said(f"{age(at, now)} ago", "faint"),
        )
        body = prose.comment(text[:room], item.path, is_log=item.check is not None)
        colour = look.GREEN if ours else look.BLUE if trusted else look.PURPLE
        yield Group(byline, prose.Quoted(Group(*body), colour)) if text.strip() else byline
        if (room := room - len(text)) < 0:
            yield said(f"The rest is left out. `prloop show {item.id}` has it all.", "pending")
            return
    if item.draft is not None:
        draft = prose.Quoted(Group(*prose.comment(item.draft, item.path)), look.YELLOW)
        yield Group(said("The agent's draft, not sent", "pending"), draft)


def _labels(item: Item) -> Table:
    grid = Table.grid(padding=(0, 2), expand=True)
    grid.add_column(no_wrap=True)
    grid.add_column(ratio=1, overflow="fold")
    facts = {
        item.state.value: item.why.state,
        "trusted" if item.trusted else "outsider": item.why.trusted,
        item.classification.value: item.why.classification,
        item.severity.value: item.why.severity,
        item.complexity.value: item.why.complexity,
        "id": item.id,
    }
    for label, reason in facts.items():
        grid.add_row(said(label, "faint"), said(reason, "faint"))
    return grid
