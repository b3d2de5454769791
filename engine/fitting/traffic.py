"""The new calls that a log's caller sent against a rate limit: how many a minute, and in what pattern."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..importing import NO_ID
from ..resilience import calls_per_entry
from ..scenario import FEWEST_SENT, MAX_GAPS, MAX_WEIGHT, Doubt
from ..simulation import Flags, Floats
from .tool_log import ToolLog

STANDARD_ERRORS = 3.5
# A pause says nothing more once it is this many windows long, and this many seconds.
IDLE_WINDOWS, IDLE_SECONDS = 5, 600
EXCERPTS = 25
# On a clock of whole seconds, a pattern that is shorter than this is the clock's own.
FEW_SECONDS = 4
# How long after an attempt another may follow because of it, in seconds.
LAGS = np.concatenate([[0], np.geomspace(0.05, 40, 31)])
MOST_ATTEMPTS, ROUNDS = 15_000, 400
# The gain in log-likelihood that a weight for each of those lags must bring.
CONVINCING = 20
# Two estimates of the new calls that are further apart than this share are of no use.
AGREEING = 0.1


class Traffic(NamedTuple):
    """`keys` belong to the scenario's `rate_limit` table. There are none if the log has next to no new calls."""

    keys: dict[str, Any]
    doubt: Doubt | None = None


def traffic_of(log: ToolLog, calls: float, per: float) -> Traffic:
    """Against a limit of so many `calls` in `per` seconds."""
    keys = _keys(log.take(log.first), calls, per)
    if "gaps" not in keys or not log.first.all() or (log.call != NO_ID).any():
        return Traffic(keys)
    # Retries that the log does not mark would pass for bursts of new calls.
    share = _share_of_new_calls(log.start[:MOST_ATTEMPTS], log.transient[:MOST_ATTEMPTS])
    if share is None:
        return Traffic(keys, "unmarked_retries_at_limit")
    if share == 1:
        return Traffic(keys)
    return Traffic({"sent_per_minute": _per_minute(log.gaps / share)}, "guessed_retries")


def _keys(fresh: ToolLog, calls: float, per: float) -> dict[str, Any]:
    """Calls that come at random need only their rate. Any other pattern is kept as the log's own gaps."""
    starts, weight = fresh.start, calls_per_entry(calls)
    if len(starts) < 2 * weight or not np.ptp(starts):
        return {}
    longest = max(IDLE_WINDOWS * per, IDLE_SECONDS, 10 * float(np.median(np.diff(starts))))
    gaps = np.minimum(np.diff(starts), longest)
    if _are_random(gaps, FEW_SECONDS if fresh.whole_seconds else 0):
        return {"sent_per_minute": _per_minute(gaps)}
    gaps = np.diff(np.cumsum([0, *gaps])[np.arange(0, len(starts), weight).astype(np.intp)])
    if len(gaps) > MAX_GAPS:
        firsts = np.linspace(0, len(gaps) - MAX_GAPS // EXCERPTS, EXCERPTS).astype(np.intp)
        gaps = np.concatenate([gaps[first : first + MAX_GAPS // EXCERPTS] for first in firsts])
    # Small whole numbers keep the file short. Rounding the sums keeps errors from adding up.
    unit = max(min(float(gaps.mean()), weight * per / calls) / 10, longest / 10**5)
    whole = np.diff(np.rint(np.cumsum(gaps) / unit), prepend=0).astype(np.intp)
    return {"sent_per_minute": _per_minute(gaps / weight), "gaps": " ".join(map(str, whole.tolist()))}


def _per_minute(gaps: Floats) -> float:
    return float(f"{np.clip(60 / gaps.mean(), FEWEST_SENT, MAX_WEIGHT):.4g}")


def _are_random(gaps: Floats, shortest_sum: float) -> bool:
    """If calls come at random, the sum of n gaps varies by 1/n of its squared mean, whatever n is."""
    for size in (4**power for power in range(10) if len(gaps) >= 10 * 4**power):
        if size * gaps.mean() < shortest_sum:
            continue
        sums = gaps[: len(gaps) // size * size].reshape(-1, size).sum(axis=1)
        if abs(size * sums.var() / sums.mean() ** 2 - 1) > STANDARD_ERRORS * math.sqrt((2 + 2 / size) / len(sums)):
            return False
    return True


def _share_of_new_calls(times: Floats, failed: Flags) -> float | None:
    """Of all the attempts. None if some are retries, but the log cannot tell how many.

    In a Hawkes process, attempts come by themselves at a steady rate, and each may bring others after it. In bursts
    any attempt does so. Retries follow only a failure.
    """
    steady = _Cause(np.ones((len(times), 1)), np.array([np.ptp(times)]))
    bursts, retries = _following(times, times), _following(times, times[failed])
    with_both, retried_at_least = _explain(steady, bursts, retries)
    with_retries, retried_at_most = _explain(steady, retries)
    if with_both - with_retries > CONVINCING:
        return None if with_both - _explain(steady, bursts)[0] > CONVINCING else 1
    if with_retries - _explain(steady)[0] < CONVINCING:
        return 1
    fewest, most = len(times) - retried_at_most, len(times) - retried_at_least
    return (fewest + most) / 2 / len(times) if abs(most - fewest) < AGREEING * fewest else None


class _Cause(NamedTuple):
    """For each attempt and lag, the `parents` that came so long before it. For each lag, all the `seconds` at risk."""

    parents: Floats
    seconds: Floats


def _following(times: Floats, parents: Floats) -> _Cause:
    counts = -np.diff(np.searchsorted(parents, times[:, np.newaxis] - LAGS))
    return _Cause(counts.astype(np.float64), len(parents) * np.diff(LAGS))


def _explain(*causes: _Cause) -> tuple[float, float]:
    """By expectation and maximisation: the log-likelihood, and how many attempts the last cause brought."""
    parents, seconds = np.hstack([each.parents for each in causes]), np.hstack([each.seconds for each in causes])
    rates = len(parents) / seconds / len(seconds)
    rates[0] = len(parents) / seconds[0] / 2
    for _ in range(ROUNDS):
        rates *= (1 / (parents @ rates)) @ parents / seconds
    brought = (rates * seconds)[-len(causes[-1].seconds) :].sum()
    return float(np.log(parents @ rates).sum() - rates @ seconds), float(brought)
