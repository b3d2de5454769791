"""Advice under a rate limit, where each setting is judged on the whole stream of calls with its retries.

Every stream begins with the service jammed. Retries that count against a limit can keep it shut for good, and a
setting that would not recover from one bad minute is never advised, however well it does until then.
"""

import dataclasses
import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...resilience import Pace, RateLimit, wait_ranges
from ...scenario import MAX_SECONDS, ToolSettings
from ...simulation import (
    Z_95,
    Estimate,
    SimulatedCall,
    retried_p95,
    share,
    simulate_calls,
    stream_error,
    summarize_calls,
)
from ...text import Message, say
from ..caveats import ample_timeout
from ..wording import percent, points
from .candidates import BASE_DELAYS, Family, roomy_timeout, round_up
from .trials import MARGIN, Confirmed, Goal

ATTEMPTS = (1, 2, 3, 4, 5, 6, 8, 11, 15, 20)
RUNS = 100_000
# Near a limit, 1% more calls can cost 3 points of success. So a rate is stated this many standard errors low, for the
# size of the log, but within a cap: it must still describe the log's own traffic. The cap is wider for a pattern of
# calls, of which the log is only one sample, than for calls at random, which their rate describes in full.
CAUTION, CAP_AT_RANDOM, CAP_IN_PATTERN = 1.5, 0.01, 0.04
NOTABLE_CAUTION = 0.005
# More attempts must win back this share of the calls that are still lost.
WORTHWHILE = 0.05
# The caller's clock and the service's never quite agree, and a fitted limit is not exact.
PACE_ROOM = 1.02


class Offer(NamedTuple):
    """`caution` is what was taken off the simulated success rate."""

    found: Confirmed
    pace: Pace | None
    p95: float
    caution: float

    @property
    def success(self) -> float:
        return self.found.figures.success.value


def paced(call: SimulatedCall, pace: Pace | None, *, after_jam: bool = False) -> SimulatedCall:
    if not (limit := call.faults.rate_limit):
        return call
    limit = limit._replace(pace=pace, after_jam=after_jam)
    return dataclasses.replace(call, faults=dataclasses.replace(call.faults, rate_limit=limit))


def safe_pace(limit: RateLimit, longest_wait: float) -> Pace:
    """No more calls in any stretch of time than a window of that length, or a bucket that refills in it, accepts."""
    calls = math.floor(limit.calls)
    per = math.ceil(100 * PACE_ROOM * calls / limit.rate) / 100
    return Pace(calls, min(MAX_SECONDS, per), longest_wait)


def limit_notes(call: SimulatedCall, offer: Offer) -> Iterator[Message]:
    limit, pace = call.faults.rate_limit, offer.pace
    if limit and pace and limit.sent > (rate := pace.calls / pace.per):
        yield say("lab.advice.send_fewer", most=math.floor(60 * rate), longer=percent(limit.sent / rate - 1))
    if offer.caution >= NOTABLE_CAUTION:
        yield say("lab.advice.caution", points=points(offer.caution))


class StreamSearch:
    def __init__(
        self, call: SimulatedCall, tool: ToolSettings, seeds: range, most_attempts: int, heartbeat: Callable[[], None]
    ) -> None:
        assert call.faults.rate_limit
        self._call, self._limit, self._sample = call, call.faults.rate_limit, tool.sample
        self._guessed = bool(tool.sample and "guessed_retries" in tool.sample.doubts)
        self._seeds, self._heartbeat = seeds[:RUNS], heartbeat
        self._attempts = [attempts for attempts in ATTEMPTS if attempts <= most_attempts]
        timeout = round_up(max(ample_timeout(tool), roomy_timeout(call)))
        self._family = Family(timeout, False, 2, None, call.retry_after)

    def best(self, target: Goal, *, pacing: bool) -> Offer | None:
        """The fewest attempts that meet the target or, failing that, do about as well as any in its time."""
        best, misses = None, 0
        for attempts in self._attempts:
            if (offer := self._in_time(attempts, target.p95, pacing=pacing)) is None:
                break
            if offer.success >= target.success:
                return offer
            if best is None or offer.success - best.success > WORTHWHILE * (1 - best.success):
                best, misses = offer, 0
            elif (misses := misses + 1) == 2 or offer.success < best.success - WORTHWHILE:
                break
        return best

    def _in_time(self, attempts: int, p95: float, *, pacing: bool) -> Offer | None:
        """With the longest waits that fit, since they spread the retries most."""
        room = p95 - self._call.faults.good_latency.at(0.99)
        for part in (1, 0.5, 0.2) if attempts > 1 or pacing else (1,):
            waiting = max(0, part * room)
            # A paced call waits for its turn at each attempt, and then needs little backoff.
            pace = safe_pace(self._limit, _round_down(waiting / attempts)) if pacing else None
            base_delay = self._longest_delay(attempts, waiting / (4 if pacing else 1))
            offer = self._tried(self._call.under(self._family.policy(attempts, base_delay)), pace)
            if offer.p95 <= p95:
                return offer
        return None

    def _longest_delay(self, attempts: int, seconds: float) -> float:
        def all_waits(base_delay: float) -> float:
            return sum(wait.longest for wait in wait_ranges(self._family.policy(attempts, base_delay)))

        if attempts == 1:
            return self._call.policy.base_delay
        return BASE_DELAYS[max(0, bisect_right(BASE_DELAYS, seconds, key=all_waits) - 1)]

    def _tried(self, call: SimulatedCall, pace: Pace | None) -> Offer:
        self._heartbeat()
        call = paced(call, pace, after_jam=True)
        calls, runs = simulate_calls(call, self._seeds), len(call.stream.last)
        figures, retried = summarize_calls(calls), retried_p95(calls)
        simulated = figures.success.value
        # However well the stream went, it has only so many calls.
        least = simulated - share(round(simulated * runs), runs, MARGIN).low
        error = stream_error(call, self._calls_known(runs))
        cap = CAP_IN_PATTERN if self._limit.gaps or self._guessed else CAP_AT_RANDOM
        caution = min(simulated, max(least, min(cap, CAUTION * error)))
        reach = max(caution, Z_95 * error)
        success = Estimate(simulated - caution, max(0, simulated - reach), min(1, simulated + reach))
        found = Confirmed(call.policy, dataclasses.replace(figures, runs=runs, success=success), retried)
        return Offer(found, pace, max(figures.duration.p95, retried or 0), caution)

    def _calls_known(self, simulated: int) -> int:
        """How many calls the knowledge of the traffic rests on. An estimate of them is worth far fewer."""
        if not self._sample:
            return simulated
        return min(simulated, self._sample.calls // (8 if self._guessed else 1) + 1)


def _round_down(seconds: float) -> float:
    return BASE_DELAYS[max(0, bisect_right(BASE_DELAYS, seconds) - 1)]
