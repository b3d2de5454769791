"""What a tool's sliders amount to, in words."""

from typing import NamedTuple

from ..resilience import TRANSIENT_FAILURES, WaitRange, wait_ranges
from ..scenario import Scenario
from ..simulation import NOTICEABLE, chance_of_failing, chance_too_slow, limit_sentence, why_no_figures
from ..text import Message, ago, figure, literal, say

MOST_LISTED = 5


class Forecast(NamedTuple):
    """`overrides` are the folded settings that take over from a slider."""

    consequences: Message
    overrides: list[Message]


def forecast(scenario: Scenario, tool: str) -> Forecast:
    faults, policy = scenario.tool(tool).faults, scenario.tool_policy(tool)
    never_retried = [
        kind
        for kind in faults.kinds
        if kind == "empty" or (kind not in TRANSIENT_FAILURES and scenario.defences.stop_on_permanent)
    ]
    # Retries and waits that no failure of this tool would get are not promised.
    is_retried = len(never_retried) < len(faults.kinds) or bool(faults.script or faults.outages or policy.timeout)
    waits = [_wait_text(wait) for wait in wait_ranges(policy)] if is_retried else []
    if len(waits) > MOST_LISTED:
        waits[MOST_LISTED - 1 : -1] = ["…"]
    chance = chance_of_failing(faults, policy, stop_on_permanent=scenario.defences.stop_on_permanent)
    why_not = why_no_figures(scenario, tool)
    consequences = say(
        "settings.forecast.line",
        retries=say("settings.forecast.retries", count=policy.attempts - 1 if is_retried else 0),
        waits=say("settings.forecast.waits", waits=tuple(waits)) if waits else None,
        chance=None if chance is None or why_not else say("settings.forecast.chance", chance=_percentage(chance)),
    )

    overrides = [why_not] if why_not else []
    if faults.rate_limit:
        overrides.append(limit_sentence(faults.rate_limit))
    if faults.script:
        listed = tuple(say(f"names.failure.{entry}") for entry in faults.script[:MOST_LISTED])
        more = ("…",) if len(faults.script) > MOST_LISTED else ()
        overrides.append(say("settings.override.script", script=listed + more))
    if faults.outage:
        overrides.append(say("settings.override.outage", start=faults.outage[0], end=faults.outage[1]))
    if faults.outages:
        cycle = faults.outages.cycle
        overrides.append(
            say("settings.override.outages", seconds=cycle.lasting.mean, share=_percentage(cycle.share_down))
        )
    if (cut := chance_too_slow(faults.good_latency, policy.timeout)) >= NOTICEABLE:
        overrides.append(say("settings.override.timeout", seconds=policy.timeout, share=_percentage(cut)))
    overrides += [say("settings.override.permanent", failure=say(f"names.failure.{kind}")) for kind in never_retried]
    if faults.retry_after and "rate_limit" in (*faults.kinds, *faults.script):
        overrides.append(say("settings.override.retry_after", seconds=faults.retry_after))
    if policy.deadline:
        overrides.append(say("settings.override.deadline", seconds=policy.deadline))
    if scenario.tool(tool).backup:
        overrides.append(say("settings.override.backup"))
    if copy := scenario.tool(tool).saved_copy:
        overrides.append(say("settings.override.saved_copy", ago=ago(copy.age)))
    return Forecast(consequences, overrides)


def how_often_it_fails(scenario: Scenario, tool: str) -> Message:
    """For a reader who sees no other setting: the chance, with whatever makes the tool fail besides."""
    faults, timeout = scenario.tool(tool).faults, scenario.tool_policy(tool).timeout
    causes = [limit_sentence(faults.rate_limit)] if faults.rate_limit else []
    if scripted := sum(entry != "ok" for entry in faults.script):
        causes.append(say("settings.fails.script", count=scripted))
    if faults.outage:
        causes.append(say("settings.fails.outage", start=faults.outage[0], end=faults.outage[1]))
    if faults.outages:
        causes.append(say("settings.fails.outages", share=_percentage(faults.outages.cycle.share_down)))
    if (cut := chance_too_slow(faults.good_latency, timeout)) >= NOTICEABLE:
        causes.append(say("settings.fails.too_slow", share=_percentage(cut)))
    chance = _percentage(faults.failure_probability)
    if not causes:
        return literal(chance)
    if faults.failure_probability:
        causes.append(say("settings.fails.otherwise", chance=chance))
    return say("text.list", parts=tuple(causes))


def _wait_text(wait: WaitRange) -> str:
    return figure(wait.longest) if wait.shortest == wait.longest else f"{figure(wait.shortest)}–{figure(wait.longest)}"


def _percentage(chance: float) -> str:
    """Rounding never turns unlikely into impossible, or likely into certain."""
    if 0 < chance < 0.0001:
        return "<0.01%"
    return ">99.9%" if 0.999 < chance < 1 else f"{100 * chance:.3g}%"
