"""From a CI log to the reason that it failed."""

from typing import TextIO

from prloop.ci.logs import general
from prloop.ci.logs.excerpt import compose
from prloop.ci.logs.lines import clean
from prloop.ci.logs.sieve import sift
from prloop.ci.logs.steps import failed_steps, was_cancelled
from prloop.model.checks import Diagnosis


def diagnose(log: TextIO, max_chars: int = 2000) -> Diagnosis:
    """Read `log` once, in bounded memory. The excerpt is at most `max_chars` long."""
    lines = clean(sift(log))
    step = failed_steps(lines)[0]
    weights = [general.weigh(line) for line in step.lines]
    cause = general.likeliest_cause(weights, step.lines)
    texts = [line.text for line in step.lines]
    return Diagnosis(
        excerpt=compose(texts, general.relevance(step.lines, weights), max_chars),
        cause="" if cause is None else texts[cause].strip(),
        step=step.name,
        cancelled=was_cancelled(lines),
    )
