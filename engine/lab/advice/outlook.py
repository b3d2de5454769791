"""What surrounds a piece of advice: why a target cannot be met, what a backup would reach, and what an outage does."""

import dataclasses
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...resilience import HANGING_FAILURES, TRANSIENT_FAILURES, Policy
from ...scenario import BackupSettings, FaultSettings, ToolSettings
from ...simulation import SimulatedCall, least_failure, limit_sentence, retried_p95, simulate_calls, summarize_calls
from ...text import Message, say
from ..wording import percent
from .candidates import CAP_OVER_BASE, roomy_timeout, round_up
from .trials import Goal

CALLS = 20_000
MOST_ATTEMPTS = 8
# The first wait is this part of the time limit, which leaves room for the retries of both sources.
WAIT_IN_LIMIT = 1 / 50
# These say when one service fails, not how often. Recurring outages are drawn anew for each source.
_NOT_SHARED = {"script", "outage"}
LENGTHS = (0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300)
CALLS_IN_OUTAGE = 4_000
MOST = 0.9


def beyond_any_time(call: SimulatedCall, target: Goal, most_attempts: int) -> Message:
    """The success rate is out of reach however long the caller waits."""
    if call.unharmed != "ok":
        return say("lab.why.own_answer", failure=say(f"names.failure.{call.unharmed}"))
    faults = call.faults
    patient = call.under(Policy(attempts=most_attempts, max_delay=call.retry_after, timeout=None))
    # The script is met first, and whatever follows its first success is never reached.
    script = faults.script[: faults.script.index("ok")] if "ok" in faults.script else faults.script
    by_chance = [] if "ok" in faults.script else [ending for state in call.states for ending in state]
    kinds = [ending.kind for ending in sorted(by_chance, key=lambda ending: -ending.chance) if ending.kind != "ok"]
    for failure in (*script, *kinds):
        if not patient.retries(failure):
            ceiling = 1 - least_failure(patient)[-1]
            at_best = say("lab.why.ceiling", share=percent(ceiling)) if 0 < ceiling < target.success else None
            return say("lab.why.permanent", failure=say(f"names.failure.{failure}"), ceiling=at_best)
    if not call.can_succeed:
        return say("lab.why.always")
    if target.success == 1:
        return say("lab.why.certainty")
    return say("lab.why.attempts", retries=most_attempts - 1, success=percent(target.success))


def beyond_the_limit(call: SimulatedCall, target: Goal, *, may_cut: bool) -> Message:
    """The success rate can be had, but not in time. `may_cut`: slow calls were allowed to be cut short and retried."""
    faults, limit = call.faults, target.p95
    if faults.good_latency.median >= limit:
        return say("lab.why.latency", seconds=faults.good_latency.median, limit=limit)
    if faults.outage and faults.outage[0] < call.start + limit and faults.outage[1] > call.start:
        return say("lab.why.outage", seconds=faults.outage[1] - call.start, limit=limit)
    if faults.outages:
        cycle = faults.outages.cycle
        left = cycle.lasting.remaining.at(0.9)
        return say("lab.why.outages", share=percent(cycle.share_down), seconds=left, limit=limit)
    if call.retry_after:
        return say("lab.why.retry_after", seconds=call.retry_after, limit=limit)
    if (slow := faults.good_latency.at(0.95)) > limit:
        return say("lab.why.slow" if may_cut else "lab.why.slow_uncut", seconds=slow, limit=limit)
    return say("lab.why.hangs" if call.endings & HANGING_FAILURES else "lab.why.retries", limit=limit)


