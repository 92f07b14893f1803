"""A request as the log keeps it, and the response to it."""

import json
import time
from base64 import b64decode
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from sandbox.errors import Refusal
from sandbox.writes import Write

Json = dict[str, Any]


@dataclass(eq=False, repr=False)
class Request:
    method: str
    target: str  # as it was sent
    headers: dict[str, str]  # by lower-case name
    body: bytes
    origin: str
    kind: str = "rest"  # rest, graphql, git or download
    started: float = field(default_factory=time.monotonic)
    received_at: float = field(default_factory=time.time)
    ended: float | None = None
    status: int | None = None
    user: str | None = None
    operation: str | None = None
    root_fields: tuple[str, ...] = ()
    cost: int = 0
    writes: list[Write] = field(default_factory=list)

    def __post_init__(self) -> None:
        parts = urlsplit(self.target)
        self.prefix = "/api/v3" if parts.path.startswith("/api/v3/") else ""
        self.path = parts.path.removeprefix(self.prefix)
        self.params = dict(parse_qsl(parts.query))

    def __repr__(self) -> str:
        return f"<{self.method} {self.operation or self.path} {self.status}>"

    @cached_property
    def json(self) -> Any:
        try:
            return json.loads(self.body or b"{}")
        except ValueError:
            raise Refusal("BAD_REQUEST", "Problems parsing JSON") from None

    @property
    def variables(self) -> Json:
        return self.json.get("variables") or {}

    @property
    def token(self) -> str | None:
        scheme, _, secret = self.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "basic":
            user, _, password = b64decode(secret).decode().partition(":")
            return password or user
        return secret or None


@dataclass
class Response:
    status: int
    body: bytes | Path = b""  # a file is streamed
    headers: dict[str, str] = field(default_factory=dict)
    cut: bool = False  # promise the whole body, send half, and close


def json_response(value: object, status: int = 200, **headers: str) -> Response:
    body = json.dumps(value, separators=(",", ":")).encode()
    return Response(status, body, {"Content-Type": "application/json; charset=utf-8", **headers})


def error_response(status: int, message: str) -> Response:
    help_url = "https://docs.github.com/rest"
    return json_response(
        {"message": message, "documentation_url": help_url, "status": str(status)}, status
    )


def refusal_response(refusal: Refusal) -> Response:
    if refusal.status == 422:
        errors = [{"code": "custom", "message": str(refusal)}]
        return json_response({"message": "Validation Failed", "errors": errors}, 422)
    response = error_response(refusal.status, str(refusal))
    if refusal.needs:
        response.headers["X-Accepted-GitHub-Permissions"] = refusal.needs
    return response


def primary_limit_response(kind: str) -> Response:
    message = "API rate limit exceeded for user."
    if kind == "graphql":
        return json_response({"errors": [{"type": "RATE_LIMITED", "message": message}]})
    return error_response(403, message)
