"""Two functions that would take most of a simulation's time, read from tables instead."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..resilience import PercentileCurve

_Floats = NDArray[np.float64]

CELLS = 4_096
_STARTS = np.arange(CELLS + 1) / CELLS
_COSINES, _SINES = np.cos(math.tau * _STARTS), np.sin(math.tau * _STARTS)


def cos_of_turns(turns: _Floats) -> _Floats:
    """cos(2π × turns), for turns from 0 to 1. Within a cell, two terms of each series are as exact as a float."""
    cell = (turns * CELLS).astype(np.intp)
    # In place, since a new array for each step would cost more than the step.
    rest = turns - _read(_STARTS, cell)
    square = rest * rest
    cosine, sine = square * (math.tau**4 / 24), square * (-(math.tau**3) / 6)
    cosine -= math.tau**2 / 2
    cosine *= square
    cosine += 1
    cosine *= _read(_COSINES, cell)
    sine += math.tau
    sine *= rest
    sine *= _read(_SINES, cell)
    cosine -= sine
    return cosine


def times_at(curve: PercentileCurve, shares: _Floats) -> _Floats:
    """`curve.at` for each share. Only the few in a cell with a corner need a search."""
    slopes, offsets = _lines(curve)
    cell = (shares * CELLS).astype(np.intp)
    times = _read(slopes, cell)
    times *= shares
    times += _read(offsets, cell)
    cornered = np.flatnonzero(np.isnan(times))
    times[cornered] = np.interp(shares[cornered], curve.shares, curve.seconds)
    return times


def _read(table: _Floats, cells: NDArray[np.intp]) -> _Floats:
    # Draws are below 1, so no cell is out of range. The default mode takes about twice as long.
    return table.take(cells, mode="wrap")


@lru_cache(maxsize=64)
def _lines(curve: PercentileCurve) -> tuple[_Floats, _Floats]:
    times = np.interp(_STARTS, curve.shares, curve.seconds)
    slopes = np.diff(times) * CELLS
    slopes[[int(share * CELLS) for share in curve.shares[1:-1]]] = np.nan
    return slopes, times[:-1] - slopes * _STARTS[:-1]
