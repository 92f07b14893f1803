"""The commands. Each is the `command` of the module of its name, listed in `group.COMMANDS`."""

from prloop.cli.group import main

__all__ = ["main"]
