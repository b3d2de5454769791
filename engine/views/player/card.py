"""The answer card: each fact with its source, each gap with its mark, and what a misleading answer hid."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial

from ...stories import friendly_name, guidance, story_of_trace
from ...text import Language, Message, render, say
from ...trace import Item, Trace
from ..answers import item_sign, item_text, revelations
from ..trace_view import spelled_out
from .assets import FILES

# In a longer answer the gaps come first, or nobody would scroll as far as them.
MOST_ITEMS_IN_ORDER = 6


def answer_card(
    trace: Trace,
    language: Language,
    *,
    plain: bool = False,
    link: str | None = None,
    show_id: bool = True,
    on_paper: bool = False,
    note: str = "",
) -> str:
    """`link` is the address at which the run can be replayed. A `note` stands where no id is shown."""
    story, answer = story_of_trace(trace), trace.answer
    items = answer.items if answer else ()
    listed = [item for item in items if item.status != "hidden"]
    if len(listed) > MOST_ITEMS_IN_ORDER:
        listed.sort(key=lambda item: item_sign(item) == "✓")
    gaps = [item for item in listed if item_sign(item) != "✓"]

    def for_this_view(message: Message) -> Message:
        return spelled_out(message, {*story.tools, *story.worker_labels}) if plain and story else message

    def tool_name(tool: object) -> Message:
        return for_this_view(friendly_name(story, "tool", str(tool)))

    def source_name(item: Item) -> Message:
        """Whoever the table shows at the item's step."""
        if item.reason == "worker_failed":
            return for_this_view(friendly_name(story, "worker", item.worker))
        return for_this_view(item.source_label) if item.source_label else tool_name(item.tool)

    def with_friendly_tool(message: Message) -> Message:
        return say(message.key, **message.values | {"tool": tool_name(message.values.get("tool"))})

    replies: Counter[str] = Counter()

    def is_repeated(reply: str) -> bool:
        replies[reply] += 1
        return replies[reply] > 1

    return FILES.fill(
        "card.html",
        language,
        trace=trace,
        answer=answer,
        listed=listed,
        hidden=tuple(for_this_view(item.label) for item in items if item.status == "hidden"),
        # With every gap's guidance open, the last marks would be off the screen.
        folded=[] if on_paper else gaps[1:],
        on_paper=on_paper,
        plain=plain,
        link=link,
        show_id=show_id,
        note=note,
        confirmed=sum(item.status == "confirmed" for item in trace.items),
        revealed=[with_friendly_tool(message) for message in revelations(trace)],
        prose=highlighted(answer.prose, answer.unsupported) if answer and answer.prose else [],
        stale=sum(item.status == "stale" for item in trace.items),
        source_name=source_name,
        is_repeated=is_repeated,
        item_sign=item_sign,
        item_text=item_text,
        words=lambda message: render(message and for_this_view(message), language),
        guidance=partial(guidance, trace),
    )


def highlighted(prose: str, figures: Sequence[str]) -> list[tuple[str, bool]]:
    """A model's prose in pieces, each with whether it is one of the `figures`. 15 is not found inside 159,000."""
    if not figures:
        return [(prose, False)]
    choices = "|".join(map(re.escape, sorted(figures, key=len, reverse=True)))
    pieces = re.split(rf"(?<!\d)(?<!\d\.)({choices})(?!\d|\.\d|,\d{{3}}(?!\d))", prose)
    return [(piece, index % 2 == 1) for index, piece in enumerate(pieces) if piece]
