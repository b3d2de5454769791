"""The settings that advice may choose from, and those that arithmetic rules out before any is simulated.

All have jitter and a wait, in figures that a person would type.
"""

import dataclasses
import math
from functools import cache
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

from ...resilience import HANGING_FAILURES, JUST_OVER, Policy, WaitRange, varies, wait_ranges
from ...scenario import MAX_ATTEMPTS, MAX_SECONDS
from ...simulation import SimulatedCall, exact_figures, least_failure

_STEPS = (*range(10, 20), *range(20, 40, 2), *range(40, 100, 5))
_ROUND_DELAYS = {round(step * 10.0**power, 3) for power in range(-4, 4) for step in _STEPS}
BASE_DELAYS: tuple[float, ...] = tuple(sorted(delay for delay in _ROUND_DELAYS if delay <= MAX_SECONDS))
# Waits double three times and then level off, so that many attempts do not force the first wait down to nothing.
CAP_OVER_BASE = 8
SHORTEST_ROOMY_TIMEOUT = 0.1
# A timeout is tried so many spreads from the median latency. Close together, as a narrow band may save an attempt.
SPREADS_OF_ALL = 5.6
SPREADS_FROM_MEDIAN = (*(tenths / 10 for tenths in range(-7, 24)), 2.5, 2.75, 3.1, 3.7, 4.3, SPREADS_OF_ALL)
SPREADS_IN_OUTAGES = (1.7, 1.1, 0.5, -0.3)
# Of the time limit: what a roomy timeout, or a slow attempt, may take without making tighter timeouts worth a try.
SMALL_PART, QUICK_PART = 10, 4


class Family(NamedTuple):
    """Settings that differ only in attempts and base delay. A `tight` timeout leaves a healthy call little room."""

    timeout: float
    tight: bool
    multiplier: float
    deadline: float | None
    retry_after: float

    def policy(self, attempts: int, base_delay: float) -> Policy:
        # Equal jitter spreads clients out and, unlike full jitter, still promises half of each wait.
        cap = min(MAX_SECONDS, max(round(CAP_OVER_BASE * base_delay, 3), self.retry_after))
        return Policy(attempts, base_delay, self.multiplier, cap, "equal", self.timeout, self.deadline)


def timeouts(call: SimulatedCall, shortest: float, ample: float, time_limit: float) -> list[float]:
    """The roomy one first, which is at least `ample`. None is below `shortest`."""
    roomy, tried = max(ample, roomy_timeout(call)), _other_timeouts(call, ample=bool(ample))
    if call.has_outages:
        # Here each timeout costs a search of the waits, and cutting attempts this short would win next to no time.
        slow = max(call.lasts(ending).at(0.95) for state in call.states for ending in state if ending.chance)
        if roomy < time_limit / SMALL_PART or (call.faults.outages and slow < time_limit / QUICK_PART):
            tried = [timeout for timeout in tried if timeout > roomy]
    return list(dict.fromkeys(round_up(max(timeout, shortest)) for timeout in (roomy, *tried)))


def families(call: SimulatedCall, tried: list[float], deadline: float | None) -> list[Family]:
    """Even waits are there for an outage that must be outlasted with little time to spare."""
    return [
        Family(timeout, timeout < tried[0], multiplier, deadline, call.retry_after)
        for timeout in tried
        for multiplier in ((2, 1) if call.has_outages else (2,))
    ]


def round_up(seconds: float) -> float:
    """To two significant digits."""
    unit = 10.0 ** (math.floor(math.log10(max(seconds, 0.001))) - 1)
    return min(MAX_SECONDS, max(0.001, round(math.ceil(round(seconds / unit, 6)) * unit, 6)))


def roomy_timeout(call: SimulatedCall) -> float:
    """The shortest timeout that a healthy call seldom meets, even on a slower day than the scenario's."""
    latency = call.faults.good_latency
    return round_up(max(3 * latency.median, JUST_OVER * latency.at(0.99), SHORTEST_ROOMY_TIMEOUT))


def _other_timeouts(call: SimulatedCall, *, ample: bool) -> list[float]:
    faults, latency, others = call.faults, call.faults.good_latency, []
    if varies(latency):
        in_outages = SPREADS_IN_OUTAGES if ample else (SPREADS_OF_ALL, *SPREADS_IN_OUTAGES)
        tried = in_outages if call.has_outages else SPREADS_FROM_MEDIAN
        others = [JUST_OVER * latency.at(NormalDist().cdf(spreads)) for spreads in tried]
    elif call.endings & HANGING_FAILURES or faults.failure_latency:
        others = [factor * latency.median for factor in (2, 1.5, 1.2, 1.1, 1.01)]
    if curve := faults.latency_percentiles:
        # Between two humps, a timeout lets the quick calls through and spares the wait for the slow ones.
        others += [2 * quick for quick, slow in pairwise(curve.seconds) if slow > 3 * quick >= 3 * curve.at(0.25)]
    for slowed in sorted(
        {each.during.good_latency for each in faults.recurring} - {latency}, key=lambda each: each.median
    ):
        others += [1.1 * slowed.at(share) for share in (0.9, 0.999)]
    if faults.outage and faults.kinds.keys() & HANGING_FAILURES:
        # An attempt that hangs is a wait too, so a long timeout can outlast the outage.
        lasts = faults.outage[1] - call.start
        others += [lasts / parts for parts in (1, 2, 4) if lasts / parts > roomy_timeout(call)]
    return others


