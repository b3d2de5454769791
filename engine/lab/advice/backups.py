"""A backup of the same quality as its tool: for A against B, and for advice that retries alone cannot meet."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from ...resilience import Policy
from ...scenario import BackupSettings, FaultSettings, ToolSettings
from ...simulation import SimulatedCall, retried_p95, simulate_calls, summarize_calls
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


def same_quality(tool: ToolSettings) -> dict[str, Any]:
    """A `backup` table that fails as often and takes as long as the tool, but at other times."""
    return tool.model_dump(include={*FaultSettings.model_fields, "retry"} - _NOT_SHARED, exclude_defaults=True)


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
    reached = say("lab.backup.reaches", count=attempts, success=percent(success), p95=p95, calls=CALLS)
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
