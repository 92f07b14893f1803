"""Labels for plain prose: explicit wording first, then a small linear model.

Every function takes Markdown, and reads only the writer's own words: not quotations or code.
"""

from prloop.triage.prose.categories import categorize
from prloop.triage.prose.cues import Cue, cue, reservation
from prloop.triage.prose.effort import complexity
from prloop.triage.prose.headlines import action_summary, title
from prloop.triage.prose.judgement import Judgement, judge
from prloop.triage.prose.severities import severity

__all__ = [
    "Cue",
    "Judgement",
    "action_summary",
    "categorize",
    "complexity",
    "cue",
    "judge",
    "reservation",
    "severity",
    "title",
]
