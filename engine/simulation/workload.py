"""How much work the Lab accepts, and how long work tells its progress and learns that it should end."""

from collections.abc import Callable

from ..inputs import InputError
from ..text import say

MAX_AGENT_RUNS = 1_000_000
MAX_CALLS = 10_000_000


def check_runs(runs: int, most: int) -> None:
    if not 1 <= runs <= most:
        raise InputError(say("lab.input.runs", runs=str(runs), agent=MAX_AGENT_RUNS, calls=MAX_CALLS))


# Called often, with the share that is done. It may raise Stopped.
Progress = Callable[[float], None]


class Stopped(Exception):
    """Nobody waits for the rest of this work."""


def unwatched(_share: float) -> None:
    pass
