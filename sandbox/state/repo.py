"""A repository: who may do what, its branches, and what it requires of a pull request."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from sandbox.errors import not_found
from sandbox.state.accounts import Token
from sandbox.state.checks import CheckRun, Commit, Suite
from sandbox.state.gitstore import Files, GitStore
from sandbox.state.pull import Pull

if TYPE_CHECKING:
    from sandbox.state.world import World

ROLES = ("none", "read", "triage", "write", "maintain", "admin")
PULL_FILES = {
    "app.py": (
        "def total(prices):\n    return sum(prices)\n\n\n"
        "def mean(prices):\n    return total(prices) / len(prices)\n"
    )
}


@dataclass
class Requirements:
    checks: dict[str, int | None] = field(default_factory=dict)  # name to the App that must report
    approvals: int = 0

    def __bool__(self) -> bool:
        return bool(self.checks or self.approvals)


class Repo:
    default_branch = "main"

    def __init__(self, world: World, name: str, parent: Repo | None = None) -> None:
        self.world = world
        self.name = name
        self.owner, self.short_name = name.split("/")
        self.parent = parent
        self.id = world.next_id()
        self.node_id = f"R_kgDO{self.id}"
        self.created_at = world.clock.ago(days=2)
        self.private = False
        self.free_plan = False
        folder = world.folder / f"{name.lower()}.git"
        self.git: GitStore = GitStore(folder, parent.git if parent else None)
        self.roles = {self.owner.lower(): "admin"}
        self.associations = {self.owner.lower(): "OWNER"}
        self.pulls: dict[int, Pull] = {}
        self.commits: dict[str, Commit] = {}
        self.check_runs: dict[int, CheckRun] = {}
        self.suites: list[Suite] = []
        self.protection: dict[str, Requirements] = {}  # by branch
        self.rulesets: dict[str, Requirements] = {}
        world.repos[name.lower()] = world.nodes[self.node_id] = self

    @property
    def url(self) -> str:
        return f"{self.world.url}/{self.name}"

    @property
    def head(self) -> Commit:
        """The tip of the default branch."""
        return self.commit(self.default_branch)

    def grant(self, user: str, role: str = "write", association: str | None = None) -> None:
        self.world.account(user)
        self.roles[user.lower()] = ROLES[ROLES.index(role)]
        usual = "NONE" if role == "none" else "COLLABORATOR"
        self.associations[user.lower()] = association or usual

    def role(self, user: str) -> str:
        return self.roles.get(user.lower(), "none" if self.private else "read")

    def has_role(self, user: str, least: str) -> bool:
        return ROLES.index(self.role(user)) >= ROLES.index(least)

    def association(self, user: str) -> str:
        return self.associations.get(user.lower(), "NONE")

    def can(self, token: Token, least: str) -> bool:
        """Whether the token's holder has this role. An App has them all where it is installed."""
        if token.app:
            return token.app.installation(self.name) == token.installation
        return self.has_role(token.account.login, least)

    def can_read(self, token: Token) -> bool:
        return not self.private or self.can(token, "read")

    def require(
        self,
        *checks: str,
        approvals: int = 0,
        ruleset: bool = False,
        app: str | None = None,
        branch: str = "main",
    ) -> None:
        """Require checks and approvals, by classic branch protection or by a ruleset."""
        rules = (self.rulesets if ruleset else self.protection).setdefault(branch, Requirements())
        rules.checks |= dict.fromkeys(checks, self.world.app(app).id if app else None)
        rules.approvals = max(rules.approvals, approvals)

    def requirements(self, branch: str) -> Requirements:
        classic = self.protection.get(branch, Requirements())
        rules = self.rulesets.get(branch, Requirements())
        return Requirements(classic.checks | rules.checks, max(classic.approvals, rules.approvals))

    def find_commit(self, revision: str) -> Commit | None:
        """By sha, abbreviated sha, branch or `HEAD`."""
        if revision in self.commits:
            return self.commits[revision]
        name = self.default_branch if revision == "HEAD" else revision.removeprefix("refs/heads/")
        sha = self.git.branch(name) or revision
        if sha not in self.commits:
            entries = self.git.log("-1", sha) if re.fullmatch("[0-9a-f]{4,40}", sha) else []
            if not entries:
                return None
            sha = entries[0].sha
            self.commits.setdefault(sha, Commit(self, entries[0]))
        return self.commits[sha]

    def commit(self, revision: str) -> Commit:
        if commit := self.find_commit(revision):
            return commit
        raise not_found(f"No commit found for SHA: {revision}")

    def push(
        self,
        files: Files,
        *,
        branch: str = "main",
        message: str = "Change some files",
        by: str = "alice",
        at: datetime | None = None,
    ) -> str:
        with self.world.lock:
            sha = self.git.commit(branch, files, message, by, at or self.world.clock.tick())
            self.branch_moved(branch, by)
            return sha

    def branch_moved(self, branch: str, by: str) -> list[Pull]:
        """Bring the open pull requests from this branch up to date, and return them."""
        pulls = self.pulls_from(branch)
        for repo in {self, self.parent or self}:
            repo.git.forget_misses()
        for pull in pulls:
            pull.follow_branch(by)
        return pulls

    def pulls_from(self, branch: str | None = None) -> list[Pull]:
        candidates = [*self.pulls.values(), *(self.parent.pulls.values() if self.parent else ())]
        return [
            pull
            for pull in candidates
            if pull.head_repo is self and pull.state == "OPEN" and branch in (None, pull.branch)
        ]

    def fork(self, owner: str) -> Repo:
        name = f"{owner}/{self.short_name}"
        if name.lower() not in self.world.repos:
            self.world.account(owner)
            Repo(self.world, name, parent=self).git.set_ref("refs/heads/main", self.head.sha)
        return self.world.repos[name.lower()]

    def pull(
        self,
        *,
        author: str = "alice",
        title: str = "Add up the prices",
        body: str = "",
        files: Files | None = None,
        branch: str | None = None,
        number: int | None = None,
        fork: bool = False,
        maintainer_can_modify: bool = True,
        draft: bool = False,
        at: datetime | None = None,
    ) -> Pull:
        """Open a pull request of one commit, two hours ago unless `at` says otherwise."""
        with self.world.lock:
            number = number or max(self.pulls, default=0) + 1
            branch = branch or ("feature" if number == 1 else f"feature-{number}")
            at = at or self.world.clock.ago(hours=2)
            source = self.fork(author) if fork else self
            source.git.set_ref(f"refs/heads/{branch}", self.git.branch(self.default_branch) or "")
            head = source.git.commit(branch, files or PULL_FILES, title, author, at)
            self.git.set_ref(f"refs/pull/{number}/head", head)
            return Pull(
                repo=self,
                head_repo=source,
                number=number,
                author=author,
                title=title,
                body=body,
                branch=branch,
                head=head,
                created_at=at,
                draft=draft,
                maintainer_can_modify=fork and maintainer_can_modify,
            )

    def find_pull(self, number: int) -> Pull:
        if number not in self.pulls:
            raise not_found(f"Could not resolve to a PullRequest with the number of {number}.")
        return self.pulls[number]
