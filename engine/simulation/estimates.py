"""What many calls come to: figures from samples, with how far they can be trusted."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .draws import Floats
from .fast_path import CallResults, simulate_calls
from .simulated_call import SimulatedCall
from .workload import Progress, unwatched

# Standard errors to each side of a 95% interval.
Z_95 = 1.96
BATCHES = 40
LEVELS = (0.5, 0.95, 0.99)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        """Of a difference: 0 when its interval holds zero, so that it may be noise."""
        return (self.low > 0) - (self.high < 0)


class Percentiles(NamedTuple):
    p50: float
    p95: float
    p99: float
    max: float


def share(count: int, total: int, z: float = Z_95) -> Estimate:
    """With Wilson's interval, which stays honest at 0% and 100%."""
    middle = (count + z * z / 2) / (total + z * z)
    reach = z * math.sqrt(count * (total - count) / total + z * z / 4) / (total + z * z)
    return Estimate(count / total, middle - reach if count else 0.0, middle + reach if count < total else 1.0)


def mean(values: Floats) -> Estimate:
    middle = float(values.mean())
    reach = Z_95 * float(values.std(ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else math.inf
    return Estimate(middle, middle - reach, middle + reach)


def rank(level: float, count: int) -> int:
    """The position, in sorted order, of the least value that `level` of the sample does not exceed."""
    return max(0, math.ceil(round(level * count, 6)) - 1)


def percentile(values: Floats, level: float) -> float:
    return _at_levels(values.copy(), level)[0]


def percentiles(values: Floats, *, may_reorder: bool = False) -> Percentiles:
    return Percentiles(*_at_levels(values if may_reorder else values.copy(), *LEVELS))


def _at_levels(values: Floats, *levels: float) -> list[float]:
    """Values that really occurred, and then the largest. It reorders them.

    For a lone rank, NumPy is slow where many values are equal.
    """
    ranks = [rank(level, len(values)) for level in (*levels, 1)]
    # Unless a float is negative, its bits rank as it does, and whole numbers compare a third faster.
    (values if values.min() < 0 else values.view(np.int64)).partition(ranks)
    return [float(value) for value in values[ranks]]


def percentile_ceiling(values: Floats, level: float, z: float) -> float:
    """What the true percentile is very unlikely to exceed. Infinite if the sample is too small to tell."""
    raised = level + z * math.sqrt(level * (1 - level) / len(values)) if len(values) else math.inf
    return percentile(values, raised) if raised < 1 else math.inf


@dataclass(frozen=True, slots=True)
class CallSummary:
    """`resent` is the share of calls that sent a write again after an attempt with no reply."""

    runs: int
    success: Estimate
    attempts_per_call: float
    duration: Percentiles
    resent: float

    def as_json(self) -> dict[str, Any]:
        return {
            "runs": self.runs,
            "success_rate": self.success.value,
            "success_interval": [self.success.low, self.success.high],
            "attempts_per_call": self.attempts_per_call,
            "duration": self.duration._asdict(),
            "resent_write": self.resent,
        }


def summarize_calls(calls: CallResults, *, may_reorder: bool = False) -> CallSummary:
    """If it `may_reorder` the durations, it needs no copy of them."""
    runs = len(calls.durations)
    success = share(int(np.count_nonzero(calls.succeeded)), runs)
    return CallSummary(
        runs,
        success,
        int(calls.attempts.sum()) / runs,
        percentiles(calls.durations, may_reorder=may_reorder),
        int(np.count_nonzero(calls.resent)) / runs,
    )


def summarize_many(call: SimulatedCall, seeds: range, progress: Progress = unwatched) -> CallSummary:
    summary = summarize_calls(simulate_calls(call, seeds, progress), may_reorder=True)
    if not call.faults.rate_limit:
        return summary
    # However many runs there are, they only repeat the calls of one stream.
    (value, low, high), reach = summary.success, Z_95 * stream_error(call, len(call.stream.last))
    return dataclasses.replace(summary, success=Estimate(value, max(0, low - reach), min(1, high + reach)))


def stream_error(call: SimulatedCall, calls: int) -> float:
    """The standard error of the success rate of so many calls in a row, under a rate limit.

    Neighbours share their fate, so it is read off whole batches of them.
    """
    worked = np.array([failure is None for failure in call.stream.last])
    rates = [batch.mean() for batch in np.array_split(worked, BATCHES)]
    return float(np.std(rates, ddof=1)) * math.sqrt(len(worked) / BATCHES / calls)


def retried_durations(calls: CallResults) -> Floats:
    return np.compress(calls.attempts > 1, calls.durations)


def retried_p95(calls: CallResults) -> float | None:
    """None when no call retried."""
    durations = retried_durations(calls)
    return percentile(durations, 0.95) if len(durations) else None
