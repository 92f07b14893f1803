"""`--as-agent`: an answer from the command line, under the MCP server's rules for agents."""

from msgspec.structs import replace

from prloop.answer import Response
from prloop.mcp import manners
from prloop.model.errors import BadInput, Refused
from prloop.model.worklist import Evaluation


def with_manners(seen: Evaluation, response: Response) -> Response:
    item, answer = response.item, response.answer
    # No command remembers what the agent has read, but a brief withholds what MCP does.
    manners.check_may_answer(seen, item, None, shown=True)
    note = manners.note_of(answer.note)
    if answer.outcome == "resolved":
        raise BadInput("An agent resolves only what it has fixed. Name the fix with --commit.")
    if answer.outcome == "declined" and manners.is_users_to_decline(item):
        raise Refused(
            f"Nothing was written: only the user may disagree with {item.id}, which is a person's "
            "or at least MAJOR. Tell them why you would, and leave it to them."
        )
    if answer.outcome == "replied":
        return Response(item, manners.replied(item, note))
    reason = answer.reason and manners.note_of(answer.reason)
    return Response(item, replace(answer, note=note, reason=reason, by_agent=True))
