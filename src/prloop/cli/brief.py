"""`prloop brief`: exactly what a coding agent is given."""

import re

import click
from msgspec.structs import replace

from prloop.cli.filters import Filters, filter_options
from prloop.cli.options import PR_HELP, Target, llm_option, pr_argument
from prloop.cli.output import exit_if_partial, warn
from prloop.gate import is_work
from prloop.model.settings import Settings
from prloop.phrases import counted
from prloop.reports.brief import DEFAULT_TOKENS, compose

_STEPS = re.compile(r"(?m)^(?:\d\. .*\n(?:\n? {3}.*\n)*)+")
_ATTENDED_STEPS = """\
1. Check each item below against the code. Reviewers can be wrong, or out of date.
2. Fix what is right. Change nothing that no item asks for. Do not delete, skip or weaken a test,
   or edit CI, to make a check pass.
3. Commit and push, then answer with `prloop resolve`, `reply` or `decline`, always with
   `--as-agent`. A question of yours goes to the user.
"""


@click.command("brief", epilog=PR_HELP)
@click.option(
    "--max-tokens",
    type=int,
    default=DEFAULT_TOKENS,
    show_default=True,
    metavar="N",
    help="The budget, at three bytes a token.",
)
@click.option(
    "--as-agent", is_flag=True, help="For an agent that pushes and answers by itself, as a skill's."
)
@filter_options
@llm_option
@pr_argument
def command(target: Target, filters: Filters, max_tokens: int, as_agent: bool, llm: bool) -> None:
    """Print exactly what a coding agent is given: its job, then the work, worst first.

    Outsiders' text and hidden text are left out.

    \b
    Example:
      prloop brief 42 --max-tokens 8000 > brief.md
    """
    evaluation = target.evaluate(llm=llm)
    work = [item for item in filters.apply(evaluation) if is_work(item, evaluation.settings.gate)]
    if as_agent:  # the configured fixer may be a CodeRun, which is told another job
        settings = replace(evaluation.settings, fixer=Settings().fixer)
        evaluation = replace(evaluation, settings=settings)
    brief = compose(evaluation, work, max_tokens=max_tokens)
    print(_STEPS.sub(_ATTENDED_STEPS, brief.text, count=1) if as_agent else brief.text, end="")
    if brief.deferred:
        warn(f"{counted(len(brief.deferred), 'item')} did not fit; --max-tokens allows more")
    exit_if_partial(evaluation.worklist)
