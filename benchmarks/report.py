"""Markdown tables that say where they were measured."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared/data"


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}; "
        f"load average {os.getloadavg()[0]:.1f}"
    )


def table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]], note: str = ""
) -> None:
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    print(f"### {title}\n")
    for row in cells:
        print("| " + " | ".join(map(str.ljust, row, widths)) + " |")
    print(f"\n{note} {machine()}.\n".replace("\n ", "\n"), flush=True)
