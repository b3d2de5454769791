"""The engine's luck for many runs at once. Run for run, these are the numbers that `Luck` gives."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..resilience import MASK, MULTIPLIERS, PURPOSES, SHIFTS, STRIDE, PercentileCurve, Purpose, fingerprint, scramble
from ..scenario import MAX_SEED
from .workload import MAX_CALLS

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Bits = NDArray[np.uint64]
# Where some of the runs stand among all.
Places = slice | NDArray[np.intp]

BLOCKS = (MAX_SEED + 1) // MAX_CALLS
# As arrays, which NumPy need not convert at each use.
_SHIFTS, _MULTIPLIERS = ([np.array(number, np.uint64) for number in numbers] for numbers in (SHIFTS, MULTIPLIERS))


def run_seeds(seed: int, runs: int) -> range:
    """Each seed owns a block of run seeds, so that seeds 1 and 2 share no runs, and any run can be opened."""
    block = seed if seed < BLOCKS else scramble(seed) % BLOCKS
    return range(block * MAX_CALLS, block * MAX_CALLS + runs)


def as_bits(seeds: range) -> Bits:
    return np.arange(seeds.start, seeds.stop, dtype=np.uint64)


@dataclass(frozen=True, slots=True)
class Draws:
    streams: Bits

    @classmethod
    def of(cls, seeds: Bits, target: str) -> "Draws":
        return cls(_scramble(seeds ^ np.uint64(fingerprint(target))))

    def pick(self, runs: NDArray[np.intp]) -> "Draws":
        return Draws(self.streams.take(runs))

    def branch(self, numbers: Bits) -> "Draws":
        return Draws(_scramble(self.streams ^ _scramble(numbers.copy())))

    def uniform(self, attempt: int, purpose: Purpose) -> Floats:
        bits = _scramble(self.streams + np.uint64((attempt * PURPOSES + purpose) * STRIDE & MASK))
        bits >>= np.uint64(11)
        # Signed numbers turn into floats faster, and 53 bits are the same either way.
        shares = bits.view(np.int64).astype(np.float64)
        shares *= 2.0**-53
        return shares

    def normal(self, attempt: int) -> Floats:
        radius = np.sqrt(-2 * np.log(1 - self.uniform(attempt, Purpose.LATENCY_RADIUS)))
        normal: Floats = radius * np.cos(2 * np.pi * self.uniform(attempt, Purpose.LATENCY_ANGLE))
        return normal


def times_at(curve: PercentileCurve, shares: Floats) -> Floats:
    """`curve.at` for each share."""
    return np.interp(shares, *curve.arrays)


def _scramble(bits: Bits) -> Bits:
    """In place. Unsigned arrays wrap around by themselves."""
    bits ^= bits >> _SHIFTS[0]
    bits *= _MULTIPLIERS[0]
    bits ^= bits >> _SHIFTS[1]
    bits *= _MULTIPLIERS[1]
    bits ^= bits >> _SHIFTS[2]
    return bits
