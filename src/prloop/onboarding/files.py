"""Writes the user's own files, and never loses what they held."""

import os
import shutil
from itertools import count
from pathlib import Path

from prloop.model.errors import PrloopError


def save(path: Path, text: str) -> str:
    """Returns a sentence on what was done. A link is written through, as dotfiles often are."""
    content, backup = text.encode(), None
    try:
        if path.exists():
            if path.read_bytes() == content:
                return f"{path} is up to date."
            names = (f"{path.name}.bak{number or ''}" for number in count())
            backup = next(each for each in map(path.with_name, names) if not os.path.lexists(each))
            shutil.copy2(path, backup)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        kept = f" The old text is in {backup}." if backup and backup.exists() else ""
        raise PrloopError(
            f"Cannot write {path}: {error.strerror}. Check the path and its permissions.{kept}"
        ) from error
    return f"Wrote {path}" + (f"; the old one is {backup.name}." if backup else ".")
