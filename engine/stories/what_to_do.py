"""What to do about an item that is not confirmed, and what to tell the customer.

A customer who asks again repeats every write in their request. So once a write was or may have been made, the whole
run has one reply, which says so. An organisation's own wording is not used then: it may well say "try again later".
"""

from typing import NamedTuple

from ..scenario import AssistantSettings, scenario_of
from ..text import Message, ago, say
from ..trace import Item, Reason, Trace
from .choosing import story_of_trace

# A write that surely did not happen has other words than a lookup. One that may have happened has its own reason.
_WRITE_CASES: dict[Reason, str] = {
    "outcome_unknown": "outcome_unknown",
    "wrong_write": "wrong_write",
    "refused": "write_refused",
    "permanent_error": "write_broken",
    "no_results": "write_unclear",
    "not_looked_up": "write_unclear",
}
# The lookups that an organisation's own reply and next step are written for.
_OWN_WORDING_CASES = ("gave_up", "permanent_error", "worker_failed", "step_limit")
# What became of an item, in the order in which a reply tells it.
_MAYBE_WRITTEN = ("done", "outcome_unknown", "wrong_write")
_FATES = (*_MAYBE_WRITTEN, "not_done", "not_checked")


class Guidance(NamedTuple):
    happened: Message | None
    does_not_mean: Message
    next_step: Message
    reply: Message
    contact: Message | None


class _Part(NamedTuple):
    """An item of the answer, under the name that a customer would give it."""

    item: Item
    writes: bool
    subject: Message

    @property
    def case(self) -> str:
        """Its section of the catalogue."""
        if self.item.status == "confirmed":
            return "done" if self.writes else "confirmed"
        if self.item.status == "stale":
            return "stale"
        reason = self.item.reason or "not_looked_up"
        return _WRITE_CASES.get(reason, "write_failed") if self.writes else reason

    @property
    def fate(self) -> str:
        if self.case in (*_MAYBE_WRITTEN, "confirmed"):
            return self.case
        return "not_done" if self.writes else "not_checked"

    def standard(self, text: str) -> Message:
        item = self.item
        return say(f"guidance.{self.case}.{text}", subject=self.subject, claim=item.claim, ago=ago(item.age or 0))


def guidance(trace: Trace, item: Item) -> Guidance:
    scenario, parts = scenario_of(trace), _parts(trace)
    own = scenario.assistant if scenario else AssistantSettings()
    part = next(each for each in parts if each.item == item)
    next_step = part.standard("next_step")

    if written := [each for each in parts if each.fate in _MAYBE_WRITTEN]:
        reply = _joined(*_account(parts), say("guidance.no_repeat.reply"))
        if others := tuple(say("text.quoted", text=each.item.label) for each in written if each != part):
            next_step = _joined(say("guidance.no_repeat.next_step", sent=others), next_step)
    elif _has_own_wording(part, parts):
        next_step, own_reply = own.next_step.as_message() or next_step, own.reply.as_message()
        not_done = _account([each for each in parts if each.writes])
        reply = _joined(*not_done, own_reply) if own_reply else part.standard("reply")
    else:
        reply = part.standard("reply")
    return Guidance(item.why, part.standard("does_not_mean"), next_step, reply, own.contact.as_message())


def _parts(trace: Trace) -> list[_Part]:
    story = story_of_trace(trace)
    tools = [story.tools[item.tool] if story else None for item in trace.items]
    write_count = sum(tool.writes for tool in tools if tool)
    parts = []
    for item, tool in zip(trace.items, tools, strict=True):
        writes = tool is not None and tool.writes
        # The name of a system means nothing to a customer.
        unnamed = "lookup" if not writes else "write" if write_count == 1 else "one_write"
        parts.append(_Part(item, writes, (tool and tool.topic) or say(f"guidance.subject.{unnamed}")))
    return parts


def _has_own_wording(part: _Part, parts: list[_Part]) -> bool:
    """A write that failed beside such a lookup shares its wording, or both sides would send the request again."""
    if part.case == "write_failed":
        return any(each.case in _OWN_WORDING_CASES for each in parts)
    return part.case in _OWN_WORDING_CASES


def _account(parts: list[_Part]) -> list[Message]:
    """A sentence for each fate that these items met, and what is known from saved copies."""
    sentences = []
    for fate in _FATES:
        subjects: list[Message] = []
        for part in parts:
            if part.fate == fate and part.subject not in subjects:
                subjects.append(part.subject)
        if subjects:
            sentences.append(say(f"guidance.account.{fate}", subjects=tuple(subjects)))
    return sentences + [part.standard("known") for part in parts if part.case == "stale"]


def _joined(*sentences: Message) -> Message:
    return say("text.sentences", parts=sentences)
