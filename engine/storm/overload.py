"""Callers retry against one server of limited capacity, which works first in, first out, and has an outage.

The nesting, from outside in: retry policy, retry budget, circuit breaker, timeout, queue, server. The server also
serves attempts whose caller has stopped waiting, which is how retries can keep it down after the outage has ended.
A run leaves counts by the second, and no record of single calls.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count

from ..resilience import wait_ranges
from ..text import say
from .cures import Breaker, Budget, Phase
from .draws import Stream, arrival_times, uniforms
from .settings import Overload
from .work_limit import WorkLimit


@dataclass(slots=True)
class Second:
    """Attempts count in the second in which they are sent, results in the one in which the caller learns of them."""

    second: int
    calls: int = 0
    attempts: int = 0
    goodput: int = 0
    errors: int = 0
    timeouts: int = 0
    refused: int = 0
    blocked: int = 0
    lost: int = 0
    queue: int = 0

    @property
    def answered(self) -> int:
        return self.goodput + self.errors

    @property
    def unanswered(self) -> int:
        return self.timeouts + self.refused + self.blocked


@dataclass(frozen=True)
class History:
    series: list[Second]
    breaker: list[Phase]

    @property
    def calls(self) -> int:
        return sum(row.calls for row in self.series)

    @property
    def attempts(self) -> int:
        return sum(row.attempts for row in self.series)

    @property
    def succeeded(self) -> int:
        return sum(row.goodput for row in self.series)

    @property
    def lost(self) -> int:
        return sum(row.lost for row in self.series)

    @property
    def unfinished(self) -> int:
        return self.calls - self.succeeded - self.lost

    @property
    def success_rate(self) -> float | None:
        """Of the calls that ended."""
        ended = self.succeeded + self.lost
        return self.succeeded / ended if ended else None

    @property
    def load(self) -> float | None:
        """Attempts sent for each new call."""
        return self.attempts / self.calls if self.calls else None


class _Service:
    """Every attempt takes the same time and none leaves the queue, so its end is known as it arrives."""

    def __init__(self, capacity: float, outage: tuple[float, float] | None, queue_limit: int | None) -> None:
        self._service_time = 1 / capacity
        self._down_from, self._down_until = outage or (math.inf, math.inf)
        self._queue_limit = math.inf if queue_limit is None else queue_limit
        self._free_at = 0.0
        self._starts: deque[float] = deque()

    def accept(self, now: float) -> float | None:
        """When this attempt will have been served, or None if the queue is full."""
        start = max(now, self._free_at)
        if self._down_from <= start < self._down_until:
            start = self._down_until
        if start > now:
            if self.queue_length(now) >= self._queue_limit:
                return None
            self._starts.append(start)
        self._free_at = start + self._service_time
        if start < self._down_from <= self._free_at:
            # The outage pauses the attempt in hand.
            self._free_at += self._down_until - self._down_from
        return self._free_at

    def queue_length(self, now: float) -> int:
        """The attempts that wait, without the one being served."""
        starts = self._starts
        while starts and starts[0] <= now:
            starts.popleft()
        return len(starts)


_LESS_WORK = say("storm.input.less_overload")
# A row shows the queue as its second ends, before anything that happens on the stroke of the next.
_INSTANT = 1e-9


def run_overload(storm: Overload, work_limit: WorkLimit | None = None) -> History:
    """Raises InputError if it is too much work."""
    work_limit = work_limit or WorkLimit()
    work_limit.require(fewest_attempts(storm), _LESS_WORK)
    return _Simulation(storm, work_limit).run()


def fewest_attempts(storm: Overload) -> float:
    """Every call makes one attempt, and a call that cannot succeed makes all, if nothing cuts it short."""
    policy, calls = storm.policy, storm.rate * storm.seconds
    if storm.budget or storm.breaker or policy.deadline or policy.timeout is None:
        return calls
    longest_call = sum(policy.timeout + wait.longest for wait in wait_ranges(policy))
    early_enough = storm.rate * max(0, storm.seconds - longest_call)
    down_from, down_until = storm.outage_in_run or (0, 0)
    servable = storm.capacity * (storm.seconds - (down_until - down_from))
    doomed = max(early_enough - servable, early_enough * storm.failure_probability**policy.attempts)
    return calls + doomed * (policy.attempts - 1)


@dataclass(slots=True)
class _Call:
    started: float
    attempt: int = 0
    previous_wait: float | None = None
    ticket: int = 0


_Step = Callable[[float, _Call], None]


class _Simulation:
    def __init__(self, storm: Overload, work_limit: WorkLimit) -> None:
        self._storm, self._policy, self._work_limit = storm, storm.policy, work_limit
        self._service = _Service(storm.capacity, storm.outage, storm.queue_limit)
        self._budget = Budget(storm.budget) if storm.budget else None
        self._breaker = Breaker(storm.breaker) if storm.breaker else None
        self._failure_draws = uniforms(storm.seed, Stream.FAILURES)
        self._jitter_draws = uniforms(storm.seed, Stream.JITTER)
        # The next step of each unfinished call, by time and then by order of scheduling.
        self._agenda: list[tuple[float, int, _Step, _Call]] = []
        self._order = count()
        self._row = Second(0)

    def run(self) -> History:
        series = []
        arrivals = arrival_times(self._storm.seed, self._storm.rate)
        arrival = next(arrivals)
        for second in range(self._storm.seconds):
            self._row = Second(second)
            while arrival < second + 1:
                self._catch_up(arrival)
                self._row.calls += 1
                self._attempt(arrival, _Call(arrival))
                arrival = next(arrivals)
            self._catch_up(second + 1)
            self._row.queue = self._service.queue_length(second + 1 - _INSTANT)
            series.append(self._row)
        self._agenda.clear()  # Its steps refer back to this object, which would keep both from being freed.
        return History(series, self._breaker.phases(self._storm.seconds) if self._breaker else [])

    def _catch_up(self, until: float) -> None:
        agenda = self._agenda
        while agenda and agenda[0][0] < until:
            now, _, step, call = heappop(agenda)
            step(now, call)

    def _schedule(self, time: float, step: _Step, call: _Call) -> None:
        heappush(self._agenda, (time, next(self._order), step, call))

    def _attempt(self, now: float, call: _Call) -> None:
        self._work_limit.spend(_LESS_WORK)
        if self._breaker:
            ticket = self._breaker.admit(now)
            if ticket is None:
                # Failing fast is the breaker's purpose, so this is not retried.
                self._row.blocked += 1
                self._row.lost += 1
                return
            call.ticket = ticket
        call.attempt += 1
        self._row.attempts += 1

        served = self._service.accept(now)
        if served is None:
            self._row.refused += 1
            self._retry_or_give_up(now, call)
            return
        fails = next(self._failure_draws) < self._storm.failure_probability
        allowed = self._policy.time_allowed(now - call.started)
        if allowed is not None and served >= now + allowed:
            self._schedule(now + allowed, self._time_out, call)
        else:
            self._schedule(served, self._fail if fails else self._succeed, call)

    def _succeed(self, now: float, call: _Call) -> None:
        self._row.goodput += 1
        if self._budget:
            self._budget.earn()
        if self._breaker:
            self._breaker.record(call.ticket, now, ok=True)

    def _fail(self, now: float, call: _Call) -> None:
        self._row.errors += 1
        self._retry_or_give_up(now, call)

    def _time_out(self, now: float, call: _Call) -> None:
        self._row.timeouts += 1
        self._retry_or_give_up(now, call)

    def _retry_or_give_up(self, now: float, call: _Call) -> None:
        if self._breaker:
            self._breaker.record(call.ticket, now, ok=False)
        decision = self._policy.decide(
            call.attempt, elapsed=now - call.started, draw=next(self._jitter_draws), previous_wait=call.previous_wait
        )
        if isinstance(decision, str) or (self._budget and not self._budget.spend()):
            self._row.lost += 1
        else:
            call.previous_wait = decision
            self._schedule(now + decision, self._attempt, call)
