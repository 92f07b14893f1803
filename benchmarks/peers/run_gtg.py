"""Starts gtg with its two fixed addresses replaced by the sandbox's."""

import os

from goodtogo.adapters.github import GitHubAdapter
from goodtogo.cli import main

GitHubAdapter.BASE_URL = os.environ["GITHUB_API_URL"]
GitHubAdapter.GRAPHQL_URL = os.environ["GITHUB_GRAPHQL_URL"]
main()
