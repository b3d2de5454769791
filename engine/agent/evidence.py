"""Decides each item's status from what the tools returned. A model's word confirms nothing."""

from collections.abc import Sequence

from ..stories import Lookup, Reading, Tool, friendly_name
from ..text import say
from ..trace import Item
from .context import Context
from .listing import claim_of, distinct, found_instead, label_of
from .model import Observation
from .workers import Work


def weigh(context: Context, work: Work, tool: Tool) -> tuple[Item, Observation | None]:
    """The item that `tool` stands for, as confirmed, stale or unconfirmed, and the observation behind its claim."""
    reading = context.reading
    lookup = reading.lookup(tool.name)
    item = Item(tool.item, lookup.label or tool.item_label, "unconfirmed", work.worker, tool.name)
    seen = [
        each for each in (*context.unreported, *context.receipts, *work.observations) if each.call.tool == tool.name
    ]
    best = _best(reading, lookup, seen)
    listed = distinct([each.finding for each in seen if each.finding and not each.copy], best.finding if best else None)
    if best and best.finding:
        item.status, item.claim, item.step = "confirmed", best.finding.text, best.step
        item.source, item.sample, item.links = best.source, best.finding.sample, best.finding.links
        if best.copy:
            item.status, item.reason, item.why = "stale", best.reason, best.why
            item.age, item.marked = best.copy.age, context.scenario.defences.mark_stale
        elif context.model.live:
            item.label, item.claim = label_of(listed) or item.label, claim_of(reading, listed)
            item.links = tuple(link for finding in listed for link in finding.links)
    else:
        _explain_gap(context, work, tool, item)
        if listed and item.why:
            item.why = say("text.sentences", parts=(item.why, *(found_instead(reading, tool, each) for each in listed)))
    row = next((row for row in context.attempts(tool.name) if row.step == item.step), None)
    if row and row.source != "tool" and item.marked:
        item.source_label = friendly_name(context.story, "tool", tool.name, row.source)
    return item, best


def _best(reading: Reading, lookup: Lookup, seen: Sequence[Observation]) -> Observation | None:
    """The latest that fits best, if the fresh findings cover the lookup between them. Otherwise a saved copy."""
    fitting = [
        (each, lookup.about & each.finding.about)
        for each in reversed(seen)
        if each.finding and not reading.is_other_product(each.finding)
    ]
    fresh = [(each, covered) for each, covered in fitting if not each.copy]
    if fresh and lookup.about == {subject for _, covered in fresh for subject in covered}:
        return max(fresh, key=lambda pair: len(pair[1]))[0]
    return next((each for each, covered in fitting if covered == lookup.about), None)


def _explain_gap(context: Context, work: Work, tool: Tool, item: Item) -> None:
    if tool.writes and (unanswered := [row for row in context.attempts(tool.name) if row.unanswered]):
        # The write that was asked for has no receipt. The asker cannot know whether this one happened.
        who = friendly_name(context.story, "tool", tool.name, unanswered[-1].source)
        item.step, item.reason, item.why = (
            unanswered[-1].step,
            "outcome_unknown",
            say("run.why.outcome_unknown", who=who),
        )
        return

    made = [each for each in work.observations if each.call.tool == tool.name and each.reason != "step_limit"]
    if receipts := [each for each in context.receipts if each.call.tool == tool.name]:
        item.step, item.reason, item.why = receipts[-1].step, "wrong_write", say("live.answer.wrong_write")
        return
    if work.failure:
        item.step, item.reason, item.why = work.step, "worker_failed", work.failure
    elif made:
        last = made[-1]
        item.step, item.reason = last.step, last.reason or "no_results"
        item.why = last.why or say("run.why.off_topic", who=tool.label)
    elif work.observations and (last := work.observations[-1]).reason == "step_limit":
        item.step, item.reason, item.why = last.step, "step_limit", last.why
    else:
        skipped = context.reading.lookup(tool.name).skipped
        unused = say("live.answer.not_sent") if tool.writes else say("run.why.not_looked_up", who=tool.label)
        item.reason, item.why = "not_looked_up", skipped or unused
    if tool.writes and item.why and item.reason != "not_looked_up":
        item.why = say("text.sentences", parts=(item.why, say("story.why.nothing_written")))
