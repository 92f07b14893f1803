"""The brief of a CodeRun, which publishes its own work where a local agent leaves that to us."""

from prloop.loop.runner import Assignment
from prloop.loop.store import BASE_BRANCH
from prloop.model.record import Role

_OPENING = f"""\
# How this run differs from the brief below

You run apart from prloop, so nothing is committed, pushed or posted for you, and there is no
$PRLOOP_ANSWERS file. Where the brief says otherwise, this section holds.

Check out the branch named by $PR_BRANCH, which should be at $PR_HEAD_SHA. If it has moved, stop.
For `{BASE_BRANCH}`, read the branch named by $PR_BASE_BRANCH. Never force-push, merge or change
labels.

"""

_DUTIES = {
    Role.FIXER: """\
Commit your fixes and push them to that branch. Only then, reply on each review thread that you
fixed, saying what changed, and resolve it. Where you changed nothing, reply with the reason, and
leave the thread unresolved.
""",
    Role.QUALITY: """\
Commit your changes, if any, and push them to that branch. Post no comment.
""",
    Role.QA: """\
Push nothing. If you approve, submit an approving review of that commit. If not, post one comment
on the pull request for each change, in this form:

    ## Required Changes

    **Issue Type**: Bug, Missing Feature, Regression or Performance
    **Severity**: Critical, High, Medium or Low

    ### Description
    What is wrong.

    ### Acceptance Criteria Not Met
    - [ ] One thing that must hold, and does not
""",
}


def prompt(assignment: Assignment, users_own: str) -> str:
    parts = (users_own, _OPENING + _DUTIES[assignment.round.role], assignment.brief)
    return "\n\n".join(part.strip() for part in parts if part.strip()) + "\n"
