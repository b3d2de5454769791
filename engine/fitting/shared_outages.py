"""Finds the outages that several tools of a log have in common, as they do behind one gateway.

The tool with the most attempts shows best when its outages were. Another tool shares one if most of its own attempts
at that time failed, and it joins the group if that happened far more often than chance explains.
"""

import math
from typing import NamedTuple

import numpy as np

from ..simulation import Flags, Floats
from .stretches import Stretches, evidence, outages_of
from .tool_log import ToolLog

# The chance of so many coincidences, below which they are none.
UNLIKELY = 0.002
# If this share of a tool's outages are shared, the rest only seem to be its own.
NEARLY_ALL = 0.85
FEWEST_OUTSIDE = FEWEST_FAILURES = 10


class Timeline(NamedTuple):
    """A tool's attempts and its outages. `origin` is when its first attempt began, on the clock of the whole file."""

    name: str
    log: ToolLog
    origin: float
    outages: Stretches | None


class _Runs(NamedTuple):
    """For each outage, on the file's clock: the last attempt before it, its own first and last, and the next one."""

    before: Floats
    first: Floats
    last: Floats
    after: Floats


def find_shared(tools: list[Timeline]) -> dict[str, Stretches]:
    """By the name of each tool that shares some. A tool belongs to one group at most."""
    found: dict[str, Stretches] = {}
    timed = sorted((tool for tool in tools if tool.log.timed and tool.log.transient.any()), key=lambda t: -len(t.log))
    for lead in timed:
        if lead.outages and lead.name not in found:
            others = [tool for tool in timed if tool is not lead and tool.name not in found]
            name = f"group {len({outages.shared for outages in found.values()}) + 1}"
            found |= _group(lead, lead.outages, others, name)
    return found


def fails_with_others(tool: Timeline, tools: list[Timeline], within: float) -> bool:
    """For a log too sparse to show outages: whether other tools fail too, `within` so many seconds of this one."""
    times = tool.log.start[tool.log.transient] + tool.origin
    moments = _Runs(times - 2 * within, times, times, times + 2 * within)
    others = (other for other in tools if other is not tool and other.log.timed and other.log.transient.any())
    return len(times) >= FEWEST_FAILURES and any(_shares_failed(other, moments) is not None for other in others)


def _group(lead: Timeline, outages: Stretches, others: list[Timeline], name: str) -> dict[str, Stretches]:
    runs = _runs(outages, lead.origin)
    members = [(tool, shares) for tool in others if (shares := _shares_failed(tool, runs)) is not None]
    if not members:
        return {}
    votes = np.array([shares for _, shares in members])
    known, agreeing = (~np.isnan(votes)).sum(axis=0), (votes >= 0.5).sum(axis=0)
    is_shared = 2 * agreeing >= known
    common: Stretches | None = outages
    if is_shared[known > 0].mean() < NEARLY_ALL:
        runs = _Runs(*(times[is_shared & (known > 0)] for times in runs))
        attempts = outages.attempts
        common = outages_of(attempts, attempts.transient & _inside(attempts, lead.origin, runs))
    if common is None:
        return {}
    common = common._replace(shared=name)
    group = {lead.name: common}
    for tool, _ in members:
        attempts = evidence(tool.log)
        group[tool.name] = common._replace(attempts=attempts, down=_inside(attempts, tool.origin, runs), crowded=False)
    return group


def _runs(outages: Stretches, origin: float) -> _Runs:
    times = outages.attempts.start + origin
    edges = np.flatnonzero(np.diff(outages.down, prepend=False, append=False))
    first, past = edges[::2], edges[1::2]
    return _Runs(
        times[np.maximum(first - 1, 0)], times[first], times[past - 1], times[np.minimum(past, len(times) - 1)]
    )


def _shares_failed(tool: Timeline, runs: _Runs) -> Floats | None:
    """Of the tool's attempts in each outage, or NaN where it made none. None if chance explains as much."""
    times, failed = tool.log.start + tool.origin, tool.log.transient
    low = np.searchsorted(times, (runs.before + runs.first) / 2)
    high = np.searchsorted(times, (runs.last + runs.after) / 2, "right")
    if not (met := high > low).any():
        return None
    failures, shares = np.concatenate([[0], np.cumsum(failed)]), np.full(len(low), np.nan)
    shares[met] = (failures[high] - failures[low])[met] / (high - low)[met]
    outside = failed[~_within(times, runs.before, runs.after)]
    chance = _chance_of_mostly_failing(outside, int(np.median((high - low)[met])))
    return shares if _is_unlikely(int(np.sum(shares >= 0.5)), int(met.sum()), chance) else None


def _chance_of_mostly_failing(failed: Flags, in_a_row: int) -> float:
    """A backup may be asked only during outages, and then nothing shows how it does at other times."""
    if len(failed) < max(FEWEST_OUTSIDE, in_a_row):
        return 0.5
    sums = np.concatenate([[0], np.cumsum(failed)])
    mostly = 2 * (sums[in_a_row:] - sums[:-in_a_row]) >= in_a_row
    return (np.count_nonzero(mostly) + 0.5) / (len(mostly) + 1)


def _is_unlikely(hits: int, tries: int, chance: float) -> bool:
    """By Chernoff's bound on the binomial tail."""
    seen = hits / tries
    if seen <= chance:
        return False
    misses = (tries - hits) * math.log((1 - seen) / (1 - chance)) if hits < tries else 0
    return hits * math.log(seen / chance) + misses > -math.log(UNLIKELY)


def _inside(attempts: ToolLog, origin: float, runs: _Runs) -> Flags:
    """At an outage's edges, where the leading tool made no attempt, a failure is taken to belong to it."""
    times = attempts.start + origin
    return _within(times, runs.first, runs.last) | (_within(times, runs.before, runs.after) & attempts.transient)


def _within(times: Floats, starts: Floats, ends: Floats) -> Flags:
    return np.greater(np.searchsorted(starts, times, "right"), np.searchsorted(ends, times))
