"""How a setting fares when failures come together, as real ones do."""

import dataclasses
from typing import NamedTuple

from ...resilience import TRANSIENT_FAILURES
from ...simulation import SimulatedCall, simulate_calls
from ...text import Message, say
from ..wording import percent

LENGTHS = (0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300)
CALLS = 4_000
MOST = 0.9


class Survival(NamedTuple):
    outage: float
    success: float


def in_outage(call: SimulatedCall, length: float) -> SimulatedCall:
    """The service goes down just as the call starts. An outage passes, so its failure is one that is retried."""
    faults = dataclasses.replace(call.faults, script=(), outage=(0, length), outages=None)
    if not faults.kinds.keys() & TRANSIENT_FAILURES:
        faults = dataclasses.replace(faults, failure="connection", failure_mix=(), failure_probability=0)
    return dataclasses.replace(call, start=0, faults=faults)


def outage_survival(call: SimulatedCall, seeds: range) -> list[Survival]:
    return [
        Survival(length, float(simulate_calls(in_outage(call, length), seeds[:CALLS]).succeeded.mean()))
        for length in LENGTHS
    ]


def outage_sentence(survivals: list[Survival], usual_success: float) -> Message:
    outlasted = [survival for survival in survivals if survival.success >= MOST * usual_success]
    shown = outlasted[-1] if outlasted else survivals[0]
    key = "lab.advice.outlasts" if outlasted else "lab.advice.outlasts_nothing"
    return say(key, seconds=shown.outage, share=percent(shown.success))
