"""How much work the Lab accepts. docs/lab.md lists these for users."""

from ..inputs import InputError
from ..text import say

MAX_AGENT_RUNS = 1_000_000
MAX_CALLS = 10_000_000


def check_runs(runs: int, most: int) -> None:
    if not 1 <= runs <= most:
        raise InputError(say("lab.input.runs", runs=str(runs), agent=MAX_AGENT_RUNS, calls=MAX_CALLS))
