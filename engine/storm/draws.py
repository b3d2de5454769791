"""Endless streams of random numbers, drawn in batches because one at a time is most of a simulation's cost.

Each purpose has a stream of its own, so a cure that changes the retries leaves the arrivals as they were.
"""

from collections.abc import Callable, Iterator
from enum import IntEnum
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

BATCH = 1024
LEG_MEAN, LEG_SPREAD = 0.010, 0.002


class Stream(IntEnum):
    ARRIVALS = 0
    FAILURES = 1
    JITTER = 2
    NETWORK = 3


def uniforms(seed: int, stream: Stream) -> Iterator[float]:
    return _batches(seed, stream, lambda random: random.random_sample(BATCH))


def arrival_times(seed: int, rate: float) -> Iterator[float]:
    """A Poisson process of `rate` a second."""
    gaps = _batches(seed, Stream.ARRIVALS, lambda random: random.standard_exponential(BATCH))
    return (total / rate for total in accumulate(gaps))


def network_legs(seed: int) -> Iterator[float]:
    """Seconds for a message to travel one way."""
    return _batches(seed, Stream.NETWORK, lambda random: np.abs(random.normal(LEG_MEAN, LEG_SPREAD, BATCH)))


def _batches(
    seed: int, stream: Stream, draw: Callable[[np.random.RandomState], NDArray[np.float64]]
) -> Iterator[float]:
    # NumPy promises the same numbers in every release for RandomState, and not for Generator. Links rely on it.
    random = np.random.RandomState(np.random.PCG64([stream, seed]))
    return chain.from_iterable(iter(lambda: draw(random).tolist(), None))
