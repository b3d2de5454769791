"""Observed against simulated. The log is a second opinion: a retry is taken to meet what the nearest attempt met."""

import math
from typing import Literal, NamedTuple

import numpy as np

from ..importing import percent
from ..resilience import Faults, Policy
from ..scenario import MAX_SECONDS
from ..simulation import Floats, SimulatedCall, simulate_calls
from ..text import Message, say
from .tool_log import ToolLog

CALLS = 20_000
# ToolLog and base delay of the policies that are tried on both.
RETRIES = ((3, 0.5), (5, 2))
FEWEST_REPLAYED = 100
# Gaps that count as agreement however large the log is: of a success rate, and of a time relative to itself.
CLOSE_SHARE, CLOSE_TIME = 0.02, 0.15
STANDARD_ERRORS = 3

Measure = Literal["first_try", "p50", "p95", "retries", "short_timeout"]
LEVELS: dict[Measure, float] = {"p50": 0.5, "p95": 0.95}


class Figure(NamedTuple):
    """A time in seconds, or else the share of calls that succeed under `policy`."""

    measure: Measure
    policy: Policy
    observed: float
    simulated: float
    agrees: bool

    @property
    def is_time(self) -> bool:
        return self.measure in LEVELS


def compare(log: ToolLog, faults: Faults, timeout: float | None, *, cut_short: bool) -> list[Figure]:
    def simulated(policy: Policy) -> tuple[float, Floats]:
        calls = simulate_calls(SimulatedCall("", faults, policy), range(CALLS))
        return float(calls.succeeded.mean()), np.sort(calls.durations[calls.succeeded])

    def agree(observed: float, expected: float, count: int) -> bool:
        noise = STANDARD_ERRORS * math.sqrt(expected * (1 - expected) / count) + 1 / count
        return abs(observed - expected) <= max(CLOSE_SHARE, noise)

    once = Policy(attempts=1, timeout=timeout)
    success, times = simulated(once)
    # A few calls' retries are part of the evidence. Among many, first attempts are the fairer measure.
    fresh = log.take(log.first) if np.count_nonzero(log.first) >= FEWEST_REPLAYED else log
    observed = float(fresh.worked.mean())
    figures = [Figure("first_try", once, observed, success, agree(observed, success, len(fresh)))]

    good = fresh.lengths(fresh.worked)
    for measure, level in LEVELS.items() if len(good) and len(times) else ():
        seen, made = (float(np.quantile(each, level)) for each in (good, times))
        # Between two humps, a tiny share moves a percentile far.
        same_rank = agree(float(np.mean(times <= seen)), level, len(good))
        figures.append(Figure(measure, once, seen, made, same_rank or abs(made - seen) <= CLOSE_TIME * seen))

    policies: list[tuple[Measure, Policy]] = [
        ("retries", Policy(attempts, delay, timeout=timeout)) for attempts, delay in RETRIES
    ]
    if len(good) and (short := float(f"{min(np.quantile(good, 0.9), 3 * np.median(good)):.2g}")) > 1.2 * np.median(
        good
    ):
        policies.append(("short_timeout", Policy(*RETRIES[0], timeout=min(short, MAX_SECONDS))))
    for measure, policy in policies if fresh.timed and len(fresh) >= FEWEST_REPLAYED else ():
        if (replayed := _replay(fresh, policy, cut_short=cut_short)) is not None:
            success, _ = simulated(policy)
            figures.append(Figure(measure, policy, replayed, success, agree(replayed, success, len(fresh))))
    return figures


def _replay(log: ToolLog, policy: Policy, *, cut_short: bool) -> float | None:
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
    name = say(
        f"fitting.check.{figure.measure}", attempts=policy.attempts, delay=policy.base_delay, timeout=policy.timeout
    )
    return name, observed, simulated, say("fitting.check.agrees" if figure.agrees else "fitting.check.disagrees")
