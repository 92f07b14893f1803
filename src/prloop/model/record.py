"""The loop's memory: its rounds, and why it stopped."""

from datetime import datetime

from msgspec import Struct


class Stop(Struct, frozen=True, kw_only=True, omit_defaults=True):
    head: str
    cause: str
    detail: str
    at: datetime


class LoopRecord(Struct, frozen=True, kw_only=True, omit_defaults=True):
    started_at: datetime
    stop: Stop | None = None
