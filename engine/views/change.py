"""What a changed setting gained and what it cost, in one line."""

from collections.abc import Iterator

from ..text import Message, figure, say
from ..trace import Trace


def change_line(before: Trace, after: Trace) -> Message:
    """Such as "3 of 4 → 4 of 4 confirmed, 3.9 → 6.2 s"."""
    return say("player.change.line", parts=(_confirmed(before, after), _time(before, after), *_harm(before, after)))


def _confirmed(before: Trace, after: Trace) -> Message:
    earlier, now = _tally(before), _tally(after)
    if after.answer is None:
        return say("player.change.answer_lost", before=earlier) if before.answer else say("player.change.no_answer")
    if earlier == now:
        return say("player.change.same_tally", after=now)
    return say("player.change.tally", before=earlier, after=now)


def _tally(trace: Trace) -> Message:
    if trace.answer is None:
        return say("player.change.crashed")
    return say("player.change.some_of", confirmed=_count(trace, "confirmed"), total=len(trace.items))


def _time(before: Trace, after: Trace) -> Message:
    if figure(before.duration) == figure(after.duration):
        return say("player.change.same_time", after=after.duration)
    return say("player.change.time", before=before.duration, after=after.duration)


def _harm(before: Trace, after: Trace) -> Iterator[Message]:
    """What the tally cannot tell. A guess confirms no less than an honest gap, and a second booking no more."""
    if _misleads(after):
        yield say("player.change.still_misleads" if _misleads(before) else "player.change.misleads")
    elif _misleads(before) and after.answer:
        yield say("player.change.honest")
    if _count(before, "stale") != _count(after, "stale"):
        yield say("player.change.copies", before=_count(before, "stale"), after=_count(after, "stale"))
    if len(before.effects) != len(after.effects):
        yield say("player.change.writes", before=len(before.effects), after=len(after.effects))


def _count(trace: Trace, status: str) -> int:
    return sum(item.status == status for item in trace.items)


def _misleads(trace: Trace) -> bool:
    return trace.answer is not None and trace.answer.misleads
