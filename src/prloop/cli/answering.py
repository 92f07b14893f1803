"""What `reply`, `resolve`, `decline` and `allow` share: picking items, and showing the writes."""

import functools
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import click

from prloop.answer import Answerer, Receipt, Response, fresh_look
from prloop.cli.filters import Filters
from prloop.cli.options import Callback, Target, pr_option
from prloop.cli.rounds import connect
from prloop.model.errors import BadInput
from prloop.model.labels import State
from prloop.model.worklist import Evaluation, Item
from prloop.reports.text import one_line, printable
from prloop.triage.select import select, with_duplicates

IDS_HELP = (
    "ID is an item's id or any unique end of it, a thread's id, or a comment's id. Filters pick "
    "among the items that are open or answered, but never a check or an outsider's item."
)


@dataclass(frozen=True)
class Request:
    target: Target
    ids: tuple[str, ...]
    group: bool
    dry_run: bool
    local: bool

    @contextmanager
    def answerer(self) -> Iterator[tuple[Evaluation, Answerer]]:
        pull = connect(self.target)
        with fresh_look(pull) as seen:
            yield seen, Answerer(pull, seen, dry_run=self.dry_run, local=self.local)

    def items(self, seen: Evaluation, filters: Filters, *, trusted: bool = True) -> list[Item]:
        def is_live(item: Item) -> bool:
            live = item.state in (State.OPEN, State.ANSWERED)
            return live and item.trusted is trusted and not item.check

        passing = filters.apply(seen)
        if self.ids:
            ids = {item.id for item in passing}
            named = [item for item in select(seen.worklist, self.ids) if item.id in ids]
        else:
            named = list(filter(is_live, passing)) if filters else []
        alike = filter(is_live, with_duplicates(seen.worklist, named)) if self.group else ()
        return list({item.id: item for item in (*named, *alike)}.values())

    def respond(self, filters: Filters, make: Callable[[Evaluation, Item], Response]) -> None:
        if not (self.ids or filters):
            raise BadInput("Name the items by id, or with a filter such as --author.")
        with self.answerer() as (seen, answerer):
            responses = [make(seen, item) for item in self.items(seen, filters)]
            if not responses:
                print("No open item passes the filters.")
                return
            self.show(answerer.respond(responses))

    def show(self, receipts: Iterable[Receipt]) -> None:
        for receipt in receipts:
            print(one_line(receipt.describe(dry_run=self.dry_run)), flush=True)
            if self.dry_run and receipt.action in ("reply", "comment"):
                print(textwrap.indent(printable(receipt.text), "    "))


def request_options(callback: Callback) -> Callback:
    """Adds the ids and the shared options, and passes them as `request`."""

    @click.argument("ids", metavar="[ID]...", nargs=-1)
    @click.option("--group", is_flag=True, help="Also each item's duplicates.")
    @click.option("--dry-run", is_flag=True, help="Show the writes, and make none.")
    @click.option("--local", is_flag=True, help="Post nothing; record it on this machine only.")
    @pr_option
    @functools.wraps(callback)
    def run(**options: Any) -> None:
        names = ("target", "ids", "group", "dry_run", "local")
        callback(request=Request(*(options.pop(name) for name in names)), **options)

    return run


def _message(context: click.Context, _: click.Parameter, text: str | None) -> str:
    if text == "-" and not context.resilient_parsing:  # which is a shell asking for completions
        return sys.stdin.buffer.read().decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    return printable(text or "")


message_option = click.option(
    "-m",
    "--message",
    metavar="TEXT",
    callback=_message,
    help="What to say; - reads standard input.",
)
