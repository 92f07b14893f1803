"""The other origin, where job logs are fetched by signed links."""

import secrets
from datetime import datetime, timedelta

from sandbox.messages import Request, Response
from sandbox.state.checks import Log
from sandbox.state.clock import Clock


class Downloads:
    def __init__(self, url: str, clock: Clock) -> None:
        self.url = url
        self.leaked_tokens: list[str] = []  # each Authorization header that a client sent here
        self._clock = clock
        self._links: dict[str, tuple[Log, datetime]] = {}

    def link(self, log: Log) -> str:
        signature = secrets.token_hex(16)
        self._links[signature] = (log, self._clock.now() + timedelta(minutes=1))
        return f"{self.url}/job-logs.txt?sig={signature}"

    def answer(self, request: Request) -> Response:
        if "authorization" in request.headers:
            self.leaked_tokens.append(request.headers["authorization"])
            return Response(401, b"A signed link takes no Authorization header.")
        link = self._links.get(request.params.get("sig", ""))
        if not link or link[1] <= self._clock.now():
            return Response(403, b"The signature is wrong or has expired.")
        log = link[0]
        body = log.encode() if isinstance(log, str) else log
        return Response(200, body, {"Content-Type": "text/plain"})
