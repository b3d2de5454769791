"""The answer as the asker reads it, what it keeps from them, and what to do about each gap."""

from typing import NamedTuple

from ..scenario import AssistantSettings, scenario_of
from ..stories import Story, story_of_trace
from ..text import Language, Message, ago, render, say
from ..trace import NOT_ASKED, Answer, Item, Reason, Trace


def item_sign(item: Item) -> str:
    """As the asker sees it: a guess and an unmarked copy look like any fact."""
    return "◷" if item.status == "stale" and item.marked else "✓" if item.claim else "?"


def item_text(item: Item) -> Message:
    """What the answer says of an item or, for a hidden one, what it should have said."""
    if item.status == "stale" and item.marked:
        return say("story.copy.marked", claim=item.claim, ago=ago(item.age or 0))
    if item.claim:
        return item.claim
    return say("answer.unconfirmed" if item.status == "unconfirmed" else "text.message", message=item.why)


def item_source(item: Item) -> Message:
    return say(
        "answer.sample_source" if item.sample else "answer.source", tool=item.source_label or item.tool, step=item.step
    )


def item_line(item: Item) -> Message | None:
    """The item's line in the answer. A guess gets a source like any fact, which is what makes it dangerous."""
    if item.status == "hidden":
        return None
    source = item_source(item) if item.claim else None
    return say("answer.line", label=item.label, parts=(item_text(item), source) if source else (item_text(item),))


def revelations(trace: Trace) -> list[Message]:
    """What the answer does not tell the asker: guesses, gaps, writes done twice, and what a crash lost."""
    found = [
        say(f"answer.reveal.{item.status}", label=item.label, claim=item.claim, why=item.why, ago=ago(item.age or 0))
        for item in trace.items
        if item.misleads
    ]
    if trace.answer and trace.answer.misleads:
        found += trace.answer.revealed
        unsaid = [each for each in trace.answer.omitted if not each.shown and each.text.key != NOT_ASKED]
        found += [say("answer.reveal.advice", advice=each.text) for each in unsaid]
    confirmed = {item.tool for item in trace.items if item.status == "confirmed"}
    lost = {row.target: row for row in trace.rows if row.layer == "tool" and row.outcome == "ok"}
    failed = {item.tool for item in trace.items if item.reason == "worker_failed"}
    found += [
        say("answer.reveal.lost", finding=row.result, tool=tool, step=row.step)
        for tool, row in lost.items()
        if trace.answer is None or tool in failed
    ]
    for tool in dict.fromkeys(effect.tool for effect in trace.effects):
        jobs = tuple(effect.id for effect in trace.effects if effect.tool == tool)
        if len(jobs) > 1 or tool not in confirmed:
            found.append(say("answer.reveal.writes", tool=tool, count=len(jobs), jobs=jobs))
    return found


def answer_text(answer: Answer, language: Language) -> str:
    facts = []
    for item in answer.items:
        if line := item_line(item):
            facts.append(f"- {render(line, language)}")
            facts += [f"  - {link.title} <{link.url}>" for link in item.links]
    sections = {
        "facts": facts,
        "recommendations": [f"- {render(each.text, language)}" for each in answer.recommendations],
        "omitted": [f"- {render(each.text, language)}" for each in answer.omitted if each.shown],
        "prose": [answer.prose] if answer.prose else [],
        "unsupported": [", ".join(answer.unsupported)] if answer.prose and answer.unsupported else [],
    }
    paragraphs = [render(answer.notice, language)] if answer.notice else []
    paragraphs += [
        "\n".join([render(say(f"answer.heading.{name}"), language), *lines])
        for name, lines in sections.items()
        if lines
    ]
    return "\n\n".join(paragraphs) or render(say("answer.nothing"), language)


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
