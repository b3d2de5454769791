"""Many clients race to update one versioned row."""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heapify, heappop, heapreplace

from ..resilience import Policy
from ..text import say
from .draws import Stream, network_legs, uniforms
from .settings import Contention
from .work_limit import WorkLimit

LESS_WORK = say("storm.input.less_contention")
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
    work_limit.require(storm.clients * storm.trials, LESS_WORK)
    legs, draws = network_legs(storm.seed), uniforms(storm.seed, Stream.JITTER)
    policy, left_before = storm.policy, work_limit.left
    seconds, calls = 0.0, 0
    for done in range(1, storm.trials + 1):
        seconds += _trial(storm.clients, policy, legs, draws, work_limit)
        calls = left_before - work_limit.left
        if calls >= ENOUGH_TO_FORECAST:
            work_limit.require(FORECAST_MARGIN * calls / done * (storm.trials - done), LESS_WORK)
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
        work_limit.spend(LESS_WORK)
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
