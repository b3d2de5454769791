"""Tries settings on one sample of luck, and says what each achieves."""

import dataclasses
import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...resilience import Policy
from ...scenario import MAX_ATTEMPTS
from ...simulation import (
    Bits,
    CallResults,
    CallSummary,
    Floats,
    SimulatedCall,
    as_bits,
    ended_calls,
    exact_figures,
    percentile_ceiling,
    retried_durations,
    retried_p95,
    rounds,
    share,
    simulate_calls,
    summarize_calls,
)

# Standard errors by which advice must clear its target: chance does that about once in 700 times.
MARGIN = 3.0
# In a small sample the full margin is so wide that it would rule out good settings.
SEARCH_MARGIN = 1.0
SMALL_SAMPLE = 3_000
RETRYING_SAMPLE = 32_000
LARGEST_SAMPLE = 2_000_000
# No sample shows more than this, even if not one of its calls fails.
MOST_PROVABLE = share(LARGEST_SAMPLE, LARGEST_SAMPLE, MARGIN).low
_ROUNDING = 1e-12
# Failures to see, and the least and the most calls.
_CONFIRMING = (1_000, 200_000, LARGEST_SAMPLE)


class Goal(NamedTuple):
    success: float
    p95: float

    def sample_size(self, failures: int, least: int, most: int) -> int:
        """Enough calls to see about so many failures, were the target met exactly."""
        return most if self.success == 1 else round(min(most, max(least, failures / (1 - self.success))))


class Score(NamedTuple):
    """`success` may be a little high, by luck. `p95` is that of all calls or of those that retried, if more."""

    success: float
    p95: float


class Confirmed(NamedTuple):
    policy: Policy
    figures: CallSummary
    retried_p95: float | None


