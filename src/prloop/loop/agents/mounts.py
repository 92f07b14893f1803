"""Turns wishes about paths into bubblewrap's mount arguments."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

Access = Literal["read", "write", "hide"]


class Mounts:
    """Starts from nothing. The deepest wish wins, and for the same path, the last."""

    def __init__(self) -> None:
        self._access: dict[Path, Access] = {}
        self._links: dict[Path, Path] = {}

    def add(self, access: Access, paths: Iterable[Path]) -> None:
        for path in paths:
            if os.access(path, os.F_OK):
                self._access[self._real(path.absolute())] = access

    def arguments(self) -> list[str]:
        words: list[str | Path] = []
        for path, access in sorted(self._access.items()):
            if access == self._above(path):
                continue
            if access != "hide":
                words += ["--bind" if access == "write" else "--ro-bind", path, path]
            elif path.is_dir():
                words += ["--tmpfs", path]
            else:
                words += ["--dev-bind", os.devnull, path]
        for link, target in self._links.items():
            if self._above(link) == "hide":
                words += ["--symlink", target, link]
        return list(map(str, words))

    def _above(self, path: Path) -> Access:
        return next((self._access[up] for up in path.parents if up in self._access), "hide")

    def _real(self, path: Path) -> Path:
        """Notes each link on the way, so that the path can be spelled the same inside."""
        real = Path("/")
        for part in path.parts[1:]:
            real = real.parent if part == ".." else real / part
            if real.is_symlink():
                self._links[real] = real.readlink()
                real = self._real(real.parent / real.readlink())
        return real
