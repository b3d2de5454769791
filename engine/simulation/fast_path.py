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
    BETWEEN,
    FIRST_BRANCH,
    HANGING_FAILURES,
    LASTING,
    LONGEST_LATENCY,
    UNDER_WAY,
    Ending,
    Latency,
    LogNormal,
    PercentileCurve,
    Purpose,
    RecurringOutages,
    edges,
    varies,
)
from .draws import Bits, Draws, Flags, Floats, as_bits
from .simulated_call import SimulatedCall
from .workload import Progress, unwatched

# Enough calls that even the last attempts' arrays outweigh the cost of calling NumPy. More gains nothing.
CHUNK = 125_000
# glibc hands freed memory back to the system until it has once freed a block this large. Without this, asking for it
# again in every round takes a third of the time. A block over 32 MiB would not count.
np.empty(32 * CHUNK)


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
    runs: slice | NDArray[np.intp]
    began: Floats
    attempts: "Attempts"


Watcher = Callable[[Round], None]


def simulate_calls(call: SimulatedCall, seeds: range, progress: Progress = unwatched) -> CallResults:
    parts = []
    for first in range(0, len(seeds), CHUNK):
        progress(first / len(seeds))
        parts.append(ended_calls(call, as_bits(seeds[first : first + CHUNK])))
    return CallResults.joined(parts)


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
        down = _is_on(outages, starts, draws, seeds)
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
    return calls, ~ending_in({"ok", "refusal", "empty"}) & (unanswered == 0)


def _rounds_at_source(
    call: SimulatedCall, seeds: Bits, late: Floats | None = None, watch: Watcher | None = None
) -> Iterator[tuple[CallResults, Flags]]:
    """With the calls that would go on to a backup, were this their last attempt."""
    policy, may_go_on = call.policy, np.zeros(len(seeds), np.bool_)
    calls, draws = CallResults.blank(len(seeds)), Draws.of(seeds, call.luck_name)
    going: slice | NDArray[np.intp] = slice(None)
    now, wait = np.zeros(len(seeds)), None
    for number in range(1, policy.attempts + 1):
        own_seeds = seeds[going] if call.faults.outages else seeds
        tried = _make_attempts(call, number, now, draws, own_seeds, 0.0 if late is None else late[going])
        if watch:
            watch(Round(call, number, going, now, tried))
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
            in_time = np.flatnonzero(now < _nanoseconds(policy.deadline))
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


SECOND = 1e9

# Each ending that the attempts can have, with the calls that meet it.
_Met = list[tuple[Ending, Flags]]


class Attempts(NamedTuple):
    """`declined` is a refusal or "found nothing". Both are answers, so no backup is asked."""

    ended: Floats
    succeeded: Flags
    retryable: Flags
    rate_limited: Flags
    unanswered: Flags
    declined: Flags
    met: _Met
    cut: Flags


def _nanoseconds(seconds: float) -> float:
    return float(round(seconds * SECOND))


def _make_attempts(
    call: SimulatedCall, number: int, now: Floats, draws: Draws, seeds: Bits, late: Floats | float
) -> Attempts:
    """`now` counts from each call's first attempt, which began `late` after `call.start`."""
    met, policy = _endings(call, number, now + late, draws, seeds), call.policy
    lasts = _lengths(call, met, number, draws)
    allowed: Floats | float = math.inf if policy.timeout is None else _nanoseconds(policy.timeout)
    if policy.deadline is not None:
        allowed = np.minimum(allowed, _nanoseconds(policy.deadline) - now)
    # Only what sleeps can be interrupted.
    cut = (lasts >= allowed) & (lasts > 0)
    in_time = ~cut

    def ending_in(kinds: Container[str]) -> Flags:
        return _any([flags for ending, flags in met if call.outcome(ending) in kinds], len(now))

    return Attempts(
        ended=now + np.minimum(lasts, allowed),
        succeeded=ending_in({"ok"}) & in_time,
        retryable=ending_in(call.retried) | cut,
        rate_limited=ending_in({"rate_limit"}) & in_time,
        unanswered=ending_in(HANGING_FAILURES) | cut,
        declined=ending_in({"refusal", "empty"}) & in_time,
        met=met,
        cut=cut,
    )


