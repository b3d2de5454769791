"""The search for advice: the fewest attempts first, and then the longest waits that fit."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from ...resilience import Policy
from ...simulation import SimulatedCall, chance_too_slow
from .candidates import BASE_DELAYS, Bounds, Family, families, timeouts
from .trials import MARGIN, SMALL_SAMPLE, Confirmed, Goal, Score, Trials, confirm, is_promising

# Every so many base delays are tried where success does not simply grow with the wait.
STRIDE = 6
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
        self._call, self._fresh, self._heartbeat = call, seeds[half:], heartbeat
        self._trials = Trials(call, seeds[:half], target.sample_size(8, SMALL_SAMPLE, 2 * SMALL_SAMPLE), heartbeat)
        self._attempts = range(1, limits.most_attempts + 1)
        self._timeouts = partial(timeouts, call, limits.shortest_timeout, limits.ample_timeout)
        self._time_limit = target.p95
        self._bounds = Bounds(call)

    def best(self, target: Goal, deadlines: Iterable[float | None]) -> Confirmed | None:
        """A later one of `deadlines` is taken only if it saves an attempt."""
        if target.success > 0.05 and self._bounds.down_for > target.p95:
            return None
        tried = self._timeouts(target.p95)
        by_deadline = [families(self._call, tried, deadline) for deadline in dict.fromkeys(deadlines)]
        for attempts, choices in product(self._attempts, by_deadline):
            fits = [
                (family, step)
                for family in choices
                if (step := self._longest_fit(family, attempts, target)) is not None
            ]
            for family, step in sorted(fits, key=lambda fit: _preference(self._call, *fit)):
                if found := self._confirmed_near(family, attempts, step, target):
                    return found
        return None

    def confirmed(self, policy: Policy, target: Goal) -> Confirmed | None:
        return confirm(self._call.under(policy), self._fresh, target, self._heartbeat)

    def frontier(self, deadline: float | None) -> list[Score]:
        """What settings from the shortest waits to the longest useful ones achieve, whatever the target."""
        if deadline and self._bounds.down_for >= deadline:
            return []
        faults = self._call.faults
        lasts = max(
            faults.outage[1] if faults.outage else 0, faults.outages.cycle.lasting.bounds[1] if faults.outages else 0
        )
        longest = bisect_left(BASE_DELAYS, min(2 * lasts, deadline or math.inf)) + 2 * STRIDE if lasts else 1
        scores = [
            self._trials.score(family.policy(attempts, base_delay))
            for family in families(self._call, self._timeouts(self._time_limit), deadline)
            if family.multiplier > 1 or not faults.outages
            for base_delay in BASE_DELAYS[: longest : 2 * STRIDE]
            for attempts in reversed(self._attempts)
        ]
        if not faults.outages:
            return scores
        # No formula backs these rates, and the best of many is high by luck. A search would take long to learn that.
        return [Score(rate - MARGIN * math.sqrt(rate * (1 - rate) / SMALL_SAMPLE), p95) for rate, p95 in scores]

    def _longest_fit(self, family: Family, attempts: int, target: Goal) -> int | None:
        """The position in BASE_DELAYS of the longest wait that meets the target."""

        def score(step: int) -> Score:
            return self._trials.score(family.policy(attempts, BASE_DELAYS[step]))

        @cache
        def hopeless(step: int) -> bool:
            return self._bounds.best_success(family.policy(attempts, BASE_DELAYS[step])) < target.success

        def misses(step: int) -> bool:
            return hopeless(step) or score(step).success < target.success or score(step).p95 > target.p95

        # With a single attempt there is no wait, and the usual one is a fair start for whoever adds a retry.
        end = max(1, bisect_right(BASE_DELAYS, min(target.p95, Policy().base_delay if attempts == 1 else math.inf)))
        if self._bounds.best_within(family.policy(attempts, 0), target.p95) < target.success:
            return None
        no_deadline = family._replace(deadline=None)
        if self._bounds.best_success(no_deadline.policy(attempts, BASE_DELAYS[end - 1])) < target.success:
            return None
        # Only in an outage can a longer wait win a call that the shortest loses.
        if not self._call.has_outages and misses(0):
            return None
        hopeful = [step for step in (*range(0, end - 1, STRIDE), end - 1) if not hopeless(step)]
        if not hopeful or score(low := max(0, hopeful[0] - STRIDE)).p95 > target.p95:
            return None
        top = bisect_right(range(end), target.p95, low, key=lambda step: score(step).p95) - 1
        # Recurring outages only get rarer as the wait grows, so short of a deadline the longest is the best.
        worth_trying = hopeful if family.deadline or self._call.faults.outage else hopeful[:1]
        for step in (top, *(step for step in reversed(worth_trying) if step < top)):
            if not misses(step):
                last = min(step + STRIDE, top) if worth_trying is hopeful else top
                return step + bisect_left(range(step + 1, last + 1), True, key=misses)
        return None

    def _confirmed_near(self, family: Family, attempts: int, step: int, target: Goal) -> Confirmed | None:
        """The small sample knows the edge only roughly, so larger ones may move it to either side."""

        def call_at(step: int) -> SimulatedCall:
            return self._call.under(family.policy(attempts, BASE_DELAYS[step]))

        @cache
        def promising(step: int) -> bool:
            return is_promising(call_at(step), self._fresh, target, self._heartbeat)

        def stepping_back(step: int) -> Iterator[int]:
            return filter(promising, dict.fromkeys(max(0, step - back) for back in STEPS_BACK))

        if (held := next(stepping_back(step), None)) is None:
            return None
        # A wait that is never taken fits at any length, so the limit itself is the end.
        end = bisect_right(BASE_DELAYS, target.p95)
        # Onward in strides that double, and back to the shortest after each miss.
        stride = 1 if attempts > 1 else 0
        while stride:
            if held + stride < end and promising(held + stride):
                held, stride = held + stride, 2 * stride
            else:
                stride = 1 if stride > 1 else 0
        checks = (confirm(call_at(step), self._fresh, target, self._heartbeat) for step in stepping_back(held))
        return next(filter(None, checks), None)


def _preference(call: SimulatedCall, family: Family, step: int) -> tuple[float, ...]:
    """Growing waits, and the shortest roomy timeout, for the worst case's sake. Then the longest waits.

    Among tight timeouts, the one that cuts off the fewest good attempts.
    """
    cut = round(chance_too_slow(call.faults.good_latency, family.timeout), 2)
    return family.tight, -family.multiplier, cut if family.tight else family.timeout, -step
