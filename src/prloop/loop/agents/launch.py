"""From settings to a running command: its arguments, its environment and its wrapper."""

import os
import re
import shutil
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from prloop.loop.agents.catalog import preset_for
from prloop.loop.agents.environment import allowed, search_path, secrets_in
from prloop.loop.agents.process import supervise
from prloop.loop.agents.site import Exit, Site
from prloop.loop.agents.transcript import Transcript
from prloop.model.errors import BadInput
from prloop.model.settings import AgentSettings, Preset, Settings

Echo = Callable[[str], None]


def run_agent(
    agent: AgentSettings, settings: Settings, site: Site, stop: threading.Event, echo: Echo
) -> Exit:
    return _run(preset_for(agent, settings), site.brief, agent.timeout, settings, site, stop, echo)


def run_command(
    command: Sequence[str], settings: Settings, site: Site, stop: threading.Event, echo: Echo
) -> Exit:
    """Runs set-up or verify, which get no agent's keys and no input."""
    preset = Preset(command=tuple(command))
    return _run(preset, Path(os.devnull), settings.loop.command_timeout, settings, site, stop, echo)


def check(agent: AgentSettings, settings: Settings) -> None:
    """Raises BadInput for what would keep the agent from starting."""
    preset = preset_for(agent, settings)
    path = search_path({**os.environ, **(preset.set_env or {})})
    wrapper = settings.loop.wrapper
    if isinstance(wrapper, tuple):
        # The agent is not looked for: it may exist only inside the wrapper, as in a container.
        _require(wrapper[0], path, "The wrapper", "correct loop.wrapper")
        return
    assert preset.command
    _require(preset.command[0], path, "The agent's program", "set another agent in your config")
    if wrapper:
        raise BadInput("The bubblewrap wrapper is not available. Remove loop.wrapper.")


def _require(program: str, path: str, what: str, otherwise: str) -> None:
    program = _from_home(program)
    if shutil.which(program, path=path):
        return
    if re.match(r"[^/]*\s", program) or (" " in program and not Path(program).exists()):
        raise BadInput(
            f"{what} {program!r} was not found. No shell reads a command, so give each word "
            'apart: ["my-agent", "--flag"].'
        )
    if "/" not in program:
        raise BadInput(f"{what} {program!r} is not on PATH. Install it, or {otherwise}.")
    if not program.startswith("/"):
        return  # it is in the clone, which does not exist yet
    if Path(program).is_file():
        raise BadInput(f"{what} {program} is not executable. Run chmod +x on it.")
    raise BadInput(f"{what} {program} was not found. Check the path.")


def _run(
    preset: Preset,
    stdin: Path,
    seconds: float,
    settings: Settings,
    site: Site,
    stop: threading.Event,
    echo: Echo,
) -> Exit:
    places = _places(site)
    patterns = (*settings.loop.env, *(preset.env or ()))
    env = {
        **allowed(os.environ, patterns, own_secrets=[settings.llm.key_variable]),
        **{name: _fill(value, places) for name, value in (preset.set_env or {}).items()},
        **{f"PRLOOP_{name.upper()}": places[name] for name in ("brief", "items", "answers")},
        "PWD": places["clone"],
    }
    command = [_fill(word, places) for word in preset.command or ()]
    if isinstance(settings.loop.wrapper, tuple):
        command = [*(_fill(word, places) for word in settings.loop.wrapper), *command]
    site.log.parent.mkdir(parents=True, exist_ok=True)
    with site.log.open("a", encoding="utf-8") as log:
        return supervise(
            command,
            env=env,
            stdin=stdin,
            seconds=seconds,
            site=site,
            stop=stop,
            transcript=Transcript(log, echo, secrets_in(env)),
        )


def _places(site: Site) -> dict[str, str]:
    """Paths are all that a placeholder can stand for, so feedback never reaches an argument."""
    names = ("clone", "exchange", "brief", "items", "answers")
    return {name: str(getattr(site, name).absolute()) for name in names}


def _fill(word: str, places: Mapping[str, str]) -> str:
    """`${brief}` belongs to a shell, and `{print}` to awk: both stay as they are."""
    return re.sub(
        r"(?<!\$)\{(\w+)}", lambda found: places.get(found[1], found[0]), _from_home(word)
    )


def _from_home(word: str) -> str:
    return f"{Path.home()}{word[1:]}" if word.startswith("~/") else word
