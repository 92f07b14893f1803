"""Generated comments, in the shapes that people and review bots write."""

import random

RABBIT = "coderabbitai[bot]"

_NOUNS = "cart price order tax invoice refund coupon ledger session cursor batch quota".split()  # noqa: SIM905
_REMARKS = (
    "`{a}_{n}` can be None here, so this raises when the {b} is empty. Please check it first.",
    "Please rename `{a}_{n}`: it holds a {b}, not a {a}.",
    "nit: the docstring of `load_{a}_{n}` still speaks of the {b}.",
    "This reads the {a} once for each {b}. Could `fetch_{n}` move out of the loop?",
    "Add a test in which `{a}_{n}` gets a negative {b}.",
    "Why does `sync_{a}_{n}` swallow the error from the {b}?",
)


def remark(number: int) -> str:
    pick = random.Random(number)
    first, second = pick.sample(_NOUNS, 2)
    return pick.choice(_REMARKS).format(a=first, b=second, n=number)


def _fold(summary: str, content: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{content}\n\n</details>\n"


def _diff(number: int, lines: int) -> str:
    changed = (f"{'-+'[line % 2]}    total_{number} += prices[{line}]" for line in range(lines))
    return "```diff\n" + "\n".join(changed) + "\n```"


def rabbit_thread(number: int) -> str:
    return "\n\n".join(
        [
            "_⚠️ Potential issue_ | _🟠 Major_",
            _fold("🧩 Analysis chain", "\n\n".join(_diff(number, 12) for _ in range(4))),
            f"**Guard `total_{number}` against an empty list.**",
            remark(number),
            _fold("🔧 Proposed fix", _diff(number, 10)),
            _fold("🤖 Prompt for AI Agents", f"```\n{remark(number) * 4}\n```"),
            "<!-- This is an auto-generated comment by CodeRabbit -->",
        ]
    )


def rabbit_review(
    number: int, findings: int, section: str = "🧹 Nitpick comments", badge: str = ""
) -> str:
    entries = "\n\n---\n\n".join(
        f"`{line}-{line + 1}`: {badge}**Check `step_{number}_{line}` before it is used.**\n\n"
        f"{remark(number * 100 + line)}\n\n{_fold('♻️ Suggested change', _diff(line, 10))}"
        for line in range(1, findings + 1)
    )
    in_file = _fold(f"app.py ({findings})", f"<blockquote>\n\n{entries}\n\n</blockquote>")
    return "\n\n".join(
        [
            "**Actionable comments posted: 0**",
            _fold(f"{section} ({findings})", f"<blockquote>\n\n{in_file}\n</blockquote>"),
            _fold("📜 Review details", "\n".join(f"* `src/file_{n}.py`" for n in range(200))),
            "<!-- This is an auto-generated comment by CodeRabbit for review status -->",
        ]
    )
