"""Commands whose libraries are installed only on request."""

from collections.abc import Iterator
from contextlib import contextmanager

from prloop.model.errors import PrloopError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wraps the imports that need it."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "prloop").partition(".")[0] == "prloop":
            raise
        raise PrloopError(
            f"This needs the {extra} extra, as {error.name} is not installed. "
            f'In a clone of prloop, run: pip install ".[{extra}]"'
        ) from error
