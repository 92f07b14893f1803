"""The labelled comments, split by project into a part to develop on and a part to test on."""

import json
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).parent
DEFAULT_DATA = HERE.parent.parent / "shared/data"
CATEGORIES = ("CORRECTNESS", "STYLE", "DOCS")
SOURCES = ("crcpy", "aacr", "revhelper")


class Row(NamedTuple):
    source: str
    project: str
    text: str
    path: str | None
    actionable: bool | None
    category: str | None  # one of CATEGORIES
    held_out: bool


def records(data: Path, name: str) -> list[dict[str, Any]]:
    file = data / "labelled" / f"{name}.jsonl"
    if not file.is_file():
        raise SystemExit(f"{file} is missing; docs/triage-model.md says what DATA_DIR holds")
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def held_out(source: str) -> set[str]:
    return set(json.loads((HERE / "splits.json").read_bytes())["test"][source])


def comments(data: Path) -> list[Row]:
    ours = json.loads((HERE / "labels.json").read_bytes())["revhelper"]
    rows = []
    for source in SOURCES:
        test = held_out(source)
        for record in records(data, source):
            project = record["group"].partition("#")[0]
            actionable, category = record["mapped"]["actionable"], record["mapped"]["category"]
            if label := ours.get(record["id"]):
                actionable, category = label != "informational", label
            category = category if category in CATEGORIES else None
            text, path = record["text"], record["path"]
            rows.append(Row(source, project, text, path, actionable, category, project in test))
    return rows
