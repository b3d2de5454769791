"""Decides each item's status from what the tools returned. A model's word confirms nothing."""

from collections.abc import Sequence

from ..stories import Lookup, Reading, Tool, ToolResult, friendly_name
from ..text import Message, say
from ..trace import Item
from .context import Context, Work
from .model import Observation


def weigh(context: Context, work: Work, tool: Tool) -> tuple[Item, Observation | None]:
    """The item that `tool` stands for, as confirmed, stale or unconfirmed, and the observation behind its claim."""
    reading = context.reading
    lookup = reading.lookup(tool.name)
    item = Item(tool.item, lookup.label or tool.item_label, "unconfirmed", work.worker, tool.name)
    seen = [
        each for each in (*context.unreported, *context.receipts, *work.observations) if each.call.tool == tool.name
    ]
    best = _best(reading, lookup, seen)
    listed = distinct([each.result for each in seen if each.result and not each.copy], best.result if best else None)
    if best and best.result:
        item.status, item.claim, item.step = "confirmed", best.result.text, best.step
        item.source, item.sample, item.links = best.source, best.result.sample, best.result.links
        if best.copy:
            item.status, item.reason, item.why = "stale", best.reason, best.why
            item.age, item.marked = best.copy.age, context.scenario.defences.mark_stale
        elif context.model.live:
            item.label, item.claim = _label_of(listed) or item.label, _claim_of(reading, listed)
            item.links = tuple(link for result in listed for link in result.links)
        if best.result.before_write and _may_have_written(context):
            item.claim = best.result.before_write
    else:
        _explain_gap(context, work, tool, item)
        if listed and item.why:
            item.why = say(
                "text.sentences", parts=(item.why, *(_found_instead(reading, tool, each) for each in listed))
            )
    row = next((row for row in context.attempts(tool.name) if row.step == item.step), None)
    if row and row.source != "tool" and item.marked:
        item.source_label = friendly_name(context.story, "tool", tool.name, row.source)
    return item, best


def _may_have_written(context: Context) -> bool:
    writes = [name for name, tool in context.story.tools.items() if tool.writes]
    return bool(context.receipts) or any(row.unanswered for name in writes for row in context.attempts(name))


def _best(reading: Reading, lookup: Lookup, seen: Sequence[Observation]) -> Observation | None:
    """The latest that fits best, if the fresh results cover the lookup between them. Otherwise a saved copy."""
    fitting = [
        (each, lookup.about & each.result.about)
        for each in reversed(seen)
        if each.result and not reading.is_other_product(each.result)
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


def distinct(results: Sequence[ToolResult], best: ToolResult | None) -> list[ToolResult]:
    """The latest on each subject, without those that another one covers. `best` always stays."""
    latest = {result.about: result for result in results}
    return [each for about, each in latest.items() if each is best or not any(about < other for other in latest)]


def _label_of(results: Sequence[ToolResult]) -> Message | None:
    labels = {label.key: label for result in results for label in result.labels}
    return say("text.list", parts=tuple(labels.values())) if labels else None


def _claim_of(reading: Reading, results: Sequence[ToolResult]) -> Message:
    """What confirms an item, and how its products differ from those of the question."""
    parts = [_other_product(each) if reading.is_other_product(each) else each.text for each in results]
    found = {product for each in results for product in each.products}
    if found and (missing := tuple(product for product in reading.products if product not in found)):
        parts.append(say("live.answer.missing_product", products=missing))
    chosen = tuple(dict.fromkeys(each.products[0] for each in results if len(each.products) == 1))
    if chosen and not reading.products:
        parts.append(say("live.answer.unnamed_product", products=chosen))
    return parts[0] if len(parts) == 1 else say("text.sentences", parts=tuple(parts))


def _found_instead(reading: Reading, tool: Tool, result: ToolResult) -> Message:
    """A result that does not confirm the item."""
    if tool.writes:
        return say("live.answer.other_write", finding=result.text)
    if reading.is_other_product(result):
        return _other_product(result)
    return say("live.answer.other_topic", label=_label_of([result]) or tool.item_label, finding=result.text)


def _other_product(result: ToolResult) -> Message:
    return say("live.answer.other_product", products=result.products, finding=result.text)
