"""Turns for a scripted agent that is to stay at work."""

from tests.loop.scripted import fix_all
from tests.service.harness import PATIENCE


def held_until(event):
    def turn(job):
        assert event.wait(PATIENCE)
        fix_all(job)

    return turn


def hang(job):
    job.hang()
