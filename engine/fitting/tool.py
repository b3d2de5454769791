"""Each tool's table in a scenario, from its attempts."""

import dataclasses
import math
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..importing import NO_ID, ToolSummary
from ..resilience import Faults
from ..scenario import FAILURES, MAX_SECONDS, TOOL_POLICY, Doubt, FaultSettings
from ..simulation import Flags, Floats
from .curves import failure_length, latency_keys, percentiles
from .rate_limit import FoundLimit, find_limit, hidden_limit
from .shared_outages import Timeline, fails_with_others, find_shared
from .stretches import Stretches, come_in_runs, find_outages, find_slow_stretches, slow_spells
from .tool_log import ToolLog, log_of, times_out_by_itself
from .two_states import CONVINCING

# To see an outage of a few seconds, so many failures must have another attempt so soon after them.
CLOSE_PAIRS, CLOSE = 10, 5.0
# Among fewer failures, an outage or two can pass for bad luck.
ENOUGH_FAILURES = 30
# Fewer good calls in outages say too little about their latency.
ENOUGH_TIMES = 10
ALIKE = 0.05


class FittedTool(NamedTuple):
    """`evidence` is the attempts that stand for fresh calls. `cut_short`: its timeouts were the caller's own.

    `log` has every attempt, and `evidence` none that the `limit` rejected.
    """

    table: dict[str, Any]
    log: ToolLog
    limit: FoundLimit | None
    evidence: ToolLog
    outages: int
    doubts: list[Doubt]
    cut_short: bool


def fit_tools(tools: list[ToolSummary], backups: Container[str]) -> list[FittedTool]:
    """One cause after another is found, and its attempts set aside: the rate limit, outages, then slow stretches."""
    logs = [log_of(tool) for tool in tools]
    limits = [None if tool.name in backups else find_limit(log) for tool, log in zip(tools, logs, strict=True)]
    timelines = []
    for tool, log, limit in zip(tools, logs, limits, strict=True):
        let_in = _let_in(log, limit)
        origin = float(np.nanmin(tool.calls.start)) if log.timed else 0
        timelines.append(Timeline(tool.name, let_in, origin, find_outages(let_in)))
    shared = find_shared(timelines)
    fitted = []
    for tool, log, limit, timeline in zip(tools, logs, limits, timelines, strict=True):
        sorts = _sorts(shared.get(tool.name) or timeline.outages)
        fitted.append(_fit_tool(tool, log, limit, timeline.log, sorts))
        if not sorts and "sparse_times" in fitted[-1].doubts and fails_with_others(timeline, timelines, CLOSE):
            fitted[-1].doubts.append("sparse_together")
    return fitted


def _let_in(log: ToolLog, limit: FoundLimit | None) -> ToolLog:
    """The attempts that got past the rate limit. To whatever lies behind it, the first of each call is a fresh one."""
    if not limit:
        return log
    let_in = log.take(~limit.rejected)
    first = let_in.call == NO_ID
    first[np.unique(let_in.call, return_index=True)[1]] = True
    return dataclasses.replace(let_in, first=first)


def _sorts(first: Stretches | None) -> list[Stretches]:
    """Each further sort of outage is looked for among the attempts that the last one left."""
    sorts = [first] if first else []
    if first and first.shared and len(first.outside) and (own := find_outages(first.outside)):
        sorts.append(own)
    if sorts and (slow := find_slow_stretches(sorts[-1].outside)):
        sorts.append(slow)
    return sorts


def _fit_tool(
    tool: ToolSummary, log: ToolLog, limit: FoundLimit | None, attempts: ToolLog, sorts: list[Stretches]
) -> FittedTool:
    """`attempts` are those of the `log` that got past the limit. Of them, the `usual` ones met no outage."""
    basis, usual = (sorts[0].attempts, sorts[-1].outside) if sorts else (attempts, attempts)
    if stuck := _stuck_share(_clear_of(sorts, attempts)):
        basis = _with_permanent(basis, ~sorts[0].down if sorts else basis.first, stuck).take(basis.first)
        usual = _with_permanent(usual, usual.first, stuck).take(usual.first)
    in_outages = [(each, each.attempts.take(each.down & each.attempts.first if stuck else each.down)) for each in sorts]

    table, cut_short = _fault_keys(tool, attempts, usual, in_outages, len(basis))
    if limit:
        table["rate_limit"] = limit.table
        if len(lengths := log.lengths(limit.rejected)):
            table.setdefault("failure_latency", {})["rate_limit"] = failure_length(lengths, len(lengths) / len(log))

    causes: dict[Doubt, bool] = {
        "slow_spells": slow_spells(usual) is not None,
        "stuck_calls": stuck > 0,
        "no_retries": bool(log.first.all() and attempts.transient.any()),
        "cut_short": cut_short,
        "unexplained": "other" in tool.kinds,
        "untimed": bool(np.isnan(attempts.seconds).all()),
    }
    doubts = list(_doubts_about_outages(attempts, sorts))
    if about_limit := (limit.doubt if limit else hidden_limit(log)):
        doubts.append(about_limit)
    doubts += [doubt for doubt, applies in causes.items() if applies]
    if "runs_without_times" in doubts:
        # All that such a log shows is what a single attempt gets.
        table["retry"] = table.get("retry", {}) | {"attempts": 1}
    return FittedTool(table, log, limit, basis, sorts[0].seen if sorts else 0, doubts, cut_short)


