"""A service with a rate limit, and the whole stream of calls that meets it.

Here one call cannot be simulated alone, because its retries use up the limit that the other calls need. So the stream
is played once, attempt by attempt, with `Policy.decide`. A run then takes the place of one of its calls, and meets
exactly what that call met.
"""

import dataclasses
import heapq
import math
import random
from array import array
from bisect import bisect
from collections import Counter, deque
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, chain, cycle, islice
from typing import get_args

from .faults import (
    HANG_WITHOUT_TIMEOUT,
    HANGING_FAILURES,
    TRANSIENT_FAILURES,
    Failure,
    Fault,
    Faults,
    Pace,
    RateLimit,
    RecurringOutages,
)
from .luck import Luck, Purpose
from .retrying import Policy

STREAM_CALLS, FEWEST_CALLS, ATTEMPTS_TO_PLAY = 40_000, 5_000, 80_000
# Under a larger limit, each simulated call stands for several, so that the stream still spans many windows.
LARGEST_LIMIT = 300
# Calls before and after those that count, so that these meet a service that is as busy as ever.
MARGIN_CALLS = 3_000
JAMMED_CALLS = 1_000
MOST_OUTAGES = 100_000
_FAILURES: tuple[Failure | None, ...] = (None, *get_args(Failure))
_NO_TURN = Fault("rate_limit", 0, None)


def calls_per_entry(limit_calls: float) -> float:
    """How many real calls one call of the stream stands for."""
    return max(1, limit_calls / LARGEST_LIMIT)


class Limiter:
    """The service's side: whether it accepts an attempt. Attempts must come in the order of time."""

    def __init__(self, limit: RateLimit) -> None:
        self._limit, self._calls = limit, min(limit.calls, LARGEST_LIMIT)
        self._counted: deque[float] = deque()
        self._window_ends = self._tokens = self._refilled_at = 0.0

    def accepts(self, now: float) -> bool:
        limit, counted = self._limit, self._counted
        if limit.kind == "token_bucket":
            self._tokens = min(self._calls, self._tokens + (now - self._refilled_at) * self._calls / limit.per)
            self._refilled_at, has_room = now, self._tokens >= 1
            self._tokens -= has_room
            return has_room
        if limit.kind == "sliding_window":
            while counted and counted[0] <= now - limit.per:
                counted.popleft()
        elif now >= self._window_ends:
            counted.clear()
            self._window_ends = limit.per + (now - now % limit.per if limit.kind == "fixed_window" else now)
        has_room = len(counted) + 1 <= self._calls
        if has_room or limit.counts_rejected:
            counted.append(now)
        return has_room


class Pacer:
    """The caller's side: a queue that lets so many attempts start in any stretch of `per` seconds."""

    def __init__(self, pace: Pace, weight: float) -> None:
        calls = max(1, math.floor(pace.calls / weight))
        self._per, self._longest_wait = pace.per * calls * weight / pace.calls, pace.longest_wait
        self._turns = deque([-math.inf] * calls, maxlen=calls)

    def turn(self, now: float) -> float | None:
        """When an attempt may start. None if that is too long to wait."""
        turn = max(now, self._turns[0] + self._per)
        if turn - now > self._longest_wait:
            return None
        self._turns.append(turn)
        return turn


@dataclass(slots=True)
class _Call:
    began: float
    in_outage: bool
    queued: float = 0.0
    has_turn: bool = False
    wait: float | None = None
    ended: float = 0.0
    # For each attempt: what it met, whether it ran out of time, and the jitter that was drawn after it.
    met: list[tuple[Fault, bool, float]] = field(default_factory=list)


