"""What a local QA agent writes to its answers file."""

from typing import Literal

from msgspec import Struct


class RequiredChange(Struct, frozen=True, kw_only=True):
    type: Literal["Bug", "Missing Feature", "Regression", "Performance"]
    severity: Literal["Critical", "High", "Medium", "Low"]
    description: str
    criteria: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    expected: str | None = None
    actual: str | None = None


class QaReport(Struct, frozen=True, kw_only=True):
    approved: bool
    changes: tuple[RequiredChange, ...] = ()
