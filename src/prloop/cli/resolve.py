"""`prloop resolve`: mark items as dealt with."""

import click

from prloop.answer import response
from prloop.cli.answering import IDS_HELP, Request, message_option, request_options
from prloop.cli.filters import Filters, filter_options


@click.command("resolve", epilog=IDS_HELP)
@message_option
@click.option("--commit", metavar="SHA", help='Reply "Fixed in SHA". It must be pushed already.')
@request_options
@filter_options
def command(request: Request, filters: Filters, message: str, commit: str | None) -> None:
    """Resolve threads, and settle items that have none.

    \b
    Examples:
      prloop resolve 4821907 --group --commit "$(git rev-parse HEAD)"
      prloop resolve --author coderabbitai --path docs --dry-run
    """
    request.respond(
        filters, lambda seen, item: response(seen, item, "resolved", message, commit=commit)
    )