class Stream:
    """How each call ended, in the order in which they began. Streams are kept, so they hold only plain numbers.

    `last` is the failure of each call's last attempt. `sent` and `rejected` count attempts by the minute.
    """

    def __init__(self, calls: list[_Call], sent: Counter[int], rejected: Counter[int]) -> None:
        self.durations = array("d", (call.ended - call.began for call in calls))
        self.queued = array("d", (call.queued for call in calls))
        self.attempts = array("B", (len(call.met) for call in calls))
        self.last = [_ending(*call.met[-1][:2]) for call in calls]
        self.unanswered = array("B", (sum(_ending(*met[:2]) in HANGING_FAILURES for met in c.met) for c in calls))
        self.minutes = range(int(calls[0].began / 60), int(calls[-1].began / 60) + 1)
        self.sent, self.rejected = sent, rejected
        self._by_state = [array("i", (n for n, c in enumerate(calls) if c.in_outage == down)) for down in (0, 1)]
        self._firsts = array("i", accumulate(self.attempts, initial=0))
        self._met = array("d")
        for (failure, latency, hang), _, jitter in chain.from_iterable(call.met for call in calls):
            self._met.extend((_FAILURES.index(failure), latency, math.nan if hang is None else hang, jitter))

    def calls_that_began(self, *, in_outage: bool) -> "array[int]":
        """A run that begins in an outage takes the place of a call that did, so shared outages stay shared."""
        return self._by_state[in_outage] or self._by_state[not in_outage]

    def attempt(self, call: int, number: int) -> tuple[Fault, float]:
        """What the attempt met, and the jitter that was drawn after it."""
        place = 4 * (self._firsts[call] + min(number, self.attempts[call]) - 1)
        failure, latency, hang, jitter = self._met[place : place + 4]
        return Fault(_FAILURES[int(failure)], latency, None if math.isnan(hang) else hang), jitter


def _ending(fault: Fault, was_cut: bool) -> Failure | None:
    return "timeout" if was_cut else fault.failure


@lru_cache(maxsize=64)
def stream_of(faults: Faults, policy: Policy, stop_on_permanent: bool) -> Stream:
    """The same for every seed. `faults` must have a rate limit."""
    assert faults.rate_limit
    return _Play(faults, faults.rate_limit, policy, stop_on_permanent).stream()


class _Dice(Luck):
    """A stream is always played from its start, so it can take its numbers from a plain generator, which is quicker."""

    def __init__(self) -> None:
        self.random = random.Random(0).random

    def uniform(self, attempt: int, purpose: Purpose) -> float:
        return self.random()


