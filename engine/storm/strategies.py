"""Five ways to wait, side by side in the race for one row."""

from dataclasses import dataclass
from statistics import median
from typing import Literal, get_args

import numpy as np

from ..resilience import Jitter
from .contention import LESS_WORK, Race, run_contention, write_times
from .settings import Contention
from .work_limit import WorkLimit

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
    work_limit.require(len(STRATEGIES) * (sum(crowds) * storm.trials + storm.clients), LESS_WORK)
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
