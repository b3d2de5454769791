"""A call's figures by arithmetic, wherever the luck of timing cannot change them.

The attempts form a chain. Each is reached with a known chance, at a time between an earliest and a latest. The
chain breaks off where an outage's edge or the deadline lies between those two.
"""

import math
from typing import NamedTuple

from ..resilience import Ending, Faults, GiveUp, Latency, Policy, ScriptEntry, snap, varies
from .simulated_call import SimulatedCall

# A timeout that cuts off this share of good attempts is worth a sentence.
NOTICEABLE = 0.001
_ROUNDING = 1e-12


class Exact(NamedTuple):
    """With a given limit of attempts. `p95` is None where it falls among calls whose time is a matter of luck."""

    failure: float
    attempts_per_call: float
    p95: float | None


class _Span(NamedTuple):
    earliest: float
    latest: float


class _Branch(NamedTuple):
    """One way for an attempt to end."""

    chance: float
    ending: ScriptEntry
    ends: _Span


def exact_figures(call: SimulatedCall) -> list[Exact]:
    """For a limit of 1 attempt, of 2, and so on up to the policy's, or for as long as the chain holds."""
    if call.backup or call.faults.rate_limit:
        # A backup starts at a time that is a matter of luck, and a rate limit depends on the other calls.
        return []
    figures: list[Exact] = []
    over: list[_Branch] = []
    reached, attempts = 1.0, 0.0
    starts, waited = _Span(0.0, 0.0), None
    for number in range(1, call.policy.attempts + 1):
        branches = _branches(call, number, starts, reached)
        if branches is None:
            break
        attempts += reached
        ended = over + branches
        failure = sum(branch.chance for branch in ended if branch.ending != "ok")
        figures.append(Exact(failure, attempts, (number == 1 and _first_p95(call)) or _p95(ended)))

        going = [branch for branch in branches if call.retries(branch.ending)]
        decisions = [_decisions(call, number, branch, waited) for branch in going]
        if all(isinstance(soonest, str) for soonest, _ in decisions):
            return figures + figures[-1:] * (call.policy.attempts - number)
        waits = [_Span(low, high) for low, high in decisions if not (isinstance(low, str) or isinstance(high, str))]
        if len(waits) < len(going):
            break
        starts = _around([_after(branch.ends, wait) for branch, wait in zip(going, waits, strict=True)])
        waited = max(wait.latest for wait in waits)
        over += [branch for branch in branches if not call.retries(branch.ending)]
        reached = sum(branch.chance for branch in going)
    return figures


def chance_of_failing(faults: Faults, policy: Policy, *, stop_on_permanent: bool = True) -> float | None:
    """For a call that may start at any time in a run. None where timing makes it inexact."""
    call = SimulatedCall("", faults, policy, stop_on_permanent=stop_on_permanent)
    figures = [] if faults.outage else exact_figures(call)
    return figures[-1].failure if len(figures) == policy.attempts else None


def least_failure(call: SimulatedCall) -> list[float]:
    """For 1 attempt, 2, and so on: the chance of failing with no deadline, and every attempt at its best moment."""

    def failure(endings: tuple[Ending, ...], on_retry: float) -> float:
        total = 0.0
        for ending in endings:
            late, outcome = chance_too_slow(call.lasts(ending), call.policy.timeout), call.outcome(ending)
            in_time = 0.0 if outcome == "ok" else on_retry if call.retries(outcome) else 1.0
            total += ending.chance * (late * on_retry + (1 - late) * in_time)
        return total

    states = [*call.states, *map(call.faults.scripted, set(call.faults.script))]
    chances = [1.0]
    for _ in range(call.policy.attempts):
        chances.append(min(failure(state, chances[-1]) for state in states))
    return chances[1:]


def chance_too_slow(latency: Latency, allowed: float | None) -> float:
    """Only what takes time can be interrupted."""
    return 0.0 if allowed is None else latency.share_reaching(max(allowed, 1e-9))


def _endings(call: SimulatedCall, number: int, starts: _Span) -> tuple[Ending, ...] | None:
    faults = call.faults
    if number <= len(faults.script):
        return faults.scripted(faults.script[number - 1])
    if faults.outage:
        earliest, latest = _after(starts, _Span(call.start, call.start))
        if faults.outage[0] <= earliest and latest < faults.outage[1]:
            return faults.in_fixed_outage
        if faults.outage[0] <= latest and earliest < faults.outage[1]:
            return None
    if not faults.outages:
        return faults.by_chance
    if number > 1 or faults.more_outages:
        # Whether an outage is still on depends on how long the call has taken.
        return None
    down = faults.outages.cycle.share_down
    states = ((down, faults.outages.during), (1 - down, faults))
    return tuple(each._replace(chance=share * each.chance) for share, state in states for each in state.by_chance)


def _branches(call: SimulatedCall, number: int, starts: _Span, reached: float) -> list[_Branch] | None:
    if (endings := _endings(call, number, starts)) is None:
        return None
    most, least = map(call.policy.time_allowed, starts)
    branches = []
    for ending in endings:
        lasts, chance = call.lasts(ending), reached * ending.chance
        late = chance_too_slow(lasts, most)
        # What hangs is a timeout, whether the deadline ends it or not.
        if late != chance_too_slow(lasts, least) and ending.lasts:
            return None
        ends = _after(starts, _Span(*lasts.bounds))
        if most is not None and least is not None:
            cut_off = _after(starts, _Span(most, least))
            ends = _Span(*map(min, ends, cut_off))
            branches.append(_Branch(chance * late, "timeout", cut_off))
        branches.append(_Branch(chance * (1 - late), call.outcome(ending), ends))
    return [branch for branch in branches if branch.chance]


def _decisions(call: SimulatedCall, number: int, branch: _Branch, waited: float | None) -> list[float | GiveUp]:
    """What the retry loop decides with the best luck, and with the worst. `waited` is the longest previous wait."""
    asked = call.retry_after if branch.ending == "rate_limit" else None
    return [
        call.policy.decide(number, elapsed=elapsed, draw=draw, previous_wait=waited, retry_after=asked)
        for draw, elapsed in ((0, branch.ends.earliest), (1, branch.ends.latest))
    ]


def _after(start: _Span, lasts: _Span) -> _Span:
    return _Span(snap(start.earliest + lasts.earliest), snap(start.latest + lasts.latest))


def _around(spans: list[_Span]) -> _Span:
    return _Span(min(span.earliest for span in spans), max(span.latest for span in spans))


def _first_p95(call: SimulatedCall) -> float | None:
    """Where a single attempt takes the same latency however it ends, that latency's percentiles are known."""
    latency, *others = {call.lasts(ending) for ending in _endings(call, 1, _Span(0, 0)) or ()}
    return None if others or not varies(latency) else min(latency.at(0.95), call.policy.time_allowed(0) or math.inf)


def _p95(branches: list[_Branch]) -> float | None:
    """Known if it is the same whether every call is as quick as it can be, or as slow."""
    bounds = set()
    for side in (0, 1):
        passed = 0.0
        for time, chance in sorted((branch.ends[side], branch.chance) for branch in branches):
            passed += chance
            if passed >= 0.95 - _ROUNDING:
                bounds.add(time)
                break
    return bounds.pop() if len(bounds) == 1 else None
