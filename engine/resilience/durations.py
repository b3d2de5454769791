"""How long something takes, when it is not the same each time. Times are seconds."""

import math
from array import array
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from statistics import NormalDist

from .clock import snap
from .luck import Luck, Purpose

LONGEST_LATENCY = 86_400.0
# An attempt that takes exactly its timeout is cut off, so a timeout meant to spare it is this much longer.
JUST_OVER = 1.001
_NORMAL = NormalDist()
_PIECES = 8


@dataclass(frozen=True)
class LogNormal:
    """`spread` is the standard deviation of the logarithm. At 0, every draw is the median."""

    median: float
    spread: float = 0

    @property
    def bounds(self) -> tuple[float, float]:
        return (0, LONGEST_LATENCY) if self.median and self.spread else (self.median, self.median)

    def at(self, share: float) -> float:
        """The time that this share of draws does not exceed."""
        return min(LONGEST_LATENCY, self.median * math.exp(self.spread * _NORMAL.inv_cdf(share)))

    def share_reaching(self, seconds: float) -> float:
        """The share of draws that take this long or longer."""
        shortest, longest = self.bounds
        if shortest == longest or not 0 < seconds <= longest:
            return float(snap(longest) >= snap(seconds))
        return _NORMAL.cdf(math.log(self.median / seconds) / self.spread)

    def draw(self, attempt: int, luck: Luck) -> float:
        if not self.spread:
            return self.median
        return min(LONGEST_LATENCY, self.median * math.exp(self.spread * luck.normal(attempt)))


@dataclass(frozen=True)
class PercentileCurve:
    """Any shape, as straight lines between percentiles. `shares` rise from 0 to 1, and `seconds` never fall."""

    shares: tuple[float, ...]
    seconds: tuple[float, ...]

    @classmethod
    def through(cls, points: dict[float, float]) -> "PercentileCurve":
        """Level before the first share and after the last."""
        whole = {0.0: points[min(points)], 1.0: points[max(points)]} | points
        return cls(tuple(sorted(whole)), tuple(whole[share] for share in sorted(whole)))

    @property
    def median(self) -> float:
        return self.at(0.5)

    @property
    def bounds(self) -> tuple[float, float]:
        return self.seconds[0], self.seconds[-1]

    @cached_property
    def arrays(self) -> tuple["array[float]", "array[float]"]:
        """`shares` and `seconds` in a form that NumPy reads without converting each number."""
        return array("d", self.shares), array("d", self.seconds)

    @cached_property
    def mean(self) -> float:
        points = pairwise(zip(self.shares, self.seconds, strict=True))
        return sum((high - low) * (short + long) / 2 for (low, short), (high, long) in points)

    @cached_property
    def remaining(self) -> "PercentileCurve":
        """The time left for whoever arrives at a random moment, and so more often during a long one.

        Its density is `share_reaching`, scaled to add up to 1.
        """
        corners = pairwise(sorted({0.0, *self.seconds}))
        times = [0.0, *(low + (high - low) * (i + 1) / _PIECES for low, high in corners for i in range(_PIECES))]
        strips = ((end - start) * self.share_reaching((start + end) / 2) for start, end in pairwise(times))
        areas = [0.0, *accumulate(strips)]
        return PercentileCurve.through({area / areas[-1]: time for area, time in zip(areas, times, strict=True)})

    def at(self, share: float) -> float:
        """The time that this share of draws does not exceed."""
        upper = min(bisect_right(self.shares, share), len(self.shares) - 1)
        return _on_the_line(share, self.shares, self.seconds, upper)

    def share_reaching(self, seconds: float) -> float:
        """The share of draws that take this long or longer."""
        upper = bisect_left(self.seconds, snap(seconds))
        if upper in (0, len(self.seconds)):
            return float(upper == 0)
        return 1 - _on_the_line(seconds, self.seconds, self.shares, upper)

    def draw(self, attempt: int, luck: Luck) -> float:
        return self.at(luck.uniform(attempt, Purpose.LATENCY_RADIUS))


Latency = LogNormal | PercentileCurve


def varies(latency: Latency) -> bool:
    return latency.bounds[0] < latency.bounds[1]


def _on_the_line(x: float, xs: tuple[float, ...], ys: tuple[float, ...], upper: int) -> float:
    slope = (ys[upper] - ys[upper - 1]) / (xs[upper] - xs[upper - 1])
    return slope * (x - xs[upper - 1]) + ys[upper - 1]
