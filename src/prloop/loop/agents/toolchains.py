"""What must be readable for the programs on PATH to work, without the home around them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

_PROGRAM_FOLDERS = ("bin", "sbin", "shims", "condabin")
# A folder with one of these is an installation (venv, conda, pyenv, asdf, Node, Go, a JDK).
# Any other may be a project, or hold a login beside its programs, as ~/.cargo does.
_INSTALLATION_MARKS = (
    *("pyvenv.cfg", "conda-meta", "versions", "installs", "pkg/tool", "lib/modules"),
    "lib/node_modules",
)
_LIBRARY_FOLDERS = ("lib", "lib64", "libexec", "include")
_LOGINS_IN_INSTALLATIONS = ("pip.conf", ".condarc", "condarc", "etc/npmrc", "etc/gitconfig")
_NEEDED_BY = {"rustup": (".rustup",), "asdf": (".tool-versions",), "mise": (".tool-versions",)}
_SYSTEM_PROGRAMS = ("/usr/bin", "/usr/sbin", "/bin", "/sbin")


def needed(folders: Iterable[Path], programs: Iterable[Path], home: Path) -> set[Path]:
    """For each folder on PATH and each program: itself, its libraries, and where links lead."""
    found: set[Path] = set()
    pending = [*programs]
    for folder in folders:
        if str(folder) not in _SYSTEM_PROGRAMS and not _is_shared(folder.resolve(), home):
            pending.append(folder)
    seen = set()
    while pending:
        path = pending.pop()
        if path in seen or not os.access(path, os.R_OK):
            continue
        seen.add(path)
        found.add(path)
        if path.is_dir():
            found.update(_around(path.resolve(), home))
            pending.extend(_linked_programs(path))
            found.update(_companions(path, home))
        else:
            pending.extend(_homes_of(path.resolve(), home))
    return found


def logins_in(folders: Iterable[Path]) -> list[Path]:
    return [folder / name for folder in folders for name in _LOGINS_IN_INSTALLATIONS]


def _around(folder: Path, home: Path) -> list[Path]:
    root = folder.parent
    if folder.name not in _PROGRAM_FOLDERS or home.is_relative_to(root):
        return []
    is_installation = any(os.access(root / mark, os.F_OK) for mark in _INSTALLATION_MARKS)
    if is_installation and not _is_shared(root, home):
        return [root]
    return [root / name for name in _LIBRARY_FOLDERS]


def _homes_of(program: Path, home: Path) -> list[Path]:
    """The folder of programs or of packages that a real file belongs to, if any."""
    packages = [parent for parent in program.parents if parent.name == "node_modules"]
    if packages:
        return packages[-1:]
    folder = program.parent
    is_own = folder.name in _PROGRAM_FOLDERS and str(folder) not in _SYSTEM_PROGRAMS
    return [folder] if is_own and not _is_shared(folder, home) else []


def _linked_programs(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        if entry.is_symlink() and os.access(entry, os.X_OK) and entry.is_file():
            yield entry


def _companions(folder: Path, home: Path) -> list[Path]:
    present = (names for tool, names in _NEEDED_BY.items() if os.access(folder / tool, os.X_OK))
    return [home / name for names in present for name in names]


def _is_shared(folder: Path, home: Path) -> bool:
    """Whether it holds the files of many programs, logins among them."""
    shared = (home / ".local/share", home / ".config", home / ".cache")
    return any(path.is_relative_to(folder) for path in shared)
