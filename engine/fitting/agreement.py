"""Observed against simulated. The log is a second opinion: a retry is taken to meet what the nearest attempt met."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from ..lab import percent
from ..resilience import Faults, Policy
from ..scenario import ENOUGH_CALLS, MAX_SECONDS
from ..simulation import Floats, SimulatedCall, simulate_calls, stream_error
from ..text import Message, say
from .tool import FittedTool
from .tool_log import ToolLog

CALLS = 20_000
# Attempts and base delay of the policies that are tried on both.
RETRIES = ((3, 0.5), (5, 2))
FEWEST_FRESH = 100
# A percentile means something once so many calls are slower than it.
FEWEST_BEYOND = 5
# Gaps that count as agreement however large the log is: of a success rate, and of a time relative to itself.
CLOSE_SHARE, CLOSE_TIME = 0.02, 0.15
STANDARD_ERRORS = 3

Measure = Literal["first_try", "p50", "p95", "retries", "short_timeout", "rejected"]
LEVELS: dict[Measure, float] = {"p50": 0.5, "p95": 0.95}


class Figure(NamedTuple):
    """A time in seconds, or else the share of calls that succeed under `policy`, or that a rate limit rejects.

    `agrees` is None where the log has too few calls to tell.
    """

    measure: Measure
    policy: Policy
    observed: float
    simulated: float
    agrees: bool | None

    @property
    def is_time(self) -> bool:
        return self.measure in LEVELS

    @property
    def overstated(self) -> float:
        """By how much more often calls succeed in the simulation than in the log."""
        gap = self.observed - self.simulated if self.measure == "rejected" else self.simulated - self.observed
        return 0 if self.is_time else gap


def compare(fitted: FittedTool, faults: Faults, timeout: float | None) -> list[Figure]:
    log, once = fitted.evidence, Policy(attempts=1, timeout=timeout)
    # A few calls' retries are part of the evidence. Among many, first attempts are the fairer measure.
    fresh = log.take(log.first) if np.count_nonzero(log.first) >= FEWEST_FRESH else log
    success, times = _simulated(dataclasses.replace(faults, rate_limit=None), once)
    if faults.rate_limit:
        return [*_under_limit(fitted, SimulatedCall("", faults, once)), *_times(fresh, times, once)]
    figures = [_shares("first_try", once, fresh.worked.mean(), success, len(fresh)), *_times(fresh, times, once)]
    for measure, policy in _policies(fresh, timeout) if fresh.timed and len(fresh) >= FEWEST_FRESH else ():
        if (observed := _success_in_log(fresh, policy, cut_short=fitted.cut_short)) is not None:
            figures.append(_shares(measure, policy, observed, _simulated(faults, policy)[0], len(fresh)))
    return figures


def _under_limit(fitted: FittedTool, call: SimulatedCall) -> Iterator[Figure]:
    """A replay cannot show what retries do to a limit. But a log that has none can be held against the stream."""
    log, found, limit = fitted.log, fitted.limit, call.faults.rate_limit
    assert found and limit
    if found.doubt or not log.first.all():
        yield _shares("rejected", call.policy, found.rejected.mean(), found.over.mean(), len(log))
        return
    observed, simulated = float(log.worked.mean()), _simulated(call.faults, call.policy)[0]
    # The log may have begun with the whole limit unused, and the stream is long past that.
    noise, head_start = max(CLOSE_SHARE, STANDARD_ERRORS * stream_error(call, len(log))), limit.calls / len(log)
    yield Figure("first_try", call.policy, observed, simulated, -noise <= observed - simulated <= noise + head_start)


def _simulated(faults: Faults, policy: Policy) -> tuple[float, Floats]:
    """The success rate, and the times of the calls that succeed."""
    calls = simulate_calls(SimulatedCall("", faults, policy), range(CALLS))
    return float(calls.succeeded.mean()), calls.durations[calls.succeeded]


def _shares(measure: Measure, policy: Policy, observed: float, simulated: float, count: int) -> Figure:
    agrees = _agree(observed, simulated, count) if count >= ENOUGH_CALLS else None
    return Figure(measure, policy, float(observed), float(simulated), agrees)


def _agree(observed: float, expected: float, count: int) -> bool:
    noise = STANDARD_ERRORS * math.sqrt(expected * (1 - expected) / count) + 1 / count
    return bool(abs(observed - expected) <= max(CLOSE_SHARE, noise))


def _times(log: ToolLog, simulated: Floats, policy: Policy) -> Iterator[Figure]:
    good = log.lengths(log.worked)
    for measure, level in LEVELS.items() if len(good) and len(simulated) else ():
        seen, made = (float(np.quantile(each, level)) for each in (good, simulated))
        # Between two humps, a tiny share moves a percentile far.
        same_rank = _agree(float(np.mean(simulated <= seen)), level, len(good))
        agrees = same_rank or abs(made - seen) <= CLOSE_TIME * seen
        yield Figure(measure, policy, seen, made, agrees if len(good) * (1 - level) >= FEWEST_BEYOND else None)


def _policies(log: ToolLog, timeout: float | None) -> Iterator[tuple[Measure, Policy]]:
    for attempts, delay in RETRIES:
        yield "retries", Policy(attempts, delay, timeout=timeout)
    if len(good := log.lengths(log.worked)):
        short = float(f"{min(np.quantile(good, 0.9), 3 * np.median(good)):.2g}")
        if short > 1.2 * np.median(good):
            yield "short_timeout", Policy(*RETRIES[0], timeout=min(short, MAX_SECONDS))


def _success_in_log(log: ToolLog, policy: Policy, *, cut_short: bool) -> float | None:
    """The share of the log's calls that would have succeeded. None if attempts are too far apart to tell."""
    timeout, worked, transient = policy.timeout or math.inf, log.worked, log.transient
    hung = log.failed_with("timeout") & cut_short
    row = np.arange(0, len(log), max(1, len(log) // CALLS))
    calls, now, successes, retries, far = len(row), log.start[row], 0, 0, 0
    for number in range(1, policy.attempts + 1):
        seconds = np.nan_to_num(log.seconds[row])
        cut = hung[row] | (seconds >= timeout)
        successes += int(np.count_nonzero(worked[row] & ~cut))
        again, wait = transient[row] | cut, policy.wait(number)
        now, before = (now + np.where(cut, timeout, seconds) + wait)[again], row[again]
        # Past its end, the log begins again.
        wrapped = now > log.start[-1]
        now %= log.start[-1]
        later = np.clip(np.searchsorted(log.start, now), 1, len(log) - 1)
        row = later - (now - log.start[later - 1] < log.start[later] - now)
        # An attempt cannot be its own retry.
        row = np.where(wrapped, row, np.maximum(row, before + 1)) % len(log)
        retries, far = retries + len(row), far + int(np.count_nonzero(np.abs(log.start[row] - now) > wait))
    return successes / calls if far <= retries / 4 else None


HEADINGS = tuple(say(f"fitting.check.{column}") for column in ("measure", "observed", "simulated", "verdict"))


def figure_row(figure: Figure) -> tuple[Message, Message | str, Message | str, Message]:
    policy = figure.policy
    observed, simulated = (
        say("text.seconds", seconds=value) if figure.is_time else percent(value)
        for value in (figure.observed, figure.simulated)
    )
    retries = policy.attempts - 1
    name = say(f"fitting.check.{figure.measure}", retries=retries, delay=policy.base_delay, timeout=policy.timeout)
    if figure.agrees is None:
        return name, observed, "–", say("fitting.check.too_few")
    return name, observed, simulated, say("fitting.check.agrees" if figure.agrees else "fitting.check.disagrees")