def _fault_keys(
    tool: ToolSummary, attempts: ToolLog, usual: ToolLog, in_outages: list[tuple[Stretches, ToolLog]], of_all: int
) -> tuple[dict[str, Any], bool]:
    """Latencies, the timeout and failures, in and out of outages. And whether the timeouts were the caller's own."""
    good, answered = usual.lengths(usual.worked), attempts.lengths(~attempts.failed_with("timeout"))
    table = latency_keys(good if len(good) else answered)
    outages = [_timing(sort) | _slowed(during) for sort, during in in_outages]
    timeout, cut_short = _timeout(tool, attempts, FaultSettings.model_validate(table | _outage_keys(outages)).faults)
    if timeout != TOOL_POLICY.timeout:
        table["retry"] = {"timeout": timeout}
    for keys, (_, during) in zip(outages, in_outages, strict=True):
        keys |= _failures(during, of_all, cut_short=cut_short)
    table |= _outage_keys(outages) | _usual_failures(usual, of_all, cut_short=cut_short, alone=not outages)
    return table, cut_short


def _doubts_about_outages(attempts: ToolLog, sorts: list[Stretches]) -> Iterator[Doubt]:
    failures = np.count_nonzero(attempts.transient)
    if not attempts.timed:
        if failures:
            yield "runs_without_times" if come_in_runs(attempts) else "no_times"
        return
    if _too_sparse(attempts):
        yield "sparse_times"
    if not sorts and 0 < failures < ENOUGH_FAILURES:
        yield "few_failures"
    if any(sort.crowded for sort in sorts):
        yield "unmarked_retries"


def _timing(sort: Stretches) -> dict[str, Any]:
    return {"between": sort.between, "lasting": sort.lasting, "shared": sort.shared}


def _outage_keys(tables: list[dict[str, Any]]) -> dict[str, Any]:
    return {"outages": tables[0], "more_outages": tables[1:]} if tables else {}


def _timeout(tool: ToolSummary, attempts: ToolLog, faults: Faults) -> tuple[float, bool]:
    """The timeout to simulate, and whether it is the caller's own. That one lets the good calls through."""

    def slowest(share: float) -> float:
        return max(state.good_latency.at(share) for state in (faults, *(each.during for each in faults.recurring)))

    timed_out = attempts.failed_with("timeout")
    timeouts, answered = attempts.lengths(timed_out), attempts.lengths(~timed_out)
    usual = round(float(np.median(timeouts)), 3) if len(timeouts) else 0
    if usual > (slowest(0.995) if len(answered) else 0) and not times_out_by_itself(tool):
        return usual, True
    ample = min(MAX_SECONDS, math.floor(max(slowest(0.99997), *answered[-1:], *timeouts[-1:], 0)) + 1)
    return max(ample, TOOL_POLICY.timeout or 0), False


def _usual_failures(usual: ToolLog, of_all: int, *, cut_short: bool, alone: bool) -> dict[str, Any]:
    """Outside outages, and without the keys that only repeat a default. `alone`: no outage takes its defaults here."""
    keys = _failures(usual, of_all, cut_short=cut_short)
    hangs = usual.failed_with("timeout").any()
    if alone and not hangs and _as_long(usual.lengths(~usual.worked), usual.lengths(usual.worked)):
        del keys["failure_latency"]
    # `failure` is the commonest kind, for whoever shows only one.
    if mix := keys.get("failure_mix"):
        keys["failure"] = next(iter(mix))
        if len(mix) == 1:
            del keys["failure_mix"]
    return keys


