"""`Faults.fault` for many calls at once: how the n-th attempt of each ends, and when. Times are nanoseconds."""

import math
from collections.abc import Container
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ..resilience import (
    BETWEEN,
    FIRST_BRANCH,
    HANGING_FAILURES,
    LASTING,
    LONGEST_LATENCY,
    UNDER_WAY,
    Ending,
    Latency,
    LogNormal,
    OutageCycle,
    Purpose,
    edges,
    varies,
)
from .draws import Draws, Flags, Floats
from .lookups import times_at
from .tool_call import SimulatedCall

SECOND = 1e9

# Each ending that the attempts can have, with the calls that meet it.
_Met = list[tuple[Ending, Flags]]


class Attempts(NamedTuple):
    """`declined` is a refusal or "found nothing". Both are answers, so no backup is asked."""

    ended: Floats
    succeeded: Flags
    retryable: Flags
    rate_limited: Flags
    unanswered: Flags
    declined: Flags


def nanoseconds(seconds: float) -> float:
    return float(round(seconds * SECOND))


def make_attempts(call: SimulatedCall, number: int, now: Floats, draws: Draws, late: Floats | float = 0.0) -> Attempts:
    """`now` counts from each call's first attempt, which began `late` after `call.start`."""
    met, policy = _endings(call, number, now + late, draws), call.policy
    lasts = _lengths(call, met, number, draws)
    allowed: Floats | float = math.inf if policy.timeout is None else nanoseconds(policy.timeout)
    if policy.deadline is not None:
        allowed = np.minimum(allowed, nanoseconds(policy.deadline) - now)
    # Only what sleeps can be interrupted.
    cut = (lasts >= allowed) & (lasts > 0)
    in_time = ~cut

    def ending_in(kinds: Container[str]) -> Flags:
        return _any([flags for ending, flags in met if call.outcome(ending) in kinds], len(now))

    return Attempts(
        ended=now + np.minimum(lasts, allowed),
        succeeded=ending_in({"ok"}) & in_time,
        retryable=ending_in(call.retried) | cut,
        rate_limited=ending_in({"rate_limit"}) & in_time,
        unanswered=ending_in(HANGING_FAILURES) | cut,
        declined=ending_in({"refusal", "empty"}) & in_time,
    )


def is_down(cycle: OutageCycle, times: Floats, draws: Draws) -> Flags:
    """`OutageCycle.is_down`, for a time in seconds of each call."""
    # Nearly always every call is in the first epoch, and then one number serves them all.
    epochs = np.floor(times / cycle.epoch) if times.max(initial=0) / cycle.epoch >= 1 else np.zeros(1)
    draws = draws.branch(epochs.astype(np.uint64) + np.uint64(FIRST_BRANCH))
    under_way = draws.uniform(0, UNDER_WAY) < cycle.share_down
    start = times_at(cycle.between.remaining, draws.uniform(0, BETWEEN))
    start *= ~under_way
    start += epochs * cycle.epoch
    down: Flags = start <= times
    # Most calls come before their first outage, and need no more draws.
    going = np.flatnonzero(down)
    times, draws = times[going], Draws(draws.streams[going])
    share = draws.uniform(0, LASTING)
    lasts, begun = times_at(cycle.lasting, share), np.flatnonzero(under_way[going])
    lasts[begun] = times_at(cycle.lasting.remaining, share[begun])
    end = start[going] + lasts
    number = 0
    while len(past := np.flatnonzero(end <= times)):
        number += 1
        going, times, draws = going[past], times[past], Draws(draws.streams[past])
        start = end[past] + times_at(cycle.between, draws.uniform(number, BETWEEN))
        end = start + times_at(cycle.lasting, draws.uniform(number, LASTING))
        down[going] = start <= times
    return down


def _endings(call: SimulatedCall, number: int, now: Floats, draws: Draws) -> _Met:
    """Script, then outages, then chance."""
    faults, left = call.faults, np.ones(len(now), np.bool_)
    if number <= len(faults.script):
        return [(faults.scripted(faults.script[number - 1])[0], left)]
    states = []
    if faults.outage or faults.outages:
        clock = (now + nanoseconds(call.start)) / SECOND
        if faults.outage:
            inside = (faults.outage[0] <= clock) & (clock < faults.outage[1])
            states.append((faults.in_fixed_outage, inside))
            left = ~inside
        if faults.outages:
            inside = left & is_down(faults.outages.cycle, clock, draws)
            states.append((faults.outages.during.by_chance, inside))
            left = left & ~inside
    states.append((faults.by_chance, left))

    luck_decides = any(len(endings) > 1 for endings, _ in states)
    draw = draws.uniform(number, Purpose.FAILURE) if luck_decides else now
    met = []
    for endings, inside in states:
        left = inside
        for ending, edge in zip(endings, edges(endings), strict=False):
            below = draw < edge
            met.append((ending, left & below))
            left = left & ~below
        met.append((endings[-1], left))
    return met


def _lengths(call: SimulatedCall, met: _Met, number: int, draws: Draws) -> Floats:
    sharing: dict[Latency, list[Flags]] = {}
    for ending, flags in met:
        sharing.setdefault(call.lasts(ending), []).append(flags)
    count = len(draws.streams)
    # The last is that of a good call. It is drawn for all, since picking those out would cost more.
    usual, _ = sharing.popitem()
    lengths = _drawn(usual, number, draws)
    for latency, flags_of_each in sharing.items():
        chosen: NDArray[np.intp] = np.flatnonzero(_any(flags_of_each, count))
        lengths[chosen] = _drawn(latency, number, Draws(draws.streams[chosen]))
    return lengths


def _drawn(latency: Latency, number: int, draws: Draws) -> Floats:
    if not varies(latency):
        return np.full(len(draws.streams), nanoseconds(latency.median))
    if isinstance(latency, LogNormal):
        seconds = np.minimum(latency.median * np.exp(latency.spread * draws.normal(number)), LONGEST_LATENCY)
    else:
        seconds = times_at(latency, draws.uniform(number, Purpose.LATENCY_RADIUS))
    return cast("Floats", np.rint(seconds * SECOND))


def _any(flags_of_each: list[Flags], count: int) -> Flags:
    found = np.zeros(count, np.bool_)
    for flags in flags_of_each:
        found |= flags
    return found
