"""Counts and lists, as a sentence has them."""

from collections.abc import Sequence, Sized

_MAX_NAMED = 4


def counted(things: int | Sized, noun: str, plural: str | None = None) -> str:
    number = things if isinstance(things, int) else len(things)
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str]) -> str:
    rest = len(names) - _MAX_NAMED
    return ", ".join(names[:_MAX_NAMED]) + (f" and {rest} more" if rest > 0 else "")