def _failures(attempts: ToolLog, of_all: int, *, cut_short: bool) -> dict[str, Any]:
    counts = {kind: int(np.count_nonzero(attempts.failed_with(kind))) for kind in FAILURES}
    mix = {kind: count for kind, count in sorted(counts.items(), key=lambda entry: -entry[1]) if count}
    # A call that its caller cut short might never have answered, so it is left to hang.
    lengths = {
        kind: attempts.lengths(attempts.failed_with(kind)) for kind in mix if not (cut_short and kind == "timeout")
    }
    latency = {kind: failure_length(times, mix[kind] / of_all) for kind, times in lengths.items() if len(times)}
    keys = {"failure_mix": mix, "failure_latency": latency}
    rate = round(sum(mix.values()) / max(1, len(attempts)), max(4, len(str(len(attempts)))))
    return {"failure_probability": rate} | {key: value for key, value in keys.items() if value}


def _as_long(failed: Floats, good: Floats) -> bool:
    """Whether failed attempts take as long as good ones, at every percentile."""
    if not len(failed) or not len(good):
        return False
    times = np.quantile(np.concatenate([failed, good]), np.linspace(0, 1, 50))
    below_failed, below_good = (np.searchsorted(each, times, "right") / len(each) for each in (failed, good))
    return bool(np.abs(below_failed - below_good).max() < ALIKE)


def _slowed(during: ToolLog) -> dict[str, Any]:
    good = during.lengths(during.worked)
    return {"latency_percentiles": percentiles(good, 0.2)} if len(good) >= ENOUGH_TIMES else {}


def _clear_of(sorts: list[Stretches], attempts: ToolLog) -> ToolLog:
    """The calls that began while the service was up, and that no outage can have reached."""
    for sort in sorts:
        after = np.minimum(np.searchsorted(sort.attempts.start, attempts.start), len(sort.attempts) - 1)
        reached = attempts.call[sort.down[after] | sort.down[np.maximum(0, after - 1)]]
        attempts = attempts.take(~np.isin(attempts.call, reached))
    return attempts


def _with_permanent(attempts: ToolLog, among: Flags, share: float) -> ToolLog:
    """That share of the transient failures, evenly spread, becomes a bug."""
    places, kind = np.flatnonzero(attempts.transient & attempts.first & among), attempts.kind.copy()
    kind[places[np.diff(np.floor(np.arange(len(places) + 1) * share)) > 0]] = FAILURES.index("bug")
    return dataclasses.replace(attempts, kind=kind)


def _too_sparse(attempts: ToolLog) -> bool:
    failed = attempts.transient[:-1]
    close = np.count_nonzero(np.diff(attempts.start)[failed] <= CLOSE)
    return bool(close < min(CLOSE_PAIRS, np.count_nonzero(failed) / 2))


def _stuck_share(attempts: ToolLog) -> float:
    """Of the first attempts that fail in a way that is retried, the share to count as permanent failures.

    Some calls fail however often they are tried, such as a request that always brings a 500. Their retries would make
    the service seem worse than it is, and more retries seem more use than they are.

    If a share s of calls is stuck, and the others' attempts fail with the chance p, then n attempts succeed with the
    chance (1 − s)(1 − pⁿ). A permanent failure with the chance s(1 − p) at each attempt gives the very same.
    """
    if attempts.first.all():
        return 0.0
    named = attempts.take(attempts.call >= 0)
    tries = np.bincount(named.call)
    failures = np.bincount(named.call[named.transient], minlength=len(tries))
    always = np.bincount(failures[(tries > 0) & (failures == tries)])
    other_failures, passed = failures[failures < tries].sum(), (tries - failures).sum()
    others = np.count_nonzero(failures < tries)
    if not always.any() or not passed:
        return 0.0

    # The log-likelihood on a grid of both.
    stuck = np.concatenate([[0], np.geomspace(1e-4, 0.99, 400)])[:, np.newaxis]
    chance = 1 / (1 + np.exp(np.linspace(9, -6, 400)))
    scores = others * np.log(1 - stuck) + other_failures * np.log(chance) + passed * np.log(1 - chance)
    for length in np.flatnonzero(always).tolist():
        scores += always[length] * np.log(stuck + (1 - stuck) * chance**length + 1e-300)
    if scores.max() - scores[0].max() < CONVINCING:
        return 0.0
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    s, p = float(stuck[row, 0]), float(chance[column])
    return s * (1 - p) / (s + (1 - s) * p)
