"""A repository, its files, and its branches with their rules."""

from dataclasses import dataclass

from sandbox.graph.execute import Call, Resolvers
from sandbox.messages import Json
from sandbox.search import ordered
from sandbox.state.checks import Commit
from sandbox.state.pull import Pull
from sandbox.state.repo import Repo, Requirements

MAX_BLOB_TEXT = 512_000


@dataclass(frozen=True)
class Ref:
    repo: Repo
    name: str

    @property
    def node_id(self) -> str:
        return f"REF_kwDO{self.repo.id}{self.name.encode().hex()}"


def ref(repo: Repo | None, branch: str) -> Ref | None:
    if not repo or not repo.git.branch(branch):
        return None
    found = Ref(repo, branch)
    repo.world.nodes[found.node_id] = found
    return found


def _update_rule(ref: Ref, call: Call) -> Json | None:
    """What is enforced on the viewer, which for an admin is nothing."""
    return None if ref.repo.has_role(call.user, "admin") else _classic_rule(ref)


def _protection_rule(ref: Ref, call: Call) -> Json | None:
    rule = _classic_rule(ref)
    if rule and call.token.kind != "classic":
        call.token.require("administration")
    return rule if ref.repo.has_role(call.user, "admin") else None


def _classic_rule(ref: Ref) -> Json | None:
    if not (classic := ref.repo.protection.get(ref.name)):
        return None
    return {
        "pattern": ref.name,
        "requiresStatusChecks": bool(classic.checks),
        "requiresStrictStatusChecks": False,
        "requiredStatusCheckContexts": list(classic.checks),
        "requiredApprovingReviewCount": classic.approvals,
        "requiresConversationResolution": False,
    }


def _rules(required: Requirements) -> list[Json]:
    checks = {
        "__typename": "RequiredStatusChecksParameters",
        "strictRequiredStatusChecksPolicy": False,
        "requiredStatusChecks": [
            {"context": name, "integrationId": app} for name, app in required.checks.items()
        ],
    }
    approvals = {
        "__typename": "PullRequestParameters",
        "requiredApprovingReviewCount": required.approvals,
        "requiredReviewThreadResolution": False,
    }
    rules: list[Json] = []
    if required.checks:
        rules.append({"type": "REQUIRED_STATUS_CHECKS", "parameters": checks})
    if required.approvals:
        rules.append({"type": "PULL_REQUEST", "parameters": approvals})
    return rules


def _object(repo: Repo, call: Call) -> Commit | Json | None:
    call.token.require("contents")
    oid, expression = call.arg("oid"), call.arg("expression")
    revision, _, path = (oid or expression).partition(":")
    commit = repo.find_commit(revision)
    if not commit or not path:
        return commit
    content = repo.git.blob(commit.sha, path)
    if content is None:
        return None
    binary = b"\0" in content[:8000]
    return {
        "__typename": "Blob",
        "byteSize": len(content),
        "isBinary": binary,
        "isTruncated": len(content) > MAX_BLOB_TEXT,
        "text": None if binary else content[:MAX_BLOB_TEXT].decode(errors="replace"),
    }


def _pulls(repo: Repo, call: Call) -> list[Pull]:
    head, base = call.arg("headRefName"), call.arg("baseRefName")
    states, labels = call.arg("states"), call.arg("labels")
    order = call.arg("orderBy") or {"field": "CREATED_AT", "direction": "ASC"}
    pulls = [
        pull
        for pull in repo.pulls.values()
        if head in (None, pull.branch)
        and base in (None, pull.base)
        and (not states or pull.state in states)
        and (not labels or set(labels) & set(pull.labels))
    ]
    return ordered(pulls, f"{order['field']}-{order['direction']}".lower())


FIELDS: dict[str, Resolvers] = {
    "Repository": {
        "id": "node_id",
        "databaseId": "id",
        "name": "short_name",
        "nameWithOwner": "name",
        "url": "url",
        "isPrivate": "private",
        "isFork": lambda repo, _: repo.parent is not None,
        "isArchived": lambda *_: False,
        "parent": "parent",
        "owner": lambda repo, call: call.actor(repo.owner),
        "viewerPermission": lambda repo, call: None if call.token.app else repo.role(call.user),
        "defaultBranchRef": lambda repo, _: ref(repo, repo.default_branch),
        "ref": lambda repo, call: ref(repo, call.arg("qualifiedName").removeprefix("refs/heads/")),
        "object": _object,
        "pullRequest": lambda repo, call: repo.find_pull(call.arg("number")),
        "issueOrPullRequest": lambda repo, call: repo.find_pull(call.arg("number")),
        "pullRequests": _pulls,
    },
    "Ref": {
        "id": "node_id",
        "name": "name",
        "prefix": lambda *_: "refs/heads/",
        "repository": "repo",
        "target": lambda ref, _: ref.repo.commit(ref.name),
        "refUpdateRule": _update_rule,
        "branchProtectionRule": _protection_rule,
        "rules": lambda ref, _: _rules(ref.repo.rulesets.get(ref.name, Requirements())),
    },
}
