"""Many clients race to update one versioned row, under five ways to wait.

The model is that of AWS's "Exponential Backoff And Jitter": a client reads the row and writes it back, each message
takes about 10 ms, and a write fails if another has succeeded since the read. The server itself takes no time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heapify, heappop, heapreplace
from statistics import median
from typing import Literal, get_args

import numpy as np

from ..resilience import Jitter, Policy
from ..text import say
from .draws import Stream, network_legs, uniforms
from .settings import Contention
from .work_limit import WorkLimit

_LESS_WORK = say("storm.input.less_contention")
# Trials are much alike, so the first few tell whether the rest will fit.
ENOUGH_TO_FORECAST = 10_000
FORECAST_MARGIN = 0.9


@dataclass(frozen=True)
class Race:
    """Means over the trials."""

    calls: float
    duration: float


def run_contention(storm: Contention, work_limit: WorkLimit | None = None) -> Race:
    """Raises InputError if it is too much work."""
    work_limit = work_limit or WorkLimit()
    work_limit.require(storm.clients * storm.trials, _LESS_WORK)
    legs, draws = network_legs(storm.seed), uniforms(storm.seed, Stream.JITTER)
    policy, left_before = storm.policy, work_limit.left
    seconds, calls = 0.0, 0
    for done in range(1, storm.trials + 1):
        seconds += _trial(storm.clients, policy, legs, draws, work_limit)
        calls = left_before - work_limit.left
        if calls >= ENOUGH_TO_FORECAST:
            work_limit.require(FORECAST_MARGIN * calls / done * (storm.trials - done), _LESS_WORK)
    return Race(calls=calls / storm.trials, duration=seconds / storm.trials)


def write_times(storm: Contention, work_limit: WorkLimit | None = None) -> list[float]:
    """When each write of the first trial reaches the row."""
    times: list[float] = []
    legs, draws = network_legs(storm.seed), uniforms(storm.seed, Stream.JITTER)
    _trial(storm.clients, storm.policy, legs, draws, work_limit or WorkLimit(), times)
    return times


def _trial(
    clients: int,
    policy: Policy,
    legs: Iterator[float],
    draws: Iterator[float],
    work_limit: WorkLimit,
    times: list[float] | None = None,
) -> float:
    """The time at which the last client hears of its success.

    A write fails exactly when another has succeeded since its read, so reads need no events of their own.
    """
    # Each client's next write: when it arrives, when its read did, its attempt, and the wait before it.
    writes: list[tuple[float, float, int, float | None]] = []
    for _ in range(clients):
        read_at = next(legs)
        writes.append((read_at + next(legs) + next(legs), read_at, 1, None))
    heapify(writes)

    last_change = finished = 0.0
    while writes:
        work_limit.spend(_LESS_WORK)
        now, read_at, attempt, previous_wait = writes[0]
        if times is not None:
            times.append(now)
        replied = now + next(legs)
        if read_at >= last_change:
            last_change, finished = now, max(finished, replied)
            heappop(writes)
        else:
            # Attempts are unlimited, so the policy's decision is always its wait.
            wait = policy.wait(attempt, next(draws), previous_wait)
            read_at = replied + wait + next(legs)
            heapreplace(writes, (read_at + next(legs) + next(legs), read_at, attempt + 1, wait))
    return finished


Strategy = Literal["no_wait", Jitter]
STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)

CROWD_STEPS = 5
ARRIVAL_BINS = 100


@dataclass(frozen=True)
class Arrivals:
    """Writes in each bin of `width` seconds from 0, and how many came after the last bin."""

    width: float
    counts: list[int]
    later: int

    @property
    def until(self) -> float:
        return self.width * len(self.counts)

    def bins(self) -> list[tuple[float, float, int]]:
        """Start, end and writes."""
        return [(place * self.width, (place + 1) * self.width, count) for place, count in enumerate(self.counts)]


@dataclass(frozen=True)
class Comparison:
    """`races` is by strategy, then by number of clients."""

    races: dict[Strategy, dict[int, Race]]
    arrivals: dict[Strategy, Arrivals]


def strategy_of(storm: Contention) -> Strategy:
    return storm.retry.jitter if storm.policy.backoff(1) else "no_wait"


def with_strategy(storm: Contention, strategy: Strategy) -> Contention:
    change = {"base_delay": 0.0, "jitter": "none"} if strategy == "no_wait" else {"jitter": strategy}
    return storm.model_copy(update={"retry": storm.retry.model_copy(update=change)})


def compare_strategies(storm: Contention, work_limit: WorkLimit | None = None) -> Comparison:
    """Raises InputError if it is too much work."""
    work_limit = work_limit or WorkLimit()
    crowds = sorted({1, *(max(1, storm.clients * step // CROWD_STEPS) for step in range(1, CROWD_STEPS + 1))})
    work_limit.require(len(STRATEGIES) * (sum(crowds) * storm.trials + storm.clients), _LESS_WORK)
    storms = {strategy: with_strategy(storm, strategy) for strategy in STRATEGIES}
    races = {
        strategy: {crowd: run_contention(each.model_copy(update={"clients": crowd}), work_limit) for crowd in crowds}
        for strategy, each in storms.items()
    }
    return Comparison(races, compare_arrivals(storm, work_limit))


def compare_arrivals(storm: Contention, work_limit: WorkLimit) -> dict[Strategy, Arrivals]:
    """Each strategy's first trial, on one time axis."""
    times = {strategy: write_times(with_strategy(storm, strategy), work_limit) for strategy in STRATEGIES}
    # Plain backoff can take ten times as long as the rest; an axis that fitted it would hide them.
    until = median(each[-1] for each in times.values())
    return {strategy: _binned(each, until) for strategy, each in times.items()}


def _binned(times: list[float], until: float) -> Arrivals:
    counts, _ = np.histogram(times, bins=ARRIVAL_BINS, range=(0, until))
    return Arrivals(until / ARRIVAL_BINS, counts.tolist(), len(times) - int(counts.sum()))
