"""The search for advice: the fewest attempts first, and then the longest waits that fit.

Only waiting gets past an outage, hence the longest. Candidates are found on a few thousand calls, and the winner must
beat the target by three standard errors on 200,000 or more fresh ones. The time limit holds for the calls that retry
too, or a tool that seldom fails could be given a wait of any length.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from ...resilience import Policy
from ...simulation import SimulatedCall, chance_too_slow
from .candidates import BASE_DELAYS, Bounds, Family, families, timeouts
from .trials import MARGIN, SMALL_SAMPLE, Checks, Confirmed, Goal, Score, Trials

# Every so many base delays are tried where success does not simply grow with the wait.
STRIDE = 6
SOME_ATTEMPTS = (1, 2, 4, 8, 20)
STEPS_BACK = (0, 1, 3, 9, 27, len(BASE_DELAYS))


class Limits(NamedTuple):
    most_attempts: int
    shortest_timeout: float
    ample_timeout: float


class Search:
    """The first half of `seeds` finds candidates, and the second is the fresh luck that they must hold on."""

    def __init__(
        self, call: SimulatedCall, seeds: range, target: Goal, limits: Limits, heartbeat: Callable[[], None]
    ) -> None:
        half = len(seeds) // 2
        self._call, self._checks = call, Checks(call, seeds[half:], heartbeat)
        self._trials = Trials(call, seeds[:half], target.sample_size(8, SMALL_SAMPLE, 2 * SMALL_SAMPLE), heartbeat)
        self._attempts = range(1, limits.most_attempts + 1)
        self._timeouts = partial(timeouts, call, limits.shortest_timeout, limits.ample_timeout)
        self._asked = target
        self._bounds = Bounds(call)

    def best(self, target: Goal, deadlines: Iterable[float | None]) -> Confirmed | None:
        """A later one of `deadlines` is taken only if it saves an attempt."""
        if target.success > 0.05 and self._bounds.down_for > target.p95:
            return None
        tried = self._timeouts(target.p95)
        by_deadline = [families(self._call, tried, deadline) for deadline in dict.fromkeys(deadlines)]
        for attempts, choices in product(self._attempts, by_deadline):
            tried_waits = (_Waits(family, attempts, target, self._trials, self._bounds) for family in choices)
            fits = [(waits, step) for waits in tried_waits if (step := waits.longest_fit()) is not None]
            for waits, step in sorted(fits, key=lambda fit: _preference(self._call, fit[0].family, fit[1])):
                if found := self._confirmed_near(waits, step):
                    return found
        return None

    def confirmed(self, policy: Policy, target: Goal) -> Confirmed | None:
        return self._checks.confirm(policy, target)

    def frontier(self, deadline: float | None) -> list[Score]:
        """What settings from the shortest waits to the longest useful ones achieve.

        Those that are too slow, and slower too than one that has the success rate asked for, may be left out.
        """
        if deadline and self._bounds.down_for >= deadline:
            return []
        faults, outlasting = self._call.faults, _longest_outage(self._call)
        end = bisect_left(BASE_DELAYS, min(2 * outlasting, deadline or math.inf)) + 2 * STRIDE if outlasting else 1
        # With a backup, each number of attempts costs a simulation of its own.
        numbers = [each for each in reversed(self._attempts) if not self._call.backup or each in SOME_ATTEMPTS]
        policies = [
            family.policy(attempts, base_delay)
            for family in families(self._call, self._timeouts(self._asked.p95), deadline)
            if family.multiplier > 1 or not faults.outages
            for base_delay in reversed(BASE_DELAYS[: end : 2 * STRIDE])
            for attempts in numbers
        ]
        scores, limit = [], self._asked.p95 if deadline else math.inf
        for policy in (policy for policy in policies if self._bounds.best_success(policy) > 0):
            rate, p95 = self._trials.score(policy, limit)
            if faults.outages:
                # No formula backs these rates, and the best of many is high by luck. A search is slow to learn that.
                rate -= MARGIN * math.sqrt(rate * (1 - rate) / SMALL_SAMPLE)
            if rate >= self._asked.success:
                limit = max(self._asked.p95, min(limit, p95))
            scores.append(Score(rate, p95))
        return scores

    def _confirmed_near(self, waits: "_Waits", step: int) -> Confirmed | None:
        """The small sample knows the edge only roughly, so larger ones may move it to either side."""

        @cache
        def promising(step: int) -> bool:
            return self._checks.is_promising(waits.policy(step), waits.target)

        def stepping_back(step: int) -> Iterator[int]:
            return filter(promising, dict.fromkeys(max(0, step - back) for back in STEPS_BACK))

        if (held := next(stepping_back(step), None)) is None:
            return None
        if waits.attempts > 1:
            # A wait that is never taken fits at any length, so the limit itself is the end.
            held = _furthest(held, bisect_right(BASE_DELAYS, waits.target.p95), promising)
        return next(
            filter(None, (self.confirmed(waits.policy(each), waits.target) for each in stepping_back(held))), None
        )


class _Waits(NamedTuple):
    """The settings of one family with so many attempts. A `step` is a position in BASE_DELAYS."""

    family: Family
    attempts: int
    target: Goal
    trials: Trials
    bounds: Bounds

    def policy(self, step: int) -> Policy:
        return self.family.policy(self.attempts, BASE_DELAYS[step])

    def longest_fit(self) -> int | None:
        """The step of the longest wait that meets the target on the small sample."""
        # With a single attempt there is no wait, and the usual one is a fair start for whoever adds a retry.
        longest = min(self.target.p95, Policy().base_delay if self.attempts == 1 else math.inf)
        end = max(1, bisect_right(BASE_DELAYS, longest))
        if self._are_all_hopeless(end):
            return None
        hopeful = [step for step in (*range(0, end - 1, STRIDE), end - 1) if not self._is_hopeless(step)]
        if not hopeful or self._p95(low := max(0, hopeful[0] - STRIDE)) > self.target.p95:
            return None
        top = bisect_right(range(end), self.target.p95, low, key=self._p95) - 1
        # Recurring outages only get rarer as the wait grows, so short of a deadline the longest is the best.
        is_uneven = self.family.deadline or self.trials.call.faults.outage
        shorter = [step for step in (hopeful if is_uneven else hopeful[:1]) if step < top]
        for step in (top, *reversed(shorter)):
            if not self._misses(step):
                last = min(step + STRIDE, top) if is_uneven else top
                return step + bisect_left(range(step + 1, last + 1), True, key=self._misses)
        return None

    def _are_all_hopeless(self, end: int) -> bool:
        unbounded = self._replace(family=self.family._replace(deadline=None))
        return (
            self.bounds.best_within(self.policy(0), self.target.p95) < self.target.success
            or unbounded._is_hopeless(end - 1)
            # Only in an outage can a longer wait win a call that the shortest loses.
            or (not self.trials.call.has_outages and self._misses(0))
        )

    def _is_hopeless(self, step: int) -> bool:
        return self.bounds.best_success(self.policy(step)) < self.target.success

    def _p95(self, step: int) -> float:
        return self.trials.score(self.policy(step), self.target.p95).p95

    def _misses(self, step: int) -> bool:
        if self._is_hopeless(step):
            return True
        score = self.trials.score(self.policy(step), self.target.p95)
        return score.success < self.target.success or score.p95 > self.target.p95


def _furthest(step: int, end: int, holds: Callable[[int], bool]) -> int:
    """Onward in strides that double, and back to the shortest after each miss."""
    stride = 1
    while stride:
        if step + stride < end and holds(step + stride):
            step, stride = step + stride, 2 * stride
        else:
            stride = 1 if stride > 1 else 0
    return step


def _longest_outage(call: SimulatedCall) -> float:
    fixed = call.faults.outage[1] if call.faults.outage else 0
    return max([fixed, *(outages.cycle.lasting.bounds[1] for outages in call.faults.recurring)])


def _preference(call: SimulatedCall, family: Family, step: int) -> tuple[float, ...]:
    """Growing waits, and the shortest roomy timeout, for the worst case's sake. Then the longest waits.

    Among tight timeouts, the one that cuts off the fewest good attempts.
    """
    cut = round(chance_too_slow(call.faults.good_latency, family.timeout), 2)
    return family.tight, -family.multiplier, cut if family.tight else family.timeout, -step
