"""What a round leaves on this machine: its log, its diff, and a change not yet published."""

from pathlib import Path
from typing import Literal

import msgspec

from prloop.model.errors import PrloopError
from prloop.model.pull import PullRef
from prloop.model.record import Claim, Round
from prloop.read.home import make_private, pull_dir, replacing


class Unpublished(msgspec.Struct, frozen=True):
    """A round of `fix --no-push`, of which the pull request knows nothing."""

    version: Literal[1]
    round: Round
    drafts: tuple[Claim, ...]


def round_dir(ref: PullRef, of: Round) -> Path:
    name = f"{of.started_at:%Y%m%dT%H%M%S.%f}-{of.role}-{of.number}"
    return pull_dir(ref) / "rounds" / name


def log_file(ref: PullRef, of: Round) -> Path:
    return make_private(round_dir(ref, of)) / "agent.log"


def diff_file(ref: PullRef, of: Round) -> Path:
    return round_dir(ref, of) / "change.diff"


def keep_diff(ref: PullRef, of: Round, patch: bytes) -> None:
    if patch:
        with replacing(diff_file(ref, of)) as file:
            file.write(patch)


def keep_unpublished(ref: PullRef, unpublished: Unpublished) -> None:
    with replacing(_unpublished_file(ref)) as file:
        file.write(msgspec.json.encode(unpublished))


def unpublished(ref: PullRef) -> Unpublished | None:
    path = _unpublished_file(ref)
    try:
        return msgspec.json.decode(path.read_bytes(), type=Unpublished) if path.exists() else None
    except msgspec.DecodeError as error:
        raise PrloopError(f"Cannot read {path}: {error}. Mend or remove it.") from error


def forget_unpublished(ref: PullRef) -> None:
    _unpublished_file(ref).unlink(missing_ok=True)


def _unpublished_file(ref: PullRef) -> Path:
    return pull_dir(ref) / "unpublished.json"