class Trials:
    """A quick look at many settings, on a small sample that is the same for all."""

    def __init__(self, call: SimulatedCall, seeds: range, size: int, heartbeat: Callable[[], None]) -> None:
        self.call, self._seeds, self._size, self._heartbeat = call, seeds, size, heartbeat
        self._samples: dict[float | None, Bits] = {}
        self._scores: dict[Policy, dict[int, Score]] = {}

    def score(self, policy: Policy, limit: float) -> Score:
        """One simulation scores other numbers of attempts too, so it looks ahead and is remembered.

        More attempts are never quicker, so the first score whose p95 is over `limit` stands for all after it. Not so
        with a backup. There it also looks only a little way, since each number needs a simulation of the backup.
        """
        known = self._scores.setdefault(dataclasses.replace(policy, attempts=1), {})
        attempts, limit = policy.attempts, math.inf if self.call.backup else limit
        if attempts not in known and not any(score.p95 > limit for score in known.values()):
            self._heartbeat()
            fewest, most = (attempts, attempts + attempts // 8) if self.call.backup else (1, 3 * attempts + 3)
            ahead = dataclasses.replace(policy, attempts=min(MAX_ATTEMPTS, most))
            known |= enumerate(self._simulate(ahead, fewest, limit), fewest)
        return known[min(attempts, max(known))]

    def _simulate(self, policy: Policy, fewest: int, limit: float) -> list[Score]:
        call, size = self.call.under(policy), self._size
        if policy.timeout not in self._samples:
            retrying = seeds_that_retry(call, self._seeds, size // 2)
            self._samples[policy.timeout] = np.concatenate([as_bits(self._seeds[:size]), retrying])
        scores = []
        for attempts, calls in enumerate(rounds(call, self._samples[policy.timeout], fewest), fewest):
            retried = np.compress(calls.attempts[size:] > 1, calls.durations[size:])
            p95 = max(_p95_ceiling(call, attempts, times, SEARCH_MARGIN) for times in (calls.durations[:size], retried))
            scores.append(Score(min(MOST_PROVABLE, int(np.count_nonzero(calls.succeeded[:size])) / size), p95))
            if p95 > limit:
                break
        else:
            scores += scores[-1:] * (policy.attempts - fewest + 1 - len(scores))
        for index, exact in enumerate(exact_figures(call)[fewest - 1 :][: len(scores)]):
            scores[index] = Score(_success_with_margin(exact.failure), scores[index].p95)
        return scores


class Checks:
    """A close look at a few settings, on large samples of luck that the search never saw."""

    def __init__(self, call: SimulatedCall, seeds: range, heartbeat: Callable[[], None]) -> None:
        self._call, self._seeds, self._heartbeat = call, seeds, heartbeat
        self._retrying_seeds: dict[float | None, Bits] = {}

    def is_promising(self, policy: Policy, target: Goal) -> bool:
        """Most settings that miss do so plainly, and small samples spare them the large one."""
        call, needed = self._call.under(policy), target.sample_size(*_CONFIRMING)
        return (
            _may_succeed(call, self._simulate(call, 0, needed // 100), target)
            and _p95_ceiling(call, policy.attempts, retried_durations(self._retrying(call))) <= target.p95
            and _may_succeed(call, self._simulate(call, 0, needed // 10), target)
        )

    def confirm(self, policy: Policy, target: Goal) -> Confirmed | None:
        """The call's figures, if they clear the target by the margin."""
        call = self._call.under(policy)
        # The calls that retry come first: they are few, and their time is what usually misses.
        retrying = self._retrying(call)
        if _p95_ceiling(call, policy.attempts, retried_durations(retrying)) > target.p95:
            return None
        needed, parts = target.sample_size(*_CONFIRMING), []
        for first, end in pairwise((0, needed // 5, needed // 2, needed)):
            parts.append(self._simulate(call, first, end))
            if not _may_succeed(call, calls := CallResults.joined(parts), target):
                return None
        runs, successes = len(calls.succeeded), int(np.count_nonzero(calls.succeeded))
        if len(exact := exact_figures(call)) == policy.attempts:
            success = min(successes / runs, _success_with_margin(exact[-1].failure))
        else:
            success = share(successes, runs, MARGIN).low
        if success < target.success or _p95_ceiling(call, policy.attempts, calls.durations) > target.p95:
            return None
        return Confirmed(policy, summarize_calls(calls), retried_p95(retrying))

    def _simulate(self, call: SimulatedCall, first: int, end: int) -> CallResults:
        return simulate_calls(call, self._seeds[first:end], lambda _: self._heartbeat())

    def _retrying(self, call: SimulatedCall) -> CallResults:
        """Of all that the search varies, only the timeout decides which calls retry."""
        if (timeout := call.policy.timeout) not in self._retrying_seeds:
            self._retrying_seeds[timeout] = seeds_that_retry(call, self._seeds, RETRYING_SAMPLE)
        return ended_calls(call, self._retrying_seeds[timeout])


def _may_succeed(call: SimulatedCall, calls: CallResults, target: Goal) -> bool:
    """Whether the whole confirming sample is still likely enough to clear the target by its margin."""
    if len(exact := exact_figures(call)) == call.policy.attempts:
        return _success_with_margin(exact[-1].failure) >= target.success
    runs, needed = len(calls.succeeded), target.sample_size(*_CONFIRMING)
    hoped = share(int(np.count_nonzero(calls.succeeded)), runs, 2 * math.sqrt(1 - runs / needed)).high
    return share(math.floor(hoped * needed), needed, MARGIN).low >= target.success


def seeds_that_retry(call: SimulatedCall, seeds: range, wanted: int) -> Bits:
    """Where failures are rare, an ordinary sample holds too few retries to say how long they take."""
    eager = call.under(dataclasses.replace(call.policy, attempts=2, base_delay=0, deadline=None))
    found = [as_bits(range(0))]
    for first in range(0, LARGEST_SAMPLE, RETRYING_SAMPLE):
        chunk = as_bits(seeds[first : first + RETRYING_SAMPLE])
        calls = ended_calls(eager, chunk)
        found.append(np.compress(calls.attempts > 1, chunk))
        if sum(map(len, found)) >= wanted or not (call.depends_on_luck or len(found[-1])):
            break
    return np.concatenate(found)[:wanted]


def _p95_ceiling(call: SimulatedCall, attempts: int, durations: Floats, margin: float = MARGIN) -> float:
    """With too few calls to tell, the worst case stands in."""
    if not len(durations):
        return 0.0
    ceiling = percentile_ceiling(durations, 0.95, margin)
    return (
        ceiling if ceiling < math.inf else call.under(dataclasses.replace(call.policy, attempts=attempts)).worst_case()
    )


def _success_with_margin(failure: float) -> float:
    """An exact rate needs a margin too: one that only equals the target would miss it in half of all checks."""
    failure = min(1.0, failure)
    sample = max(200_000, 1_000 / failure) if failure else math.inf
    return 1 - failure - MARGIN * math.sqrt(failure * (1 - failure) / sample) - (_ROUNDING if failure else 0)