class Bounds:
    """What arithmetic can rule out, to spare the search from simulating it."""

    def __init__(self, call: SimulatedCall) -> None:
        self._call, backup = call.alone, call.backup
        self._least_failure: dict[float | None, list[float]] = {}
        self._tool_down_for = _down_for(call)
        # No call succeeds sooner than this, because it starts in an outage.
        self.down_for = min(self._tool_down_for, _down_for(backup) if backup else math.inf)
        # At best, a backup answers all but this share of the calls that the tool loses.
        self._still_lost = least_failure(backup)[-1] if backup else 1.0
        # From the moment that it is asked to its last attempt.
        self._backup_tries_for = _starts(backup)[-1].longest if backup else 0.0
        # Asked sooner than this, it gives up before an outage of its own is over.
        self._backup_from = _down_for(backup) - self._backup_tries_for if backup else 0.0
        self._lost_together = _lost_together(call)
        self.best_success, self._most_retrying = cache(self._best_success), cache(self._failing_at_first)
        self._all_starts = cache(lambda policy: _starts(self._call.under(policy)))

    def _best_success(self, policy: Policy) -> float:
        """With only the attempts that can start after that outage and before the deadline."""
        if policy.timeout not in self._least_failure:
            patient = Policy(MAX_ATTEMPTS, max_delay=math.inf, timeout=policy.timeout)
            self._least_failure[policy.timeout] = [1.0, *least_failure(self._call.under(patient))]
        call, deadline = self._call.under(policy), policy.deadline or math.inf
        starts = self._all_starts(dataclasses.replace(policy, attempts=MAX_ATTEMPTS))[: policy.attempts]
        useful = sum(start.longest >= self._tool_down_for and start.shortest < deadline for start in starts)
        last_start = min(starts[-1].longest, deadline)
        gives_up = min(last_start + _slow_attempt(call), deadline)
        lost = max(self._least_failure[policy.timeout][useful], self._stuck_in_outage(policy, last_start))
        lost *= self._still_lost if gives_up >= self._backup_from else 1
        together = self._stuck_in_outage(policy, gives_up + self._backup_tries_for) * self._lost_together
        return 1 - max(lost, together)

    def best_within(self, policy: Policy, p95: float) -> float:
        """With any waits. Of the calls that retry, only one in twenty may wait for an outage to end after `p95`."""
        if not self._call.faults.outages or self._call.faults.script or self._call.faults.outage:
            return 1.0
        retrying = self._most_retrying(policy.timeout)
        lost = self._stuck_in_outage(policy, p95) * max(self._still_lost, self._lost_together)
        ends_in_time = (policy.deadline or math.inf) + self._backup_tries_for <= p95
        return 1 - lost + (0 if ends_in_time else retrying / 20)

    def _failing_at_first(self, timeout: float | None) -> float:
        """At most. Arithmetic takes one sort of outage at a time, so their failures are added up."""
        faults, once = self._call.faults, self._call.under(Policy(1, timeout=timeout))
        each = (dataclasses.replace(faults, outages=sort, more_outages=()) for sort in faults.recurring)
        return min(1, sum(exact_figures(dataclasses.replace(once, faults=alone))[0].failure for alone in each))

    def _stuck_in_outage(self, policy: Policy, seconds: float) -> float:
        """The chance that a recurring outage is on for the call's first so many seconds, and fails every attempt."""
        if not (outages := self._call.faults.outages) or self._call.faults.script:
            return 0.0
        still_on = outages.cycle.share_down * outages.cycle.lasting.remaining.share_reaching(seconds)
        return still_on * outages.during.failure_probability**policy.attempts


def _starts(call: SimulatedCall) -> list[WaitRange]:
    """The earliest and, for all but a few calls, the latest that each attempt starts."""
    starts, slow = [WaitRange(0, 0)], _slow_attempt(call)
    for wait in wait_ranges(call.policy, call.retry_after):
        starts.append(WaitRange(starts[-1].shortest + wait.shortest, starts[-1].longest + slow + wait.longest))
    return starts


def _slow_attempt(call: SimulatedCall) -> float:
    slowest = max(call.lasts(ending).at(0.99) for state in call.states for ending in state)
    return min(call.policy.timeout or math.inf, slowest)


def _lost_together(call: SimulatedCall) -> float:
    """The chance that the backup fails throughout one of the tool's outages, because it shares them."""
    own, backup = call.faults.outages, call.backup
    if not own or not own.shared or not backup or backup.faults.script:
        return 0.0
    shared = backup.faults.outages if backup.faults.outages and backup.faults.outages.shared == own.shared else None
    return shared.during.failure_probability**backup.policy.attempts if shared else 0.0


def _down_for(call: SimulatedCall) -> float:
    """What is left of a fixed outage in which the call starts."""
    outage = call.faults.outage
    return max(0.0, outage[1] - call.start) if outage and outage[0] <= call.start and not call.faults.script else 0.0
