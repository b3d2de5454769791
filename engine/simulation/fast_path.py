"""The retry loop's NumPy twin: one round for each attempt, over all the calls that are still going.

Run for run it gives what `retry` and `Faults.fault` give. Times inside are whole nanoseconds, which is what `snap`
makes of the engine's, so that ties fall the same way.
"""

import math
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ..resilience import (
    HANGING_FAILURES,
    LONGEST_LATENCY,
    Ending,
    Latency,
    LogNormal,
    Purpose,
    edges,
    varies,
)
from .draws import Bits, Draws, Flags, Floats, Places, as_bits, times_at
from .outages import Outages
from .simulated_call import SimulatedCall
from .workload import Progress, unwatched

# Enough calls that even the last attempts' arrays outweigh the cost of calling NumPy. More gains nothing.
CHUNK = 250_000
# glibc hands freed memory back to the system until it has once freed a block this large. Without this, asking for it
# again in every round takes a third of the time. A block over 32 MiB would not count.
np.empty(16 * CHUNK)
# A refusal and "found nothing" are answers too, so no backup is asked after them.
_ANSWERS = {"ok", "refusal", "empty"}


@dataclass(frozen=True, slots=True)
class CallResults:
    """One entry a call. Durations are seconds. `resent` is a write sent again after an attempt with no reply."""

    succeeded: Flags
    attempts: NDArray[np.uint8]
    durations: Floats
    resent: Flags

    @classmethod
    def blank(cls, count: int) -> "CallResults":
        return cls(np.empty(count, np.bool_), np.empty(count, np.uint8), np.empty(count), np.zeros(count, np.bool_))

    @classmethod
    def joined(cls, parts: list["CallResults"]) -> "CallResults":
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__match_args__))


class Round(NamedTuple):
    """The n-th attempts at one source. `runs` says where they stand among the seeds."""

    call: SimulatedCall
    number: int
    runs: Places
    began: Floats
    attempts: "Attempts"


Watcher = Callable[[Round], None]


def simulate_calls(call: SimulatedCall, seeds: range, progress: Progress = unwatched) -> CallResults:
    calls = CallResults.blank(len(seeds))
    for first in range(0, len(seeds), CHUNK):
        progress(first / len(seeds))
        part = ended_calls(call, as_bits(seeds[first : first + CHUNK]))
        for name in CallResults.__match_args__:
            getattr(calls, name)[first : first + CHUNK] = getattr(part, name)
    return calls


def ended_calls(
    call: SimulatedCall, seeds: Bits, late: Floats | None = None, watch: Watcher | None = None
) -> CallResults:
    """Each call begins `late` nanoseconds after `call.start`. `watch` hears of every round, the backup's too."""
    if call.faults.rate_limit:
        return _after_backup(*_from_stream(call, seeds, late), call.backup, seeds, late, watch)
    *_, last_round = _rounds_at_source(call, seeds, late, watch)
    return _after_backup(*last_round, call.backup, seeds, late, watch)


def rounds(call: SimulatedCall, seeds: Bits, fewest: int = 1) -> Iterator[CallResults]:
    """The calls as they would end with a limit of `fewest` attempts, then of one more, and so on.

    Each may overwrite the last, and it ends early once no call goes on. The limit is the tool's: a backup always has
    its own attempts. Under a rate limit fewer attempts are not the beginning of more, so this does not serve there.
    """
    assert not call.faults.rate_limit
    for number, (calls, may_go_on) in enumerate(_rounds_at_source(call, seeds), 1):
        if number >= fewest:
            yield _after_backup(calls, may_go_on, call.backup, seeds)
    if number < fewest:
        yield _after_backup(calls, may_go_on, call.backup, seeds)


def _after_backup(
    first: CallResults,
    may_go_on: Flags,
    backup: SimulatedCall | None,
    seeds: Bits,
    late: Floats | None = None,
    watch: Watcher | None = None,
) -> CallResults:
    if not backup:
        return first
    asking = np.flatnonzero(may_go_on)
    calls, took = CallResults.joined([first]), np.rint(first.durations[asking] * SECOND)
    watch_backup: Watcher | None = watch and (lambda made: watch(made._replace(runs=asking[made.runs])))
    second = ended_calls(backup, seeds[asking], took if late is None else took + late[asking], watch_backup)
    calls.succeeded[asking], calls.resent[asking] = second.succeeded, second.resent
    calls.attempts[asking] += second.attempts
    calls.durations[asking] = (took + np.rint(second.durations * SECOND)) / SECOND
    return calls


