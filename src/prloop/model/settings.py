"""Settings, after the user's file and the repository's policy are merged."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from prloop.model.labels import Route, Severity


class Seconds(float):
    """A duration. A file spells it "30s", "5m", "48h" or "2d"."""


Command = Annotated[tuple[str, ...], Meta(min_length=1)]
Count = Annotated[int, Meta(ge=1)]


class _Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class GateSettings(_Section, frozen=True, kw_only=True):
    severity: Severity = Severity.INFO
    nitpicks: bool = False
    reviewers: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()  # required, beside those that the branch's rules name
    ignore_checks: tuple[str, ...] = ()  # glob patterns
    fresh: Seconds = Seconds(120)  # how long a new head with no checks may still get some


class TriageRule(_Section, frozen=True, kw_only=True):
    author: str | None = None
    path: str | None = None  # a glob pattern
    pattern: str | None = None  # a regular expression, searched in the item's text
    severity: Severity | None = None
    route: Route | None = None

    def __post_init__(self) -> None:
        if not (self.severity or self.route):
            raise ValueError("a rule must set a severity or a route")
        try:
            re.compile(self.pattern or "")
        except re.error as error:
            raise ValueError(f"the pattern is not a regular expression: {error}") from error


class TriageSettings(_Section, frozen=True, kw_only=True):
    ignore: tuple[str, ...] = ()  # authors
    rules: tuple[TriageRule, ...] = ()


class TrustSettings(_Section, frozen=True, kw_only=True):
    logins: tuple[str, ...] = ()
    apps: tuple[str, ...] = ()  # that your own prloop posts as, so that their markers count


class LlmSettings(_Section, frozen=True, kw_only=True):
    url: str | None = None  # the base of an OpenAI-compatible API
    model: str | None = None
    key_variable: str = "PRLOOP_LLM_KEY"
    timeout: Seconds = Seconds(60)


class RoleSettings(_Section, frozen=True, kw_only=True):
    name: str | None = None
    agent: str | None = None
    command: Command | None = None


class QaSettings(RoleSettings, frozen=True, kw_only=True):
    logins: tuple[str, ...] = ()


class Settings(_Section, frozen=True, kw_only=True):
    version: Literal[1] = 1
    gate: GateSettings = GateSettings()
    triage: TriageSettings = TriageSettings()
    trust: TrustSettings = TrustSettings()
    llm: LlmSettings = LlmSettings()
    fixer: RoleSettings = RoleSettings()
    quality: RoleSettings | None = None
    qa: QaSettings | None = None
