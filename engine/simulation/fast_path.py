"""The retry loop for many calls at once: one round of NumPy for each attempt, over the calls still going.

Times inside are whole nanoseconds, which is what `snap` makes of the engine's, so that ties fall the same way.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import NDArray

from ..resilience import Purpose
from .attempts import SECOND, make_attempts, nanoseconds
from .draws import Bits, Draws, Flags, Floats, as_bits
from .progress import Progress, unwatched
from .tool_call import SimulatedCall

# Enough calls that even the last attempts' arrays outweigh the cost of calling NumPy. More gains nothing.
CHUNK = 125_000
# glibc hands freed memory back to the system until it has once freed a block this large. Without this, asking for it
# again in every round takes a third of the time. A block over 32 MiB would not count.
np.empty(32 * CHUNK)


@dataclass(frozen=True, slots=True)
class Calls:
    """One entry a call. Durations are seconds. `resent` is a write sent again after an attempt with no reply."""

    succeeded: Flags
    attempts: NDArray[np.uint8]
    durations: Floats
    resent: Flags

    @classmethod
    def blank(cls, count: int) -> "Calls":
        return cls(np.empty(count, np.bool_), np.empty(count, np.uint8), np.empty(count), np.zeros(count, np.bool_))

    @classmethod
    def joined(cls, parts: list["Calls"]) -> "Calls":
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__match_args__))


def simulate_calls(call: SimulatedCall, seeds: range, progress: Progress = unwatched) -> Calls:
    return Calls.joined(list(chunks(call, seeds, progress)))


def chunks(call: SimulatedCall, seeds: range, progress: Progress = unwatched) -> Iterator[Calls]:
    for first in range(0, len(seeds), CHUNK):
        progress(first / len(seeds))
        yield ended_calls(call, as_bits(seeds[first : first + CHUNK]))


def ended_calls(call: SimulatedCall, seeds: Bits) -> Calls:
    *_, last_round = _rounds_at_source(call, seeds)
    return _after_backup(*last_round, call.backup, seeds)


def rounds(call: SimulatedCall, seeds: Bits) -> Iterator[Calls]:
    """The calls as they would end with a limit of 1 attempt, then of 2, and so on. Each may overwrite the last.

    It ends early once no call goes on. The limit is the tool's: a backup always has its own attempts.
    """
    for calls, may_go_on in _rounds_at_source(call, seeds):
        yield _after_backup(calls, may_go_on, call.backup, seeds)


def _after_backup(first: Calls, may_go_on: Flags, backup: SimulatedCall | None, seeds: Bits) -> Calls:
    if not backup:
        return first
    asking = np.flatnonzero(may_go_on)
    calls, late = Calls.joined([first]), np.rint(first.durations[asking] * SECOND)
    *_, (second, _) = _rounds_at_source(backup, seeds[asking], late)
    calls.succeeded[asking], calls.resent[asking] = second.succeeded, second.resent
    calls.attempts[asking] += second.attempts
    calls.durations[asking] = (late + np.rint(second.durations * SECOND)) / SECOND
    return calls


def _rounds_at_source(call: SimulatedCall, seeds: Bits, late: Floats | None = None) -> Iterator[tuple[Calls, Flags]]:
    """With the calls that would go on to a backup, were this their last attempt."""
    policy, may_go_on = call.policy, np.zeros(len(seeds), np.bool_)
    calls, draws = Calls.blank(len(seeds)), Draws.of(seeds, call.luck_name)
    going: slice | NDArray[np.intp] = slice(None)
    now, wait = np.zeros(len(seeds)), None
    for number in range(1, policy.attempts + 1):
        tried = make_attempts(call, number, now, draws, 0.0 if late is None else late[going])
        calls.succeeded[going], calls.attempts[going] = tried.succeeded, number
        calls.durations[going] = tried.ended / SECOND
        if call.backup:
            may_have_written = (calls.resent[going] | tried.unanswered) & call.writes
            may_go_on[going] = ~(tried.succeeded | tried.declined | may_have_written)
        yield calls, may_go_on
        if number == policy.attempts:
            return

        # Positions, not a mask: picking by a random mask is several times slower.
        again = np.flatnonzero(tried.retryable)
        draws = Draws(draws.streams[again])
        wait = _waits(call, number, draws, None if wait is None else wait[again])
        if call.retry_after:
            wait = np.maximum(wait, tried.rate_limited[again] * call.retry_after)
        now = tried.ended[again] + np.rint(wait * SECOND)
        if policy.deadline is not None:
            in_time = np.flatnonzero(now < nanoseconds(policy.deadline))
            again, now, wait, draws = again[in_time], now[in_time], wait[in_time], Draws(draws.streams[in_time])
        if not len(again):
            return
        going = again if isinstance(going, slice) else going[again]
        if call.writes:
            calls.resent[going] |= tried.unanswered[again]


def _waits(call: SimulatedCall, number: int, draws: Draws, previous: Floats | None) -> Floats:
    """Seconds. `wait_range` is plain arithmetic, so it takes an array of previous waits as well as one."""
    policy = call.policy
    if policy.jitter == "none":
        return np.full(len(draws.streams), policy.wait(number))
    low, high = policy.wait_range(number, cast("float | None", previous))
    drawn = low + draws.uniform(number, Purpose.JITTER) * (high - low)
    return cast("Floats", np.minimum(policy.max_delay, np.rint(drawn * SECOND) / SECOND))
