"""What is said beside one tool's figures.

That is the settings that hold its success rate down and, if it was fitted to a log, how much they rest on.
"""

import math
from typing import Any

from ..resilience import JUST_OVER, Faults
from ..scenario import GRAVE_DOUBTS, Scenario, ToolSettings, may_write
from ..simulation import NOTICEABLE, SimulatedCall, chance_too_slow, limit_sentence
from ..text import Language, Message, redact, render, say
from .wording import percent


def sources_counted(call: SimulatedCall) -> list[Message]:
    """What the figures make of a tool's other sources."""
    backup = [say("lab.backup.counted", count=call.backup.policy.attempts - 1)] if call.backup else []
    return backup + ([say("lab.backup.copy_not_counted")] if call.keeps_copy else [])


def limits_on(call: SimulatedCall) -> list[Message]:
    """What holds one tool's success rate down, besides the chance of failing."""
    if call.unharmed != "ok":
        return [say("lab.why.own_answer", failure=say(f"names.failure.{call.unharmed}"))]
    policy, told = call.policy, sources_counted(call)
    if (cut := chance_too_slow(call.faults.good_latency, policy.timeout)) >= NOTICEABLE:
        told.append(say("lab.limit.timeout", seconds=policy.timeout, share=percent(cut)))
    if policy.deadline:
        told.append(say("lab.limit.deadline", seconds=policy.deadline))
    if call.retry_after > policy.max_delay:
        told.append(say("lab.limit.retry_after", seconds=call.retry_after, longest=policy.max_delay))
    if final := sorted(call.endings - call.retried - {"ok", "rate_limit"}):
        told.append(say("lab.limit.permanent", failures=tuple(say(f"names.failure.{kind}") for kind in final)))
    for cycle in (outages.cycle for outages in call.faults.recurring):
        told.append(say("lab.limit.outages", share=percent(cycle.share_down), seconds=cycle.lasting.mean))
    if limit := call.faults.rate_limit:
        told.append(limit_sentence(limit))
    if (outage := call.faults.outage) and outage[1] > call.start:
        told.append(say("lab.limit.outage", start=max(0, outage[0] - call.start), end=outage[1] - call.start))
    return told


FEW_OUTAGES = 10
NEARLY_ALL = 0.999
NOTABLE_CUT = 0.005


def sample_sentence(tool: ToolSettings) -> Message | None:
    if (sample := tool.sample) is None:
        return None
    key = "fitting.rests_on" if tool.is_as_fitted else "fitting.changed_since"
    return say(key, count=sample.calls, failures=sample.failures)


def doubt_sentences(tool: ToolSettings) -> list[Message]:
    """The weightiest first."""
    if (sample := tool.sample) is None:
        return []
    told = [say("fitting.few_outages", count=sample.outages)] if 0 < sample.outages < FEW_OUTAGES else []
    left_out = ("may_write", *(() if tool.is_as_fitted else GRAVE_DOUBTS))
    return told + [say(f"fitting.doubt.{doubt}") for doubt in sample.doubts if doubt not in left_out]


def is_shaky(tool: ToolSettings) -> bool:
    return bool(tool.sample and "disagrees" in tool.sample.doubts)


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


def advice_notes(tool: ToolSettings, call: SimulatedCall) -> list[Message]:
    """For `call`, which has the advised policy."""
    if (sample := tool.sample) is None:
        return []
    notes = []
    good = sample.calls - sample.failures
    if (timeout := call.policy.timeout) and good > 0 and tool.is_as_fitted and "untimed" not in sample.doubts:
        cut = round(good * _share_cut(call.faults, timeout))
        notes.append(say("fitting.cuts" if cut else "fitting.cuts_none", timeout=timeout, cut=cut, good=good))
    return notes


def _share_cut(faults: Faults, timeout: float) -> float:
    """Of the attempts that would work, in and out of outages."""
    good, left = [], 1.0
    for time, state in (*((each.cycle.share_down, each.during) for each in faults.recurring), (1, faults)):
        good.append((left * time * (1 - state.failure_probability), state.good_latency))
        left *= 1 - time
    return sum(part * latency.share_reaching(timeout) for part, latency in good) / (sum(part for part, _ in good) or 1)
