"""Who is in the picture, and what each attempt does there."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from engine.scenario import scenario_of
from engine.stories import assistant_name
from engine.text import Message, say
from engine.trace import Row
from engine.views import (
    Callee,
    TraceView,
    arguments_text,
    callee_of,
    causes_of,
    item_sign,
    look_of,
    trouble_of,
    with_standbys_after_their_tools,
)

MARKS = {"✓": "ok", "◷": "stale", "?": "doubt"}
# How a failed attempt moves. Any other gets a reply, though not the one it wanted.
MOTIONS = {"no_answer": "bounce", "too_slow": "hang", "interrupted": "hang", "lost": "lost", "out_of_steps": "unsent"}


class Scene:
    def __init__(self, view: TraceView) -> None:
        self._view = view
        callees = [*_configured(view), *(callee_of(row) for row in view.rows if row.layer == "tool")]
        self._places = {callee: place for place, callee in enumerate(with_standbys_after_their_tools(callees))}
        writes = [view.by_id[effect.row] for effect in view.trace.effects if effect.row in view.by_id]
        firsts = {(row.target, arguments_text(row.args)): row for row in reversed(writes)}
        # Two refunds are a fault only if they are the same refund.
        self._writes = {row.id: "again" for row in writes} | {row.id: "first" for row in firsts.values()}

    def for_browser(self) -> dict[str, Any]:
        view, trace = self._view, self._view.trace
        marked = [(MARKS[item_sign(item)], item) for item in trace.items if item.status != "hidden"]
        counts = Counter(mark for mark, _ in marked)
        return {
            "question": view.words(trace.question) if view.story else "",
            "assistant": view.words(assistant_name(trace) or say("player.picture.assistant")),
            "systems": list(map(self._system, self._places)),
            "marks": [(mark, counts[mark]) for mark in MARKS.values() if counts[mark]],
            "gaps": [(mark, view.words(item.label)) for mark, item in marked if mark != "ok"],
            "crashed": bool(trace.error),
        }

    def _system(self, callee: Callee) -> dict[str, Any]:
        duration = self._view.trace.duration
        causes = causes_of(self._view.trace, callee)
        outages = causes.outages(duration) if causes else []
        down = "unsteady" if causes and causes.outages_are_partial else "down"
        return {
            "name": self._view.short_name(callee),
            "fullName": self._view.name(*callee),
            "source": callee.source,
            # JSON has no infinity.
            "outages": [(start, min(end, duration + 1)) for start, end in outages],
            "down": self._view.words(say(f"player.picture.{down}")),
            "tries": causes and causes.policy.attempts,
        }

    def part(self, row: Row) -> dict[str, Any]:
        """`status` is what its system's card says once the row has settled."""
        if row.layer != "tool":
            return {}
        trouble = _trouble(row)
        return {
            "system": self._places[callee_of(row)],
            "attempt": row.attempt,
            "motion": MOTIONS.get(trouble, "reply"),
            "wrote": self._writes.get(row.id),
            "status": self._view.words(_status(row, trouble)),
        }


def _configured(view: TraceView) -> Iterator[Callee]:
    """Every system is in the picture from the start, also one that is never asked."""
    if scenario := scenario_of(view.trace):
        for name in scenario.tool_names:
            settings = scenario.tool(name)
            yield Callee("tool", name)
            if settings.backup:
                yield Callee("tool", name, "backup")
            if settings.saved_copy:
                yield Callee("tool", name, "saved_copy")


def _trouble(row: Row) -> str:
    if row.outcome != "failed":
        return ""
    trouble = trouble_of(row)
    return "lost" if row.fault == "lost_reply" and trouble != "interrupted" else trouble


def _status(row: Row, trouble: str) -> Message:
    if not trouble:
        return say(f"player.picture.{look_of(row)}", count=row.attempt)
    if row.gave_up in (None, "permanent"):
        return say(f"player.picture.trouble.{trouble}")
    return say(f"player.picture.gave_up.{row.gave_up}", count=row.attempt)
