"""Which findings say the same thing."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Candidate(NamedTuple):
    id: str
    author: str
    title: str
    text: str
    path: str | None
    line: int | None


def group(candidates: Sequence[Candidate]) -> dict[str, str]:
    """Each id, mapped to the id of its group's oldest member. Give them oldest first."""
    oldest: dict[tuple[str | None, int | None, frozenset[str]], str] = {}
    return {
        each.id: oldest.setdefault((each.path, each.line, _terms(each)), each.id)
        for each in candidates
    }


def same_finding(a: Candidate, b: Candidate) -> bool:
    """Whether one may repeat the other. When in doubt, it does."""
    first, second = _terms(a), _terms(b)
    return a.path == b.path and 2 * len(first & second) >= min(len(first), len(second))


def _terms(candidate: Candidate) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", f"{candidate.title} {candidate.text[:600]}".lower()))
