"""The GraphQL API, on GitHub's published schema."""

from sandbox.graph.endpoint import answer, describe
from sandbox.graph.schema import load_schema

__all__ = ["answer", "describe", "load_schema"]
