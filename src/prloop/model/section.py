"""What the sections of the settings are made of."""

from typing import Annotated

from msgspec import Meta, Struct


class Seconds(float):
    """A duration. A file spells it "30s", "5m", "48h" or "2d"."""


Command = Annotated[tuple[str, ...], Meta(min_length=1)]
Count = Annotated[int, Meta(ge=1)]


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass
