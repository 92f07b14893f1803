"""`prloop reply`: say something, and leave a thread to its reviewer."""

import click

from prloop.answer import response
from prloop.cli.answering import IDS_HELP, Request, message_option, request_options
from prloop.cli.filters import Filters, filter_options


@click.command("reply", epilog=IDS_HELP)
@message_option
@request_options
@filter_options
def command(request: Request, filters: Filters, message: str) -> None:
    """Reply to items. Those with no thread are answered in one comment.

    \b
    Example:
      prloop reply 4821907 -m "It is checked by the caller."
    """
    request.respond(filters, lambda seen, item: response(seen, item, "replied", message))
