"""Failures that a user can act on. Each message is one line: the cause, then the next step."""


class PrloopError(Exception):
    """A command could not do its job."""

    exit_code = 4


class BadInput(PrloopError):
    """An argument or a file that the user gave is wrong."""

    exit_code = 2


class NotAuthenticated(PrloopError):
    """There is no token for the host, or GitHub rejected it."""


class NotFound(PrloopError):
    """The pull request does not exist, or the token may not see it."""


class Refused(PrloopError):
    """prloop will not make a write, because it would do harm or go unseen."""
