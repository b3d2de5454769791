"""Same luck: a draw depends only on the seed, the target, the attempt's number there, and its purpose.

A shared random generator would hand out its numbers in the order of asking, so one more retry anywhere would
reshuffle everything after it. Here each draw is a hash (SplitMix64) of what it is for.
"""

import copy
import math
import secrets
from enum import IntEnum
from functools import lru_cache
from hashlib import blake2b

MASK = 2**64 - 1
STRIDE = 0x9E3779B97F4A7C15
MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
SHIFTS = (30, 27, 31)
PURPOSES = 4


class Purpose(IntEnum):
    FAILURE = 0
    JITTER = 1
    LATENCY_RADIUS = 2
    LATENCY_ANGLE = 3


class Luck:
    """One target's luck in one run. Saved links and scenarios rely on these numbers never changing."""

    __slots__ = ("_stream", "seed")

    def __init__(self, seed: int, target: str) -> None:
        self.seed, self._stream = seed, scramble(seed ^ fingerprint(target))

    def branch(self, number: int) -> "Luck":
        """Luck that has nothing to do with this one, for draws that must leave the attempts' own as they are."""
        branch = copy.copy(self)
        branch._stream = scramble(self._stream ^ scramble(number))
        return branch

    def uniform(self, attempt: int, purpose: Purpose) -> float:
        """A number in [0, 1)."""
        return (scramble(self._stream + (attempt * PURPOSES + purpose) * STRIDE) >> 11) / 2**53

    def normal(self, attempt: int) -> float:
        """A standard normal number, by the Box–Muller method."""
        radius = math.sqrt(-2 * math.log(1 - self.uniform(attempt, Purpose.LATENCY_RADIUS)))
        return radius * math.cos(math.tau * self.uniform(attempt, Purpose.LATENCY_ANGLE))


def scramble(bits: int) -> int:
    bits &= MASK
    bits = (bits ^ bits >> SHIFTS[0]) * MULTIPLIERS[0] & MASK
    bits = (bits ^ bits >> SHIFTS[1]) * MULTIPLIERS[1] & MASK
    return bits ^ bits >> SHIFTS[2]


@lru_cache(maxsize=1024)
def fingerprint(target: str) -> int:
    return int.from_bytes(blake2b(target.encode(), digest_size=8).digest())


def new_seed(other_than: int) -> int:
    """A fresh seed, short enough to read out to a class."""
    seed = secrets.randbelow(99_999)
    return seed + 1 if seed >= other_than else seed