def beyond_the_rate(call: SimulatedCall, target: Goal, most_attempts: int) -> Message:
    """Under a rate limit. It is to blame unless the target is out of reach even without it."""
    limit, patient = call.faults.rate_limit, Policy(most_attempts, max_delay=call.retry_after, timeout=None)
    if not limit or 1 - least_failure(call.under(patient))[-1] < target.success:
        return beyond_any_time(call, target, most_attempts)
    if call.faults.good_latency.at(0.95) >= target.p95:
        return beyond_the_limit(call, target, may_cut=False)
    if limit.sent > limit.rate:
        why = say("lab.why.over_limit", share=percent(limit.rate / limit.sent))
    else:
        why = say("lab.why.near_limit", limit=target.p95)
    return say("text.sentences", parts=(limit_sentence(limit), why))


def same_quality(tool: ToolSettings) -> dict[str, Any]:
    """A `backup` table that fails as often and takes as long as the tool, but at other times."""
    table = tool.model_dump(include={*FaultSettings.model_fields, "retry"} - _NOT_SHARED, exclude_defaults=True)
    for outages in (table.get("outages", {}), *table.get("more_outages", ())):
        outages.pop("shared", None)
    return table


def backup_outlook(tool: ToolSettings, call: SimulatedCall, target: Goal, seeds: range) -> Message:
    """What such a backup would reach: with the fewest attempts that meet the target, or else the best in time."""
    tried: list[tuple[int, float, float]] = []
    for attempts, success, p95 in _with_more_and_more_attempts(tool, call, target, seeds):
        if p95 > target.p95 and tried:
            break
        tried.append((attempts, success, p95))
        if success >= target.success:
            break
    attempts, success, p95 = max(tried, key=lambda each: each[1])
    # A sample with no failure in it does not show certainty.
    is_met = success >= target.success and p95 <= target.p95 and target.success <= 1 - 1 / CALLS
    reached = say("lab.backup.reaches", count=attempts - 1, success=percent(success), p95=p95, calls=CALLS)
    return say("lab.backup.enough" if is_met else "lab.backup.not_enough", reached=reached)


def _with_more_and_more_attempts(
    tool: ToolSettings, call: SimulatedCall, target: Goal, seeds: range
) -> Iterator[tuple[int, float, float]]:
    faults, wait = BackupSettings.model_validate(same_quality(tool)).faults, round_up(target.p95 * WAIT_IN_LIMIT)
    for attempts in range(1, MOST_ATTEMPTS + 1):
        longest = max(CAP_OVER_BASE * wait, call.retry_after)
        first = call.under(Policy(attempts, wait, max_delay=longest, jitter="equal", timeout=roomy_timeout(call)))
        backup = dataclasses.replace(first, faults=faults, source="backup")
        calls = simulate_calls(dataclasses.replace(first, backup=backup), seeds[:CALLS])
        figures = summarize_calls(calls)
        yield attempts, figures.success.value, max(figures.duration.p95, retried_p95(calls) or 0)


class Survival(NamedTuple):
    outage: float
    success: float


def in_outage(call: SimulatedCall, length: float) -> SimulatedCall:
    """The service goes down just as the call starts. An outage passes, so its failure is one that is retried."""
    faults = dataclasses.replace(call.faults, script=(), outage=(0, length), outages=None, more_outages=())
    if not faults.kinds.keys() & TRANSIENT_FAILURES:
        faults = dataclasses.replace(faults, failure="connection", failure_mix=(), failure_probability=0)
    return dataclasses.replace(call, start=0, faults=faults)


def outage_survival(call: SimulatedCall, seeds: range) -> list[Survival]:
    """Nothing under a rate limit, where an outage meets the whole stream and not one call."""
    if call.faults.rate_limit:
        return []
    return [
        Survival(length, float(simulate_calls(in_outage(call, length), seeds[:CALLS_IN_OUTAGE]).succeeded.mean()))
        for length in LENGTHS
    ]


def outage_sentence(survivals: list[Survival], usual_success: float) -> Message:
    outlasted = [survival for survival in survivals if survival.success >= MOST * usual_success]
    shown = outlasted[-1] if outlasted else survivals[0]
    key = "lab.advice.outlasts" if outlasted else "lab.advice.outlasts_nothing"
    return say(key, seconds=shown.outage, share=percent(shown.success))
