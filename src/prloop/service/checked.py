"""The loop, with a check of its right to go on at every look, and a last look before a push."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from prloop.loop.driver import Loop
from prloop.loop.journal import Journal
from prloop.model.errors import PrloopError
from prloop.model.record import LoopRecord, Result, Round
from prloop.model.worklist import Evaluation
from prloop.read.remote import RemotePull


class Halted(PrloopError):
    """The pass may not go on. A sentry, which looks on the side, lets this kind go by."""


@dataclass(frozen=True)
class CheckedPull(RemotePull):
    check: Callable[[Evaluation, datetime], None]  # is told when the look began

    def look(self, *, logs: bool = False) -> Evaluation:
        looked_at = self.github.clock.now()
        seen = super().look(logs=logs)
        self.check(seen, looked_at)
        return seen


class _LooksBeforePublishing(Journal):
    def save_round(self, last: Round, headline: str) -> None:
        if last.result is Result.PUBLISHING:
            self._pull.look()
        super().save_round(last, headline)


class CheckedLoop(Loop):
    def journal(self, seen: Evaluation, record: LoopRecord, *, silent: bool = False) -> Journal:
        labels_on = seen.settings.loop.labels is not False
        return _LooksBeforePublishing(
            self.pull, seen, record, labels_on=labels_on, say=self.runner.say, silent=silent
        )
