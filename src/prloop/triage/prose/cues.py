"""What a text is for, where its wording says so outright."""

from functools import lru_cache
from typing import NamedTuple

from prloop.model.reading import Intent
from prloop.triage.prose import requests
from prloop.triage.prose.courtesies import courtesy
from prloop.triage.prose.words import Prose, Wording, quoted, read


class Cue(NamedTuple):
    intent: Intent
    why: str


_COURTESIES = {
    Intent.THANKS: "it only thanks or agrees",
    Intent.PRAISE: "it only praises",
    Intent.DONE: "it only says that the work is done",
    Intent.NOTICE: "it is only a status note",
}
_PROMISE = Wording(
    r"(?:(?:i|we)(?:'ll| will| shall|(?:'m| am|'re| are) (?:going to|gonna)| plan to"
    r"| need to)|i (?:can|should)|let me|(?<=[.,:] )(?:will|going to|gonna))"
    r"(?: (?:also|just|try to|go ahead and|definitely|probably))?"
    r" (?:do|fix|address|update|change|add|remove|rename|move|look|take|check|push|handle|make"
    r"|investigate|refactor|rework|revert|follow|get|send|open|clean|rewrite|switch|split|drop"
    r"|use|work|try|correct|replace|delete|adjust|implement|put|write|create|rebase|extract)",
    r"[.,] (?:i'm |i am )?(?:still )?(?:on it|working on (?:it|this|that|a fix)"
    r"|looking into (?:it|this|that)|fixing(?: it| this| that)?(?: now)?(?= [.,]))",
    r"will be (?:fixed|addressed|done|updated)|fix (?:is )?(?:coming|incoming|on (?:its|the) way)",
    r"not (?:fixed|done|addressed) yet",
)
_ASKS = Wording(
    r"(?:(?:and|but|so|also|just curious|curious|out of curiosity|question|q|hm+|_person|[,:]) )*"
    r"(?:what|why|how|when|where|which|who|is|are|was|were|do|does|did|has|have|will|would|can"
    r"|could|what's|where's|any)"
)


@lru_cache(maxsize=32)
def cue(text: str) -> Cue | None:
    prose = read(text)
    if prose.suggests:
        return Cue(Intent.REQUEST, "it suggests a change")
    if intent := courtesy(prose):
        return Cue(intent, _COURTESIES[intent])
    if asked := requests.demand(prose) or requests.proposal(prose):
        return Cue(Intent.REQUEST, asked)
    if promise := _PROMISE.search(prose.said):
        return Cue(Intent.PROMISE, f"it says {quoted(promise)}")
    if _only_asks(prose):
        return Cue(Intent.QUESTION, "it only asks a question")
    return None


def _only_asks(prose: Prose) -> bool:
    return (
        prose.whole
        and bool(prose.sentences)
        and not prose.blocks
        and all(each.said.endswith("? ") and _ASKS.opens(each.said) for each in prose.sentences)
        and not requests.DOUBT.search(prose.said)
    )
