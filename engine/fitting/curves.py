"""Recorded times as the few numbers that a scenario holds."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..resilience import LogNormal
from ..scenario import ENOUGH_CALLS, MAX_SECONDS, MAX_SPREAD, SHORTEST_STRETCH, Durations
from ..simulation import Floats

MOST_POINTS = 24
# Past this size, a closer fit would change no decision.
LARGE_SAMPLE = 20_000
# Standard errors by which a log-normal may miss the sample at any percentile.
LOG_NORMAL_MISS = 2.5
# The share of all the time in outages that one straight piece of their lengths' curve may misplace.
STRETCH_MISS = 0.002

# From a piece's shares and times, how far a straight line is from each of them. Below 1 is near enough.
_Miss = Callable[[Floats, Floats], Floats]


def latency_keys(ordered: Floats) -> dict[str, Any]:
    """A median and a spread where a log-normal fits, and percentiles where it does not.

    A handful of times fit any curve, and its tail would be invented. So they get percentiles, which go no further.
    """
    if not len(ordered):
        return {}
    logarithms = np.log(ordered[ordered > 0])
    spread = round(float(logarithms.std(ddof=1)), 3) if len(logarithms) > 1 else 0
    curve = LogNormal(_rounded(float(np.median(ordered))), spread)
    if ordered[0] == ordered[-1] or (len(ordered) >= ENOUGH_CALLS and spread <= MAX_SPREAD and _fits(curve, ordered)):
        return {"latency": curve.median, "latency_spread": spread}
    return {"latency": curve.median, "latency_percentiles": percentiles(ordered)}


def percentiles(ordered: Floats, weight: float = 1) -> dict[str, float]:
    """As close as the sample can tell. Times that only a `weight` of all attempts take need not be as close."""
    size = max(1, weight * min(len(ordered), LARGE_SAMPLE))

    def miss(shares: Floats, times: Floats) -> Floats:
        if times[0] == times[-1]:
            return np.zeros(len(times))
        return np.abs(np.interp(times, times[[0, -1]], shares[[0, -1]]) - shares) / (
            _error(shares, size) / 2 + 0.5 / size
        )

    return _points(ordered, miss)


def failure_length(ordered: Floats, weight: float) -> Durations:
    """One number where failures all take about as long."""
    quick, usual, slow = np.quantile(ordered, (0.02, 0.5, 0.98)).tolist()
    return _rounded(usual) if slow - quick <= max(0.05, usual / 10) else percentiles(ordered, weight)


def stretch_lengths(lengths: Floats) -> Durations:
    """Of outages, or of the times between. One long outage can outweigh many short ones, so time counts here."""
    ordered = np.sort(np.clip(lengths, SHORTEST_STRETCH, MAX_SECONDS))
    allowed = STRETCH_MISS * ordered.mean()

    def miss(shares: Floats, times: Floats) -> Floats:
        off: Floats = np.abs(np.interp(shares, shares[[0, -1]], times[[0, -1]]) - times)
        return off * float(np.ptp(shares) / 2 / allowed)

    points = _points(ordered, miss)
    return points if len(set(points.values())) > 1 else _rounded(float(ordered[0]))


def _fits(curve: LogNormal, ordered: Floats) -> bool:
    size = min(len(ordered), LARGE_SAMPLE)
    shares, times = _ranked(ordered)
    step = max(1, len(times) // 200)
    picked = sorted({*range(0, len(times), step), *range(max(0, len(times) - 50), len(times))})
    expected = 1 - np.array([curve.share_reaching(time) for time in times[picked]])
    return bool(np.all(np.abs(expected - shares[picked]) <= LOG_NORMAL_MISS * _error(expected, size) + 2 / size))


def _ranked(ordered: Floats) -> tuple[Floats, Floats]:
    """Each time at the middle of its own share, which keeps the mean. A huge sample is thinned evenly."""
    size = min(len(ordered), LARGE_SAMPLE)
    shares = (np.arange(size) + 0.5) / size
    return shares, ordered[(shares * len(ordered)).astype(np.intp)]


def _points(ordered: Floats, miss: _Miss) -> dict[str, float]:
    """Douglas and Peucker's way: the point that the line misses most is added, until none is missed."""
    shares, times = _ranked(ordered)

    def worst(low: int, high: int) -> tuple[float, int, int, int]:
        misses = miss(shares[low : high + 1], times[low : high + 1])[1:-1]
        return (float(misses.max()), low, low + 1 + int(misses.argmax()), high) if len(misses) else (0, low, low, high)

    pieces = [worst(0, len(times) - 1)]
    while len(pieces) + 1 < MOST_POINTS and (piece := max(pieces))[0] > 1:
        pieces.remove(piece)
        pieces += [worst(*piece[1:3]), worst(*piece[2:4])]
    kept = sorted({end for _, low, _, high in pieces for end in (low, high)})
    # Each percentile has as few decimals as keep it well apart from its neighbours.
    steps = np.diff(100 * shares[kept], prepend=0, append=100)
    decimals = np.clip(np.ceil(-np.log10(np.minimum(steps[:-1], steps[1:]) / 4)), 1, 3).astype(int).tolist()
    names = (f"p{round(100 * shares[place], digits):g}" for place, digits in zip(kept, decimals, strict=True))
    return dict(zip(names, map(_rounded, times[kept].tolist()), strict=True))


def _error(shares: Floats, size: float) -> Floats:
    return np.sqrt(shares * (1 - shares) / size)


def _rounded(seconds: float) -> float:
    return float(f"{seconds:.4g}")
