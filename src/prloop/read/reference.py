"""Parses what a user types for a pull request or a repository."""

import re
from urllib.parse import urlsplit

from msgspec import Struct

from prloop.model.errors import BadInput

MAX_CHARACTERS = 2000

_NAME = r"(?!\.+(?:[/#]|$))[A-Za-z0-9_.-]{1,100}"
_HOST = r"[A-Za-z0-9.-]{1,253}(?::[0-9]{1,5})?"
_NUMBER = r"[1-9][0-9]{0,8}"
_FORMS = "Give a number, a URL, OWNER/REPO#N or a branch."


class Repo(Struct, frozen=True):
    name: str  # owner/name
    host: str | None = None


class Reference(Struct, frozen=True):
    """Whatever is None comes from -R, the environment or the checkout."""

    repo: Repo | None = None
    number: int | None = None
    branch: str | None = None
    branch_owner: str | None = None


def parse_pull(typed: str) -> Reference:
    text = typed.strip()
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"That is too long to name a pull request. {_FORMS}")
    if re.fullmatch(f"#?{_NUMBER}", text):
        return Reference(number=int(text.lstrip("#")))
    if match := re.fullmatch(f"({_NAME}/{_NAME})#({_NUMBER})", text):
        return Reference(Repo(match[1]), int(match[2]))
    address = rf"<?(?:https?://)?({_HOST})/({_NAME}/{_NAME})/pulls?/({_NUMBER})(?:[/?#.]\S*)?>?"
    if match := re.fullmatch(address, text, re.IGNORECASE):
        return Reference(Repo(match[2], canonical_host(match[1])), int(match[3]))
    if "://" in text or text.lower().startswith(("github.com/", "www.github.com/")):
        raise BadInput(f"{text} is not a pull request's URL, which ends like /OWNER/REPO/pull/42.")
    owner, _, branch = text.rpartition(":")
    if re.fullmatch(r"#?[0-9]*|.*[\s~^?*\[\\\x00-\x1f].*|-.*", branch, re.DOTALL):
        raise BadInput(f"{typed!r} does not name a pull request. {_FORMS}")
    return Reference(branch=branch, branch_owner=owner or None)


def parse_repo(typed: str) -> Repo:
    """OWNER/REPO, HOST/OWNER/REPO, or a URL as a browser or a git remote has it."""
    text = typed.strip()[:MAX_CHARACTERS]
    if "://" in text:
        try:
            url = urlsplit(text)
        except ValueError:
            url = urlsplit("")
        host = url.netloc.rpartition("@")[2] if url.scheme.startswith("http") else url.hostname
        text = f"{host}{url.path}"
    else:
        text = re.sub(r"^(?:[\w.-]+@)?([\w.-]+):(?![0-9]+/[^/]+/)/?", r"\1/", text)  # not a port
    text = text.rstrip("/").removesuffix(".git")
    if not (match := re.fullmatch(f"(?:({_HOST})/)?({_NAME}/{_NAME})", text)):
        raise BadInput(f"{text!r} does not name a repository. Write it as OWNER/REPO.")
    return Repo(match[2], match[1] and canonical_host(match[1]))


def canonical_host(host: str) -> str:
    host = host.lower()
    return "github.com" if host in ("www.github.com", "ssh.github.com") else host
