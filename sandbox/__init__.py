"""One stateful GitHub on loopback, for tests, benchmarks and practice. See docs/sandbox.md."""

from sandbox.github import GitHub
from sandbox.state.pull import Pull
from sandbox.state.repo import Repo

__all__ = ["GitHub", "Pull", "Repo"]
