"""What one of `doctor`'s checks found."""

from typing import Literal

from msgspec import Struct


class Result(Struct, frozen=True):
    name: str
    status: Literal["ok", "warn", "fail", "skip"]
    detail: str
    mend: str | None = None  # with every warning and failure


def failure(name: str, error: Exception, mend: str) -> Result:
    """Our errors give a cause, then a next step. `mend` is for one that has no second sentence."""
    cause, _, step = str(error).rpartition(". ")
    return Result(name, "fail", cause, step) if cause else Result(name, "fail", step, mend)


def skipped(why: str, *names: str) -> list[Result]:
    return [Result(name, "skip", why) for name in names]
