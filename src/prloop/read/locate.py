"""Works out which pull request is meant, as `gh` would, and connects to its host."""

import functools
import os
import re
from contextlib import suppress

from prloop.github import find, hosts
from prloop.github.client import GitHub
from prloop.model.errors import BadInput, NotFound, PrloopError
from prloop.model.pull import PullRef, same_account
from prloop.read.reference import Reference, Repo, canonical_host, parse_pull, parse_repo

_REMOTE_ORDER = ("upstream", "github", "origin")


def connect(host: str | None = None) -> GitHub:
    host = host or hosts.default_host()
    return GitHub(hosts.host_named(host), functools.cache(lambda: hosts.token_for(host)))


def locate(pull: str | int | None = None, repo: str | None = None) -> tuple[GitHub, PullRef]:
    reference = Reference() if pull is None else parse_pull(str(pull))
    home = reference.repo or repository(repo)
    github = connect(home.host)
    number = reference.number or _number_of_branch(github, home.name, reference)
    return github, PullRef(github.host.name, home.name, number)


def repository(named: str | None = None) -> Repo:
    if named := named or os.environ.get("GH_REPO"):
        return parse_repo(named)
    remotes = _remotes()
    chosen = [name for name in remotes if _config(f"remote.{name}.gh-resolved") == "base"]
    ordered = [remotes[name] for name in (*_REMOTE_ORDER, *remotes) if name in remotes]
    # A mirror on some other host may well be called "upstream".
    ordered.sort(key=lambda repo: repo.host != hosts.default_host())
    if found := [*(remotes[name] for name in chosen), *ordered]:
        return found[0]
    raise BadInput(
        "No git remote here names a repository. Give the pull request's URL, or add -R OWNER/REPO."
    )


def _number_of_branch(github: GitHub, repo: str, reference: Reference) -> int:
    branch, owner = reference.branch, reference.branch_owner
    if branch is None:
        if not (local := _git("symbolic-ref", "--quiet", "--short", "HEAD")):
            raise BadInput("No branch is checked out here. Give the pull request's number or URL.")
        upstream = _config(f"branch.{local}.merge")
        if upstream.startswith("refs/pull/"):  # as `gh pr checkout` leaves a fork's branch
            return int(upstream.split("/")[2])
        renamed = upstream and _config("push.default") in ("upstream", "tracking")
        branch = upstream.removeprefix("refs/heads/") if renamed else local
        owner = _owner_pushed_to(local)
    found = find.pulls_of_branch(github, repo, branch)
    # Many forks have a branch of one name, and a stranger's is never the one meant.
    wanted = owner or repo.partition("/")[0]
    own = [number for number, head_owner in found if same_account(head_owner, wanted)]
    if own or (len(found) == 1 and not owner):
        return own[0] if own else found[0][0]
    raise NotFound(
        f"{repo} has no pull request from {wanted}:{branch}. Open one, or give its number."
    )


def _owner_pushed_to(branch: str) -> str | None:
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    remote = next(filter(None, map(_config, keys)), "origin")
    with suppress(BadInput):
        return (_remotes().get(remote) or parse_repo(remote)).name.partition("/")[0]
    return None


def _remotes() -> dict[str, Repo]:
    found: dict[str, Repo] = {}
    for line in _git("remote", "--verbose").splitlines():
        name, _, address = line.partition("\t")
        with suppress(BadInput):
            repo = parse_repo(address.rpartition(" (")[0])
            if repo.host and name not in found:
                over_ssh = not address.startswith("http") and repo.host != hosts.default_host()
                found[name] = Repo(repo.name, _ssh_host(repo.host)) if over_ssh else repo
    return found


def _ssh_host(alias: str) -> str:
    """People with two accounts give GitHub a second name in their SSH config."""
    import subprocess

    with suppress(OSError, subprocess.SubprocessError):
        shown = subprocess.run(
            ["ssh", "-G", "--", alias], capture_output=True, text=True, timeout=10
        )
        if match := re.search(r"(?m)^hostname (\S+)$", shown.stdout):
            return canonical_host(match[1])
    return alias


def _config(key: str) -> str:
    return _git("config", "--get", key)


def _git(*arguments: str) -> str:
    from prloop.git import git

    try:
        return git(*arguments)
    except PrloopError:
        return ""
