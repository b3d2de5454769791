"""One tool's table in a scenario, from its attempts."""

import dataclasses
import math
from typing import Any, NamedTuple

import numpy as np

from ..importing import ToolSummary
from ..resilience import Latency
from ..scenario import FAILURES, MAX_SECONDS, TOOL_POLICY, Doubt, FaultSettings
from ..simulation import Flags, Floats
from .curves import failure_length, latency_keys, percentiles
from .stretches import Outages, find_outages, slow_spells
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
    """`evidence` is the attempts that stand for fresh calls. `cut_short`: its timeouts were the caller's own."""

    table: dict[str, Any]
    evidence: ToolLog
    outages: int
    doubts: list[Doubt]
    cut_short: bool


def fit_tool(tool: ToolSummary) -> FittedTool:
    attempts = log_of(tool)
    outages = find_outages(attempts)
    stuck = _stuck_share(_clear_of(outages, attempts))
    basis, down = (outages.attempts, outages.down) if outages else (attempts, np.zeros(len(attempts), np.bool_))
    if stuck:
        basis, down = _with_permanent(basis, ~down, stuck).take(basis.first), down[basis.first]

    usual = basis.take(~down)
    timeouts = attempts.lengths(attempts.failed_with("timeout"))
    good, answered = usual.lengths(usual.worked), attempts.lengths(~attempts.failed_with("timeout"))
    table = latency_keys(good if len(good) else answered)
    if outages:
        table["outages"] = {"between": outages.between, "lasting": outages.lasting} | _slowed(basis.take(down))
    limit = round(float(np.median(timeouts)), 3) if len(timeouts) else 0
    # The caller's own limit lets the good calls through.
    cut_short = limit > (_slowest(table, 0.995) if len(answered) else 0) and not times_out_by_itself(tool)
    ample = min(MAX_SECONDS, math.floor(max(_slowest(table, 0.99997), *answered[-1:], *timeouts[-1:], 0)) + 1)
    if (timeout := limit if cut_short else max(ample, TOOL_POLICY.timeout or 0)) != TOOL_POLICY.timeout:
        table["retry"] = {"timeout": timeout}

    table |= _failures(usual, len(basis), cut_short=cut_short)
    if outages:
        table["outages"] |= _failures(basis.take(down), len(basis), cut_short=cut_short)
    elif not len(timeouts) and _as_long(usual.lengths(~usual.worked), good):
        del table["failure_latency"]
    # `failure` is the commonest kind, for whoever shows only one.
    if mix := table.get("failure_mix"):
        table["failure"] = next(iter(mix))
        if len(mix) == 1:
            del table["failure_mix"]

    doubts: dict[Doubt, object] = {
        "no_times": not attempts.timed and not outages and attempts.transient.any(),
        "runs_without_times": not attempts.timed and outages,
        "sparse_times": attempts.timed and _too_sparse(attempts),
        "few_failures": attempts.timed and not outages and 0 < np.count_nonzero(attempts.transient) < ENOUGH_FAILURES,
        "unmarked_retries": outages and outages.crowded,
        "slow_spells": slow_spells(usual) is not None,
        "stuck_calls": stuck,
        "no_retries": attempts.first.all() and attempts.transient.any(),
        "cut_short": cut_short,
        "unexplained": "other" in tool.kinds,
        "untimed": not len(answered) and not len(timeouts),
    }
    found = [doubt for doubt, applies in doubts.items() if applies]
    return FittedTool(table, basis, outages.seen if outages else 0, found, cut_short)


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


def _slowest(table: dict[str, Any], share: float) -> float:
    faults = FaultSettings.model_validate(table).faults
    latencies: list[Latency] = [faults.good_latency, *([faults.outages.during.good_latency] if faults.outages else [])]
    return max(latency.at(share) for latency in latencies)


def _clear_of(outages: Outages | None, attempts: ToolLog) -> ToolLog:
    """The calls that began while the service was up, and that no outage can have reached."""
    if not outages:
        return attempts
    seen = outages.attempts
    if attempts.timed:
        after = np.minimum(np.searchsorted(seen.start, attempts.start), len(seen) - 1)
        reached = attempts.call[outages.down[after] | outages.down[np.maximum(0, after - 1)]]
    else:
        reached = seen.call[outages.down]
    return attempts.take(~np.isin(attempts.call, reached))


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