class _Play:
    def __init__(self, faults: Faults, limit: RateLimit, policy: Policy, stop_on_permanent: bool) -> None:
        self._limit, self._policy, self._stop_on_permanent = limit, policy, stop_on_permanent
        self._usual = dataclasses.replace(faults, script=(), outage=None, outages=None, more_outages=())
        self._rejecting = dataclasses.replace(self._usual, failure_probability=1, failure="rate_limit", failure_mix=())
        self._limiter, self._dice = Limiter(limit), _Dice()
        self._pacer = limit.pace and Pacer(limit.pace, calls_per_entry(limit.calls))
        self._starts = _starts(limit, max(FEWEST_CALLS, min(STREAM_CALLS, ATTEMPTS_TO_PLAY // policy.attempts)))
        self._jam_ends = self._starts[JAMMED_CALLS] if limit.after_jam else 0
        self._outages = [(self._edges(outages), outages.during) for outages in faults.recurring]
        self._sent, self._rejected = Counter[int](), Counter[int]()

    def stream(self) -> Stream:
        edges = self._outages[0][0] if self._outages else []
        calls = [_Call(start, bisect(edges, start) % 2 == 1) for start in self._starts]
        due: list[tuple[float, int]] = []
        for fresh, start in enumerate([*self._starts, math.inf]):
            while due and due[0][0] <= start:
                now, number = heapq.heappop(due)
                if (again := self._step(calls[number], now)) is not None:
                    heapq.heappush(due, (again, number))
            heapq.heappush(due, (start, fresh))
        return Stream(calls[MARGIN_CALLS:-MARGIN_CALLS], self._sent, self._rejected)

    def _edges(self, outages: RecurringOutages) -> list[float]:
        """Where one sort of outage begins and ends, in turn, until well after the last call has begun."""
        intervals = outages.cycle.intervals(1.1 * self._starts[-1], Luck(outages.place, ""))
        return list(chain.from_iterable(islice(intervals, MOST_OUTAGES)))

    def _step(self, call: _Call, now: float) -> float | None:
        """Waits for a turn, or makes an attempt. The result is when the call goes on, if it does."""
        if not self._pacer or call.has_turn:
            call.has_turn = False
            return self._attempt(call, now, self._send(now))
        if (turn := self._pacer.turn(now)) is None:
            return self._attempt(call, now, _NO_TURN)
        call.queued, call.has_turn = call.queued + turn - now, True
        return turn

    def _send(self, now: float) -> Fault:
        self._sent[minute := int(now / 60)] += 1
        state = next((during for edges, during in self._outages if bisect(edges, now) % 2), self._usual)
        if not self._limiter.accepts(now) or now < self._jam_ends:
            self._rejected[minute] += 1
            state = self._rejecting
        return state.fault(1, now, self._dice)

    def _attempt(self, call: _Call, now: float, fault: Fault) -> float | None:
        # Waiting for a turn counts against neither the timeout nor the deadline.
        policy, elapsed, (failure, lasts, hang) = self._policy, now - call.began - call.queued, fault
        if failure in HANGING_FAILURES:
            lasts = (policy.timeout or HANG_WITHOUT_TIMEOUT) if hang is None else hang
        allowed = policy.time_allowed(elapsed)
        was_cut = allowed is not None and lasts >= allowed and lasts > 0
        if was_cut and allowed is not None:
            failure, lasts = "timeout", allowed
        call.ended, draw = now + lasts, self._dice.random()
        call.met.append((fault, was_cut, draw))
        if failure in (None, "empty"):
            return None
        decision = policy.decide(
            len(call.met),
            retryable=failure in TRANSIENT_FAILURES or not self._stop_on_permanent,
            elapsed=elapsed + lasts,
            draw=draw,
            previous_wait=call.wait,
            retry_after=self._usual.retry_after if failure == "rate_limit" else None,
        )
        if isinstance(decision, str):
            return None
        call.wait = decision
        return call.ended + decision


def _starts(limit: RateLimit, count: int) -> list[float]:
    """When each call begins. The gaps are gone through a whole number of times, and scaled to the rate that is sent."""
    weight, luck = calls_per_entry(limit.calls), random.Random(0)
    gaps = [float(gap) for gap in limit.gaps.split()] or [luck.gammavariate(weight, 1) for _ in range(count)]
    scale = len(gaps) * weight / limit.sent / sum(gaps)
    count = math.ceil(count / len(gaps)) * len(gaps) + 2 * MARGIN_CALLS
    return list(accumulate(gap * scale for gap in islice(cycle(gaps), count)))


class Fate:
    """What the attempts of one call in a run meet. Their numbers count every attempt at the target in the run.

    Under a rate limit, the call first waits `queued` seconds for its turn.
    """

    def __init__(
        self, faults: Faults, policy: Policy, luck: Luck, *, start: float, made: int, stop_on_permanent: bool
    ) -> None:
        """The call begins at `start`, when `made` attempts at the target have been made already."""
        self._faults, self._luck, self._made, self.queued = faults, luck, made, 0.0
        self._stream = stream_of(faults, policy, stop_on_permanent) if faults.rate_limit else None
        if self._stream:
            calls = self._stream.calls_that_began(in_outage=bool(faults.outages and faults.outages.is_on(start, luck)))
            # A later call of the run follows the first one closely, so it takes the place of a neighbour.
            self._call = calls[(int(luck.uniform(0, Purpose.FAILURE) * len(calls)) + made) % len(calls)]
            self.queued = self._stream.queued[self._call]

    def fault(self, attempt: int, start: float) -> Fault:
        if self._stream and not self._faults.is_fixed(attempt, start):
            return self._stream.attempt(self._call, attempt - self._made)[0]
        return self._faults.fault(attempt, start, self._luck)

    def jitter_draw(self, attempt: int) -> float:
        if self._stream:
            return self._stream.attempt(self._call, attempt - self._made)[1]
        return self._luck.uniform(attempt, Purpose.JITTER)
