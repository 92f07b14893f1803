"""A scripted agent. Like a real one, it does not always get through its whole list."""

import json
import os
from pathlib import Path

from sandbox.practice.project import MENDS, PATH

MOST_IN_A_ROUND = 2


def main() -> None:
    source = Path(PATH)
    items = json.loads(Path(os.environ["PRLOOP_ITEMS"]).read_bytes())
    answers: list[list[dict[str, object]]] = []
    for mend in MENDS:
        asking = [item for item in items if mend.complaint in item["title"] + item["body"]]
        if asking and mend.wrong in source.read_text() and len(answers) < MOST_IN_A_ROUND:
            print(f"editing {PATH}: {mend.note}")
            source.write_text(source.read_text().replace(mend.wrong, mend.right))
            answers.append([_fixed(item["id"], mend.note) for item in asking])
    Path(os.environ["PRLOOP_ANSWERS"]).write_text(json.dumps([a for some in answers for a in some]))


def _fixed(item_id: str, note: str) -> dict[str, object]:
    return {"id": item_id, "outcome": "fixed", "files": [PATH], "note": note}


if __name__ == "__main__":
    main()
