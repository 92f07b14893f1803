"""Installs the bundled skill where agents look for skills."""

import os
from collections.abc import Iterable
from pathlib import Path

from prloop.onboarding.files import save

BUNDLED = Path(__file__).with_name("SKILL.md")


def folders_of(agents: Iterable[str]) -> list[Path]:
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser() / "skills"
    shared = Path.home() / ".agents/skills"
    known = {"claude": claude, "codex": shared, "gemini": shared, "opencode": shared}
    return list(dict.fromkeys(known[agent] for agent in agents if agent in known))


def install(folder: Path) -> str:
    return save(folder / "prloop/SKILL.md", BUNDLED.read_text(encoding="utf-8"))