def _from_stream(call: SimulatedCall, seeds: Bits, late: Floats | None) -> tuple[CallResults, Flags]:
    """As with `Fate`, each run takes the place of one call of the stream."""
    stream, draws = call.stream, Draws.of(seeds, call.luck_name)
    down = np.zeros(len(seeds), np.bool_)
    if outages := call.faults.outages:
        starts = np.full(len(seeds), call.start) + (0 if late is None else late / SECOND)
        down = Outages(outages, draws, seeds).is_on(slice(None), starts)
    picked, draw = np.empty(len(seeds), np.intp), draws.uniform(0, Purpose.FAILURE)
    for state in (False, True):
        pool = np.array(stream.calls_that_began(in_outage=state))
        picked[down == state] = pool[(draw[down == state] * len(pool)).astype(np.intp)]

    def ending_in(kinds: Container[str]) -> Flags:
        return np.array([(failure or call.unharmed) in kinds for failure in stream.last])[picked]

    unanswered = np.array(stream.unanswered)[picked] * call.writes
    resent = unanswered > ending_in(HANGING_FAILURES)
    calls = CallResults(
        ending_in({"ok"}), np.array(stream.attempts)[picked], np.array(stream.durations)[picked], resent
    )
    return calls, ~ending_in(_ANSWERS) & (unanswered == 0)


def _rounds_at_source(
    call: SimulatedCall, seeds: Bits, late: Floats | None = None, watch: Watcher | None = None
) -> Iterator[tuple[CallResults, Flags]]:
    """With the calls that would go on to a backup, were this their last attempt."""
    policy, may_go_on = call.policy, np.zeros(len(seeds), np.bool_)
    calls, draws = CallResults.blank(len(seeds)), Draws.of(seeds, call.luck_name)
    going: Places = slice(None)
    now, wait = np.zeros(len(seeds)), None
    recurring = [Outages(sort, draws, seeds) for sort in call.faults.recurring]
    for number in range(1, policy.attempts + 1):
        states = _states(call, number, now, late, going, recurring)
        tried = _make_attempts(call, number, now, draws, _endings(states, number, draws))
        if watch:
            watch(Round(call, number, going, now, tried))
        calls.succeeded[going], calls.attempts[going] = tried.succeeded, number
        calls.durations[going] = tried.ended / SECOND
        if call.backup:
            may_have_written = (calls.resent[going] | tried.ending_in(HANGING_FAILURES)) & call.writes
            may_go_on[going] = ~(tried.ending_in(_ANSWERS) | may_have_written)
        yield calls, may_go_on
        if number == policy.attempts:
            return

        # Positions, not a mask: picking by a random mask is several times slower.
        again = np.flatnonzero(tried.ending_in({*call.retried, "timeout"}))
        draws = draws.pick(again)
        wait = _waits(call, number, draws, None if wait is None else wait[again])
        if call.retry_after:
            wait = np.maximum(wait, tried.ending_in({"rate_limit"})[again] * call.retry_after)
        now = tried.ended[again] + np.rint(wait * SECOND)
        if policy.deadline is not None and now.max(initial=0) >= _nanoseconds(policy.deadline):
            in_time = np.flatnonzero(now < _nanoseconds(policy.deadline))
            again, now, wait, draws = again[in_time], now[in_time], wait[in_time], draws.pick(in_time)
        if not len(again):
            return
        going = again if isinstance(going, slice) else going[again]
        if call.writes:
            calls.resent[going] |= tried.ending_in(HANGING_FAILURES)[again]


def _waits(call: SimulatedCall, number: int, draws: Draws, previous: Floats | None) -> Floats:
    """Seconds. `wait_range` is plain arithmetic, so it takes an array of previous waits as well as one."""
    policy = call.policy
    if policy.jitter == "none":
        return np.full(len(draws.streams), policy.wait(number))
    low, high = policy.wait_range(number, cast("float | None", previous))
    drawn = low + draws.uniform(number, Purpose.JITTER) * (high - low)
    return cast("Floats", np.minimum(policy.max_delay, np.rint(drawn * SECOND) / SECOND))


