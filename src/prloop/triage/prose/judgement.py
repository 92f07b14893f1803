"""What any text is for."""

from typing import NamedTuple

from prloop.model.reading import Intent
from prloop.triage.prose.cues import cue


class Judgement(NamedTuple):
    intent: Intent
    why: str
    confidence: float
    by_model: bool = False


def judge(text: str, path: str | None = None) -> Judgement:
    if found := cue(text):
        return Judgement(found.intent, found.why, 1.0)
    return Judgement(Intent.REQUEST, "nothing shows that it asks for nothing", 0.5)
