"""The REST API. Importing a module of routes registers them."""

from sandbox.rest import account_routes, check_routes, pull_routes, repo_routes  # noqa: F401
from sandbox.rest.router import answer

__all__ = ["answer"]
