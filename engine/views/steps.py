"""Looking back on a run: where it went wrong, and how each fact or failure travelled to the answer."""

from typing import NamedTuple

from ..stories import Story, friendly_name
from ..text import Message, say
from ..trace import Item, Moment, Row, Trace
from .trace_view import narrate


class FailedStep(NamedTuple):
    """A call with an attempt that failed or found nothing. It `recovered` if a later attempt or call made up for it."""

    step: int
    who: Message
    attempts: list[Row]
    recovered: bool
    account: Message

    @property
    def errors(self) -> list[str]:
        return list(dict.fromkeys(row.error for row in self.attempts if row.error))


def failed_steps(trace: Trace, story: Story | None) -> list[FailedStep]:
    """In order of blame: those that failed for good, those that were merely cut off, and those that recovered."""
    calls: dict[int, list[Row]] = {}
    for row in trace.rows:
        # A model's failed request is also its parent's failed attempt.
        if row.layer != "model":
            calls.setdefault(row.step, []).append(row)
    explanations = {item.step: item.why for item in reversed(trace.items) if item.why}
    # A worker that starts again, or a search that is rephrased, makes the same call as a new step.
    # People's own functions have no worker, and one call of theirs says nothing about another.
    last_success = {
        (row.worker, row.target): row.step
        for row in trace.rows
        if row.worker and row.outcome == "ok" and row.source != "saved_copy"
    }

    found = []
    for step, attempts in calls.items():
        last = attempts[-1]
        if len(attempts) == 1 and last.outcome == "ok":
            continue
        redone_at = last_success.get((last.worker or "", last.target), 0)
        who = friendly_name(story, last.layer, last.target, last.source)
        sentences = [explanations.get(step) or _what_happened(attempts, who)]
        if redone := last.outcome != "ok" and redone_at > step and step not in explanations:
            sentences.append(say("traces.step.redone", step=redone_at))
        if last.layer in trace.fallbacks:
            sentences.append(say(f"answer.fallback.{last.layer}"))
        recovered = redone or (last.outcome == "ok" and step not in explanations)
        found.append(
            FailedStep(step, who, attempts, recovered, say("text.sentences", parts=tuple(filter(None, sentences))))
        )
    return sorted(found, key=lambda each: (each.recovered, _was_cut_off(each.attempts[-1])))


def _what_happened(attempts: list[Row], who: Message) -> Message | None:
    last = attempts[-1]
    if last.outcome == "ok":
        return say("traces.step.worked", count=len(attempts) - 1)
    if _was_cut_off(last):
        return say("run.result.cancelled")
    return narrate(Moment(last.end, last, is_end=True), who)


def _was_cut_off(row: Row) -> bool:
    """In mid-attempt, or while it waited to retry."""
    return row.outcome == "failed" and row.gave_up is None


class Journey(NamedTuple):
    """`task` and `report` are None for a worker that a crash cut short."""

    worker: str
    task: Message | None
    calls: list[Row]
    report: Message | None
    items: list[Item]


def journeys(trace: Trace) -> list[Journey]:
    reports = {report.worker: report for report in trace.reports}
    last_attempts = {row.step: row for row in trace.rows if row.layer == "tool"}
    return [
        Journey(
            worker,
            reports[worker].task if worker in reports else None,
            [row for row in last_attempts.values() if row.worker == worker],
            reports[worker].text if worker in reports else None,
            [item for item in trace.items if item.worker == worker],
        )
        for worker in trace.plan
    ]