SECOND = 1e9

# Each ending that the attempts can have, with the calls that meet it.
_Met = list[tuple[Ending, Flags]]
# The endings that each state of the service allows, with the calls that find it so.
_States = list[tuple[tuple[Ending, ...], Flags]]


class Attempts(NamedTuple):
    """Those that were `cut` ran out of time, whatever they `met`."""

    call: SimulatedCall
    ended: Floats
    met: _Met
    cut: Flags

    @property
    def succeeded(self) -> Flags:
        return self.ending_in({"ok"})

    def ending_in(self, kinds: Container[str]) -> Flags:
        found = _any([flags for ending, flags in self.met if self.call.outcome(ending) in kinds], len(self.cut))
        return found | self.cut if "timeout" in kinds else found & ~self.cut


def _nanoseconds(seconds: float) -> float:
    return float(round(seconds * SECOND))


def _make_attempts(call: SimulatedCall, number: int, now: Floats, draws: Draws, met: _Met) -> Attempts:
    """`now` counts from each call's first attempt."""
    policy, lasts = call.policy, _lengths(call, met, number, draws)
    allowed: Floats | float = math.inf if policy.timeout is None else _nanoseconds(policy.timeout)
    if policy.deadline is not None:
        allowed = np.minimum(allowed, _nanoseconds(policy.deadline) - now)
    # Only what sleeps can be interrupted.
    cut = (lasts >= allowed) & (lasts > 0)
    return Attempts(call, now + np.minimum(lasts, allowed), met, cut)


def _states(
    call: SimulatedCall, number: int, now: Floats, late: Floats | None, going: Places, recurring: list[Outages]
) -> _States:
    """Script, then outages, then chance."""
    faults, left = call.faults, np.ones(len(now), np.bool_)
    if number <= len(faults.script):
        return [(faults.scripted(faults.script[number - 1]), left)]
    states = []
    if faults.outage or recurring:
        clock = (now + (_nanoseconds(call.start) + (0 if late is None else late[going]))) / SECOND
        if faults.outage:
            inside = (faults.outage[0] <= clock) & (clock < faults.outage[1])
            states.append((faults.in_fixed_outage, inside))
            left = ~inside
        for outages in recurring:
            inside = left & outages.is_on(going, clock)
            states.append((outages.sort.during.by_chance, inside))
            left = left & ~inside
    return [*states, (faults.by_chance, left)]


def _endings(states: _States, number: int, draws: Draws) -> _Met:
    if all(len(endings) == 1 for endings, _ in states):
        return [(endings[0], inside) for endings, inside in states]
    draw = draws.uniform(number, Purpose.FAILURE)
    met = []
    for endings, inside in states:
        left = inside
        for ending, edge in zip(endings, edges(endings), strict=False):
            below = draw < edge
            met.append((ending, left & below))
            left = left & ~below
        met.append((endings[-1], left))
    return met


def _lengths(call: SimulatedCall, met: _Met, number: int, draws: Draws) -> Floats:
    sharing: dict[Latency, list[Flags]] = {}
    for ending, flags in met:
        sharing.setdefault(call.lasts(ending), []).append(flags)
    if len(sharing) == 1:
        return _drawn(next(iter(sharing)), number, draws)
    lengths = np.empty(len(draws.streams))
    for latency, flags_of_each in sharing.items():
        if len(chosen := np.flatnonzero(_any(flags_of_each, len(lengths)))):
            lengths[chosen] = _drawn(latency, number, draws.pick(chosen))
    return lengths


def _drawn(latency: Latency, number: int, draws: Draws) -> Floats:
    if not varies(latency):
        return np.full(len(draws.streams), _nanoseconds(latency.median))
    if isinstance(latency, LogNormal):
        seconds = np.minimum(latency.median * np.exp(latency.spread * draws.normal(number)), LONGEST_LATENCY)
    else:
        seconds = times_at(latency, draws.uniform(number, Purpose.LATENCY_RADIUS))
    return cast("Floats", np.rint(seconds * SECOND))


def _any(flags_of_each: list[Flags], count: int) -> Flags:
    found = np.zeros(count, np.bool_)
    for flags in flags_of_each:
        found |= flags
    return found
