"""Figures from samples, with how far they can be trusted."""

import math
from typing import NamedTuple

import numpy as np

from .draws import Floats

# Standard errors to each side of a 95% interval.
Z_95 = 1.96
BRACKET_SAMPLE = 20_000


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
    """A value that really occurred.

    `np.partition` slows down sevenfold when many values are equal, as durations are. So a sorted sample brackets
    the answer, and only what lies inside the bracket is sorted (Floyd and Rivest's idea).
    """
    position = rank(level, len(values))
    if len(values) > 2 * BRACKET_SAMPLE:
        sample, reach = np.sort(values[:BRACKET_SAMPLE]), 5 * math.sqrt(level * (1 - level) / BRACKET_SAMPLE)
        low, high = (sample[rank(min(1, level + side * reach), BRACKET_SAMPLE)] for side in (-1, 1))
        above = values > low
        place = position - (len(values) - int(np.count_nonzero(above)))
        if place < 0 and np.count_nonzero(values < low) <= position:
            return float(low)
        inside = np.compress(above & (values < high), values)
        if 0 <= place < len(inside):
            return float(np.sort(inside)[place])
        if place >= 0 and position < np.count_nonzero(values <= high):
            return float(high)
    return float(np.sort(values)[position])


def percentiles(values: Floats) -> Percentiles:
    return Percentiles(percentile(values, 0.5), percentile(values, 0.95), percentile(values, 0.99), float(values.max()))


def percentile_ceiling(values: Floats, level: float, z: float) -> float:
    """What the true percentile is very unlikely to exceed. Infinite if the sample is too small to tell."""
    raised = level + z * math.sqrt(level * (1 - level) / len(values)) if len(values) else math.inf
    return percentile(values, raised) if raised < 1 else math.inf
