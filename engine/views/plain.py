"""A run for people who don't program: no error names, no JSON, no milliseconds."""

import re
from collections.abc import Collection
from typing import Any

from ..resilience import kind_of
from ..text import Message, literal, say
from ..trace import Moment, Row

_TROUBLES = {
    "connection": "no_answer",
    "timeout": "too_slow",
    "rate_limit": "busy",
    "quota": "used_up",
    "refusal": "declined",
}
# No fault of the system that was asked.
_OWN_TROUBLES = {"CancelledError": "interrupted", "StepLimitError": "out_of_steps"}
# The joints of get_order, crm.order, get-order and getOrder.
_JOINTS = re.compile(r"[_./:-]+|(?<=[a-z]{2})(?=[A-Z][a-z])")


def trouble_of(row: Row) -> str:
    """How a failed attempt looks from outside. An injected fault tells, where a client's name for it does not."""
    error = row.error or ""
    return _OWN_TROUBLES.get(error) or _TROUBLES.get(kind_of(error)) or _TROUBLES.get(row.fault or "", "broken")


def narrate(moment: Moment, who: Message) -> Message | None:
    """One line of the story. A worker's own start and success add nothing to its tools' lines."""
    row = moment.row
    if row.layer == "model":
        return None
    if row.source == "saved_copy":
        return say("answer.copy_narration", who=who) if moment.is_end else None
    if not moment.is_end:
        if row.attempt > 1:
            return say("plain.narration.again", who=who, count=row.attempt)
        return None if row.layer == "worker" else say(f"plain.narration.start.{row.layer}", who=who)
    if row.outcome != "failed":
        return say(f"plain.narration.{row.outcome}", who=who) if row.layer == "tool" else None
    trouble = say(f"plain.trouble.{trouble_of(row)}", who=who)
    if row.wait is not None:
        sequel = say("plain.sequel.wait", count=row.wait) if row.wait else say("plain.sequel.at_once")
    else:
        sequel = say(f"plain.sequel.{row.gave_up}") if row.gave_up else say("text.nothing")
    return say("text.sentences", parts=(trouble, sequel))


def spelled_out(message: Message, names: Collection[str]) -> Message:
    """The `names` that have no label read as words in it: get_order becomes "Get order"."""

    def within(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(within, value))
        return spelled_out(value, names) if isinstance(value, Message) else value

    name = message.values.get("text")
    if isinstance(name, str) and name in names and " " not in name and message == literal(name):
        words = " ".join(word.lower() if word.istitle() else word for word in _JOINTS.split(name)).strip() or name
        return literal(words[0].upper() + words[1:])
    return Message(message.key, {gap: within(value) for gap, value in message.values.items()})
