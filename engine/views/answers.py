"""The answer as the asker reads it, and what it keeps from them."""

from ..agent import jobs_by_tool
from ..text import Language, Message, ago, render, say
from ..trace import NOT_ASKED, Answer, Item, Trace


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
    for tool, jobs in jobs_by_tool(trace).items():
        if len(jobs) > 1 or tool not in confirmed:
            found.append(say("answer.reveal.writes", tool=tool, count=len(jobs), jobs=tuple(jobs)))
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
