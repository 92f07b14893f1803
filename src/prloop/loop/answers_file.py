"""Reads the file in which an agent answers. Nothing in it is believed yet."""

import json
import posixpath
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from prloop.model.qa import QaReport

MAX_BYTES = 2_000_000

T = TypeVar("T")


class BrokenAnswers(Exception):
    """Completes the sentence "The agent ..."."""


class Said(msgspec.Struct, frozen=True):
    id: str
    outcome: Literal["fixed", "declined", "question"]
    files: tuple[str, ...] | None = None
    note: str | None = None


def read_fixes(path: Path, clone: Path) -> dict[str, Said]:
    """By id, with each file named as git names it."""

    def relative(file: str) -> str:
        return posixpath.normpath(file.replace("\\", "/")).removeprefix(f"{clone}/")

    return {
        said.id: msgspec.structs.replace(said, files=tuple(map(relative, said.files or ())))
        for said in _convert(_load(path), list[Said])
    }


def read_verdict(path: Path) -> QaReport:
    document = _load(path)
    for change in _convert(document, dict[str, Any]).get("changes") or ():
        for key in ("type", "severity") if isinstance(change, dict) else ():
            change[key] = str(change.get(key)).replace("_", " ").replace("-", " ").title()
    report = _convert({key: v for key, v in document.items() if v is not None}, QaReport)
    if report.approved == bool(report.changes):
        raise BrokenAnswers("neither approved cleanly nor asked for a change")
    if not all(change.description.strip() for change in report.changes):
        raise BrokenAnswers("asked for a change with no description")
    return report


def _load(path: Path) -> Any:
    # A link could make us read, and then post, a file that the agent itself may not read.
    if path.is_symlink() or not path.is_file():
        raise BrokenAnswers("wrote no answers file")
    if path.stat().st_size > MAX_BYTES:
        raise BrokenAnswers(f"wrote an answers file of over {MAX_BYTES:,} bytes")
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise BrokenAnswers(f"wrote answers that are not JSON: {error}") from error


def _convert(document: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(document, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise BrokenAnswers(f"wrote answers of the wrong shape: {error}") from error
