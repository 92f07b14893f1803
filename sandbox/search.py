"""The part of GitHub's search syntax that finds pull requests."""

import re
from collections.abc import Callable

from sandbox.errors import Unmodelled
from sandbox.state.accounts import Token
from sandbox.state.pull import Pull
from sandbox.state.world import World

TERM = re.compile(r'(-?)(?:([a-z-]+):)?(?:"([^"]*)"|(\S+))')
MAX_RESULTS = 1000


def _is(pull: Pull, value: str) -> bool:
    facts = {
        "pr": True,
        "issue": False,
        "open": pull.state == "OPEN",
        "closed": pull.state != "OPEN",
        "merged": pull.state == "MERGED",
        "unmerged": pull.state != "MERGED",
        "draft": pull.draft,
    }
    if value not in facts:
        raise Unmodelled(f"the search term is:{value}")
    return facts[value]


def _owned_by(pull: Pull, value: str) -> bool:
    return pull.repo.owner.lower() == value


QUALIFIERS: dict[str, Callable[[Pull, str], bool]] = {
    "": lambda pull, value: value in f"{pull.title}\n{pull.body}".lower(),
    "is": _is,
    "type": _is,
    "state": _is,
    "draft": lambda pull, value: pull.draft == (value == "true"),
    "archived": lambda _, value: value == "false",
    "author": lambda pull, value: pull.author.lower() == value,
    "repo": lambda pull, value: pull.repo.name.lower() == value,
    "org": _owned_by,
    "user": _owned_by,
    "head": lambda pull, value: pull.branch.lower() == value,
    "base": lambda pull, value: pull.base.lower() == value,
    "label": lambda pull, value: any(name.lower() in value.split(",") for name in pull.labels),
    "review-requested": lambda pull, value: value in map(str.lower, pull.requested_reviewers),
}
SCOPES = ("repo", "org", "user")  # several of these mean any of them


def search(world: World, token: Token, query: str) -> list[Pull]:
    repos = [repo for repo in world.repos.values() if repo.can_read(token)]
    pulls = [pull for repo in repos for pull in repo.pulls.values()]
    order, scopes = "created-desc", []
    for negated, key, quoted, bare in TERM.findall(query.lower()):
        value = token.account.login.lower() if bare == "@me" else quoted or bare
        if key == "sort":
            order = value
        elif key not in QUALIFIERS:
            raise Unmodelled(f"the search qualifier {key}:")
        elif key in SCOPES and not negated:
            scopes.append((QUALIFIERS[key], value))
        else:
            pulls = [pull for pull in pulls if QUALIFIERS[key](pull, value) != bool(negated)]
    if scopes:
        pulls = [pull for pull in pulls if any(test(pull, value) for test, value in scopes)]
    return ordered(pulls, order)[:MAX_RESULTS]


def ordered(pulls: list[Pull], order: str) -> list[Pull]:
    """`order` is `created` or `updated`, then `-asc` or `-desc`."""
    by_update = order.startswith("updated")
    return sorted(
        pulls,
        key=lambda pull: (pull.updated_at if by_update else pull.created_at, pull.id),
        reverse=not order.endswith("asc"),
    )
