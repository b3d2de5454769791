"""What to do about an item that is not confirmed, and what to tell the customer."""

from typing import NamedTuple

from ..scenario import AssistantSettings, scenario_of
from ..stories import Story, story_of_trace
from ..text import Message, ago, say
from ..trace import Item, Reason, Trace

# A write that surely did not happen has other words than a lookup. One that may have happened has its own reason.
_WRITE_CASES: dict[Reason, str] = {
    "outcome_unknown": "outcome_unknown",
    "wrong_write": "wrong_write",
    "refused": "write_refused",
    "permanent_error": "write_broken",
    "no_results": "write_unclear",
    "not_looked_up": "write_unclear",
}
# A scenario's own reply and next step are for a lookup that failed. Said of a write, "try again" could book it twice.
_OWN_WORDING_CASES = ("gave_up", "permanent_error", "worker_failed", "step_limit")


class Guidance(NamedTuple):
    happened: Message | None
    does_not_mean: Message
    next_step: Message
    reply: Message
    contact: Message | None


def guidance(trace: Trace, item: Item) -> Guidance:
    scenario, story = scenario_of(trace), story_of_trace(trace)
    own = scenario.assistant if scenario else AssistantSettings()
    writes = [each for each in trace.items if story and story.tools[each.tool].writes]
    reason = item.reason or "not_looked_up"
    case = "stale" if item.status == "stale" else _WRITE_CASES.get(reason, "write_failed") if item in writes else reason
    gaps = {"subject": _subject(story, item, writes), "claim": item.claim, "ago": ago(item.age or 0)}
    does_not_mean, next_step, reply = (
        say(f"guidance.{case}.{part}", **gaps) for part in ("does_not_mean", "next_step", "reply")
    )
    if case in _OWN_WORDING_CASES:
        next_step, reply = own.next_step.as_message() or next_step, own.reply.as_message() or reply

    # Whoever asks the whole question again would repeat these.
    sent = [each for each in writes if each != item and each.reason in (None, "outcome_unknown", "wrong_write")]
    if sent and case != "outcome_unknown":
        caution = say("guidance.no_repeat.next_step", sent=tuple(say("text.quoted", text=each.label) for each in sent))
        next_step = say("text.sentences", parts=(caution, next_step))
        reply = say("text.sentences", parts=(reply, say("guidance.no_repeat.reply")))
    return Guidance(item.why, does_not_mean, next_step, reply, own.contact.as_message())


def _subject(story: Story | None, item: Item, writes: list[Item]) -> Message:
    """What a customer would call the item. The name of a system means nothing to them."""
    if story and (topic := story.tools[item.tool].topic):
        return topic
    if item not in writes:
        return say("guidance.subject.lookup")
    return say("guidance.subject.write" if len(writes) == 1 else "guidance.subject.one_write")
