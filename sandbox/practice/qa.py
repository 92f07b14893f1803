"""A scripted QA agent, which really runs the code that it judges."""

import json
import os
import runpy
from pathlib import Path

from sandbox.practice.project import PATH


def main() -> None:
    discounted = runpy.run_path(PATH)["discounted"]
    holds = {
        "A discount of over 100% gives a price of 0": discounted(1000, 150) == 0,
        "A negative discount leaves the price as it is": discounted(1000, -20) == 1000,
    }
    for criterion, met in holds.items():
        print(f"{'ok  ' if met else 'FAIL'} {criterion}")
    unmet = [criterion for criterion, met in holds.items() if not met]
    change = {
        "type": "Bug",
        "severity": "High",
        "description": "Discounts out of range give absurd prices.",
        "criteria": unmet,
    }
    verdict = {"approved": not unmet, "changes": [change] if unmet else []}
    Path(os.environ["PRLOOP_ANSWERS"]).write_text(json.dumps(verdict))


if __name__ == "__main__":
    main()
