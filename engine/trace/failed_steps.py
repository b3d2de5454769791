"""Where a run went wrong, for whoever asks "why didn't my request go through?"."""

from collections.abc import Mapping
from typing import NamedTuple

from ..locales import Message, literal, say
from .record import Trace
from .rows import Row


class FailedStep(NamedTuple):
    """A call with an attempt that failed or found nothing. It `recovered` if a later attempt or call made up for it."""

    step: int
    who: Message
    recovered: bool
    story: Message


def failed_steps(trace: Trace, labels: Mapping[str, Message]) -> list[FailedStep]:
    """Those that stayed failed come first, and those that a crash merely cut off after them."""
    calls: dict[int, list[Row]] = {}
    for row in trace.rows:
        # A model's failed request is also its parent's failed attempt.
        if row.layer != "model":
            calls.setdefault(row.step, []).append(row)
    explanations = {item.step: item.why for item in reversed(trace.items) if item.why}
    # A worker that starts again, or a search that is rephrased, makes the same call as a new step.
    # People's own functions have no worker, and one call of theirs says nothing about another.
    last_success = {(row.worker, row.target): row.step for row in trace.rows if row.worker and row.outcome == "ok"}

    found = []
    for step, attempts in calls.items():
        last = attempts[-1]
        if len(attempts) == 1 and last.outcome == "ok":
            continue
        redone_at = last_success.get((last.worker, last.target), 0)
        sentences = [explanations.get(step) or _what_happened(attempts)]
        if errors := tuple(dict.fromkeys(row.error for row in attempts if row.error)):
            sentences.append(say("traces.step.errors", errors=errors))
        if redone := last.outcome != "ok" and redone_at > step and step not in explanations:
            sentences.append(say("traces.step.redone", step=redone_at))
        if last.layer in trace.fallbacks:
            sentences.append(say(f"answer.fallback.{last.layer}"))
        recovered = redone or (last.outcome == "ok" and step not in explanations)
        story = say("text.sentences", parts=tuple(sentences))
        found.append(FailedStep(step, _who(last, labels), recovered, story))
    return sorted(found, key=lambda each: (each.recovered, _was_cut_off(calls[each.step][-1])))


def _what_happened(attempts: list[Row]) -> Message:
    last = attempts[-1]
    if last.outcome == "ok":
        return say("traces.step.worked", count=len(attempts) - 1, attempt=last.attempt)
    if last.outcome == "empty":
        return say("traces.step.empty")
    if _was_cut_off(last):
        return say("run.result.cancelled")
    return say(
        "text.sentences", parts=(say("traces.step.failed"), say(f"run.ending.{last.gave_up}", count=last.attempt))
    )


def _was_cut_off(row: Row) -> bool:
    """In mid-attempt, or while it waited to retry."""
    return row.outcome == "failed" and row.gave_up is None


def _who(row: Row, labels: Mapping[str, Message]) -> Message:
    if row.layer in ("planner", "synthesizer"):
        return say(f"names.layer.{row.layer}")
    return labels.get(row.target) or literal(row.target)
