"""The text of a first config."""

import json

from prloop.onboarding.survey import Agents, Bot, Bots

_OPENING = """\
# prloop's settings. `prloop doctor` checks them.
version = 1

# The coding agent that `prloop fix` and `prloop run` start.
# Presets: {presets}.
# For any other: command = ["my-agent", "--flag"]
[fixer]
{agent}

# What follows is for one repository.
[repo.{repo}.loop]
# setup = ["make", "install"]  # runs in each new clone
# verify = ["make", "test"]    # must pass before a push

# The gate waits until these reviewers have finished the head commit.
# Feedback from any others is listed all the same.
[repo.{repo}.gate]
{reviewers}
"""


def config_text(agents: Agents, bots: Bots) -> str:
    lines = [_remark(bot) for bot in bots.found]
    expected = [bot.name for bot in bots.found if bot.expected]
    lines.append(
        f"reviewers = {json.dumps(expected)}" if expected else '# reviewers = ["coderabbitai"]'
    )
    text = _OPENING.format(
        presets=", ".join(agents.known),
        agent=f'agent = "{agents.chosen}"' if agents.chosen else f'# agent = "{agents.known[0]}"',
        repo=json.dumps(bots.repo or "owner/name"),
        reviewers="\n".join(lines),
    )
    return text if bots.repo else text.replace("\n[repo.", "\n# [repo.")


def _remark(bot: Bot) -> str:
    asked = "\n#   It may have to be asked after a push, which `prloop run` does."
    return f"# {bot.name} {bot.why}.{asked if bot.expected and bot.must_be_asked else ''}"