def _is_on(outages: RecurringOutages, times: Floats, draws: Draws, seeds: Bits) -> Flags:
    """`RecurringOutages.is_on`, for a time in seconds of each call."""
    cycle = outages.cycle
    if outages.shared:
        draws = Draws.of(seeds, f"outages:{outages.shared}")
    elif outages.place:
        draws = draws.branch(np.array([outages.place], np.uint64))
    # Nearly always every call is in the first epoch, and then one number serves them all.
    epochs = np.floor(times / cycle.epoch) if times.max(initial=0) / cycle.epoch >= 1 else np.zeros(1)
    draws = draws.branch(epochs.astype(np.uint64) + np.uint64(FIRST_BRANCH))
    under_way = draws.uniform(0, UNDER_WAY) < cycle.share_down
    start = _times_at(cycle.between.remaining, draws.uniform(0, BETWEEN))
    start *= ~under_way
    start += epochs * cycle.epoch
    down: Flags = start <= times
    # Most calls come before their first outage, and need no more draws.
    going = np.flatnonzero(down)
    times, draws = times[going], Draws(draws.streams[going])
    share = draws.uniform(0, LASTING)
    lasts, begun = _times_at(cycle.lasting, share), np.flatnonzero(under_way[going])
    lasts[begun] = _times_at(cycle.lasting.remaining, share[begun])
    end = start[going] + lasts
    number = 0
    while len(past := np.flatnonzero(end <= times)):
        number += 1
        going, times, draws = going[past], times[past], Draws(draws.streams[past])
        start = end[past] + _times_at(cycle.between, draws.uniform(number, BETWEEN))
        end = start + _times_at(cycle.lasting, draws.uniform(number, LASTING))
        down[going] = start <= times
    return down


def _endings(call: SimulatedCall, number: int, now: Floats, draws: Draws, seeds: Bits) -> _Met:
    """Script, then outages, then chance."""
    faults, left = call.faults, np.ones(len(now), np.bool_)
    if number <= len(faults.script):
        return [(faults.scripted(faults.script[number - 1])[0], left)]
    states = []
    if faults.outage or faults.outages:
        clock = (now + _nanoseconds(call.start)) / SECOND
        if faults.outage:
            inside = (faults.outage[0] <= clock) & (clock < faults.outage[1])
            states.append((faults.in_fixed_outage, inside))
            left = ~inside
        for outages in faults.recurring:
            inside = left & _is_on(outages, clock, draws, seeds)
            states.append((outages.during.by_chance, inside))
            left = left & ~inside
    states.append((faults.by_chance, left))

    luck_decides = any(len(endings) > 1 for endings, _ in states)
    draw = draws.uniform(number, Purpose.FAILURE) if luck_decides else now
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
    count = len(draws.streams)
    # The last is that of a good call. It is drawn for all, since picking those out would cost more.
    usual, _ = sharing.popitem()
    lengths = _drawn(usual, number, draws)
    for latency, flags_of_each in sharing.items():
        chosen: NDArray[np.intp] = np.flatnonzero(_any(flags_of_each, count))
        lengths[chosen] = _drawn(latency, number, Draws(draws.streams[chosen]))
    return lengths


def _drawn(latency: Latency, number: int, draws: Draws) -> Floats:
    if not varies(latency):
        return np.full(len(draws.streams), _nanoseconds(latency.median))
    if isinstance(latency, LogNormal):
        seconds = np.minimum(latency.median * np.exp(latency.spread * draws.normal(number)), LONGEST_LATENCY)
    else:
        seconds = _times_at(latency, draws.uniform(number, Purpose.LATENCY_RADIUS))
    return cast("Floats", np.rint(seconds * SECOND))


def _times_at(curve: PercentileCurve, shares: Floats) -> Floats:
    """`curve.at` for each share."""
    return np.interp(shares, curve.shares, curve.seconds)


def _any(flags_of_each: list[Flags], count: int) -> Flags:
    found = np.zeros(count, np.bool_)
    for flags in flags_of_each:
        found |= flags
    return found
