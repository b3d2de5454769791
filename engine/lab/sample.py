"""What the Lab says about a tool that was fitted to a log: how much the figures rest on, and what is in doubt."""

import dataclasses
import math
from typing import Any

from ..resilience import JUST_OVER, Faults, PercentileCurve, RecurringOutages
from ..scenario import ENOUGH_CALLS, Sample, Scenario, ToolSettings, checksum, may_write
from ..simulation import Z_95, SimulatedCall, share, simulate_calls
from ..text import Language, Message, redact, render, say
from .wording import percent, points

CALLS = 50_000
FEW_OUTAGES = 10
NEARLY_ALL = 0.999
NOTABLE_CUT = 0.005


def sample_sentence(tool: ToolSettings) -> Message | None:
    if (sample := tool.sample) is None:
        return None
    key = "fitting.rests_on" if _unchanged(tool) else "fitting.changed_since"
    return say(key, count=sample.calls, failures=sample.failures)


def doubt_sentences(tool: ToolSettings) -> list[Message]:
    """The weightiest first."""
    if (sample := tool.sample) is None:
        return []
    told = [say("fitting.few_calls", enough=ENOUGH_CALLS)] if sample.calls < ENOUGH_CALLS else []
    if sample.overstated:
        told.append(say("fitting.overstated", points=points(sample.overstated)))
    if 0 < sample.outages < FEW_OUTAGES:
        told.append(say("fitting.few_outages", count=sample.outages))
    return told + [say(f"fitting.doubt.{doubt}") for doubt in sample.doubts if doubt != "may_write"]


def is_shaky(tool: ToolSettings) -> bool:
    return bool(tool.sample and (tool.sample.calls < ENOUGH_CALLS or "disagrees" in tool.sample.doubts))


def terminal_notes(tool: ToolSettings) -> list[Message]:
    """A terminal cannot wait for an answer about writes, as the page does, so the question comes first."""
    asked = say("fitting.doubt.may_write") if may_write(tool) else None
    return [note for note in (asked, sample_sentence(tool), *doubt_sentences(tool)) if note]


def sample_json(tool: ToolSettings, language: Language) -> dict[str, Any]:
    if (sample := tool.sample) is None:
        return {}
    notes = [render(note, language) for note in terminal_notes(tool)]
    return {"sample": sample.model_dump(mode="json", exclude={"checksum"}) | {"notes": notes}}


def shaky_tools_warning(scenario: Scenario) -> Message | None:
    shaky = tuple(redact(name) for name, tool in scenario.tools.items() if is_shaky(tool))
    return say("fitting.shaky_tools", names=shaky) if shaky else None


def shortest_timeout(tool: ToolSettings) -> float:
    """Cutting a slow call short to try again only pays if the next may be quick, and is only safe for a read."""
    slow_spells = tool.sample and "slow_spells" in tool.sample.doubts
    return JUST_OVER * tool.faults.good_latency.at(NEARLY_ALL) if slow_spells or tool.writes else 0


def ample_timeout(tool: ToolSettings) -> float:
    """A real request that was slow may be slow again, so a fitted tool's calls are cut off only where it is needed."""
    return JUST_OVER * tool.faults.good_latency.at(NEARLY_ALL) if tool.sample else 0


def slow_calls_warning(tool: ToolSettings, call: SimulatedCall, success: float) -> Message | None:
    """The simulation draws each attempt's time afresh. A log does not show whether the service does."""
    cut = _share_cut(call.faults, call.policy.timeout or math.inf)
    if tool.sample is None or call.policy.attempts == 1 or cut < NOTABLE_CUT:
        return None
    return say("fitting.if_slow_stays_slow", share=percent(success * (1 - cut)))


def advice_notes(tool: ToolSettings, call: SimulatedCall, seeds: range) -> list[Message]:
    """For `call`, which has the advised policy."""
    if (sample := tool.sample) is None:
        return []
    unlucky = dataclasses.replace(call, faults=_at_its_worst(call.faults, sample))
    notes = [say("fitting.cautious", share=percent(float(simulate_calls(unlucky, seeds[:CALLS]).succeeded.mean())))]
    good = sample.calls - sample.failures
    if (timeout := call.policy.timeout) and good > 0 and _unchanged(tool) and "untimed" not in sample.doubts:
        cut = round(good * _share_cut(call.faults, timeout))
        notes.append(say("fitting.cuts" if cut else "fitting.cuts_none", timeout=timeout, cut=cut, good=good))
    return notes


def _unchanged(tool: ToolSettings) -> bool:
    return tool.sample is not None and tool.sample.checksum == checksum(tool)


def _share_cut(faults: Faults, timeout: float) -> float:
    """Of the attempts that would work, in and out of outages."""
    down = faults.outages.cycle.share_down if faults.outages else 0
    states = [(1 - down, faults), *([(down, faults.outages.during)] if faults.outages else [])]
    good = [(time * (1 - state.failure_probability), state.good_latency) for time, state in states]
    return sum(part * latency.share_reaching(timeout) for part, latency in good) / (sum(part for part, _ in good) or 1)


def _at_its_worst(faults: Faults, sample: Sample) -> Faults:
    """The failure rate, and how often outages come, each at the upper end of its 95% interval."""
    rate = share(round(faults.failure_probability * sample.calls), sample.calls).high
    faults = dataclasses.replace(faults, failure_probability=max(rate, faults.failure_probability))
    if not faults.outages or not sample.outages:
        return faults
    (cycle, during), oftener = faults.outages, 1 + Z_95 / math.sqrt(sample.outages)
    between = PercentileCurve(cycle.between.shares, tuple(seconds / oftener for seconds in cycle.between.seconds))
    return dataclasses.replace(faults, outages=RecurringOutages(dataclasses.replace(cycle, between=between), during))
