"""Settings that only the service reads."""

from prloop.model.section import Section


class ServeSettings(Section, frozen=True, kw_only=True):
    repos: tuple[str, ...] = ()  # globs; nothing else is acted on
    label: str = "prloop"  # a pull request opts in with it; "" takes them all
