"""The service's own variables. They are taken out of the environment, so no child inherits them."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from prloop.model.errors import BadInput


@dataclass(frozen=True)
class Environment:
    webhook_secret: str = field(repr=False)
    database_url: str = field(repr=False)  # empty for SQLite in prloop's home
    app_id: str  # empty for a plain token
    app_key: str = field(repr=False)


def take_environment() -> Environment:
    secret, app_id = _take("PRLOOP_WEBHOOK_SECRET"), _take("PRLOOP_APP_ID")
    key, key_file = _take("PRLOOP_APP_PRIVATE_KEY"), _take("PRLOOP_APP_PRIVATE_KEY_FILE")
    if not secret:
        raise BadInput(
            "PRLOOP_WEBHOOK_SECRET is not set. Set it to the webhook's secret, "
            "such as the output of `openssl rand -hex 32`."
        )
    if key and key_file:
        raise BadInput("Set PRLOOP_APP_PRIVATE_KEY or PRLOOP_APP_PRIVATE_KEY_FILE, not both.")
    if bool(app_id) != bool(key or key_file):
        raise BadInput(
            "A GitHub App needs both PRLOOP_APP_ID and its key, in PRLOOP_APP_PRIVATE_KEY or "
            "PRLOOP_APP_PRIVATE_KEY_FILE. Set the one that is missing."
        )
    return Environment(secret, _take("PRLOOP_DATABASE_URL"), app_id, key or _read_key(key_file))


def _take(name: str) -> str:
    """A value that was made from a file tends to end in a line break."""
    return os.environ.pop(name, "").strip()


def _read_key(path: str) -> str:
    if "PRIVATE KEY" in path:
        raise BadInput(
            "PRLOOP_APP_PRIVATE_KEY_FILE holds a key, not a path. Use PRLOOP_APP_PRIVATE_KEY."
        )
    try:
        return Path(path).expanduser().read_text("utf-8-sig", "replace") if path else ""
    except OSError as error:
        raise BadInput(
            f"Cannot read the App's key {path}: {error.strerror}. "
            "Check PRLOOP_APP_PRIVATE_KEY_FILE."
        ) from error
