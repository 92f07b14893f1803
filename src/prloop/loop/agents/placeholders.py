"""What `{name}` stands for in a command. It is always a path, so feedback is never an argument."""

import re
from pathlib import Path

from prloop.loop.agents.site import Site

_PLACES = ("clone", "exchange", "brief", "items", "answers")
# `${brief}` belongs to a shell, and an unknown `{print}` to awk: both stay as they are.
_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)}")


def fill(word: str, site: Site) -> str:
    return _PLACEHOLDER.sub(lambda found: str(_path(found[1], site) or found[0]), from_home(word))


def from_home(word: str) -> str:
    return f"{Path.home()}{word[1:]}" if word.startswith("~/") else word


def _path(name: str, site: Site) -> Path | None:
    if name == "mini_task":
        return _write_mini_task(site)
    if name == "opencode_dir":
        return _opencode_dir(site)
    return getattr(site, name).absolute() if name in _PLACES else None


def _write_mini_task(site: Site) -> Path:
    """mini-swe-agent takes its task as an argument or from a YAML file, never from its input."""
    # Python's escapes are all valid between YAML's double quotes.
    escaped = site.brief.read_text(encoding="utf-8").encode("unicode_escape").replace(b'"', b'\\"')
    path = site.exchange.absolute() / "mini-task.yaml"
    path.unlink(missing_ok=True)  # an earlier agent may have left a link to one of the user's files
    path.write_bytes(b'run:\n  task: "%s"\n' % escaped)
    return path


def _opencode_dir(site: Site) -> Path:
    """opencode loads the plugins of the folder that it starts in, whatever its flags say."""
    names = (".opencode", "opencode.json", "opencode.jsonc")
    is_configured = any((site.clone / name).exists() for name in names)
    return (site.exchange if is_configured else site.clone).absolute()
