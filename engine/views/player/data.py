"""What the browser needs in order to play a trace.

Playback goes beat by beat, a beat being a row that starts or settles. A position is a number of beats shown, and each
row has the positions `from` which it runs and at which (`to`) it has settled.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

from ...scenario import scenario_of
from ...stories import assistant_name
from ...text import Language, Message, catalogue, say
from ...trace import Row, moments
from ..answers import item_sign
from ..trace_view import (
    SIGNS,
    STALE_SIGN,
    Callee,
    TraceView,
    arguments_text,
    callee_of,
    causes_of,
    look_of,
    trouble_of,
    with_standbys_after_their_tools,
)
from .timeline import timeline_html


def player_data(view: TraceView, horizon: float = 0) -> dict[str, Any]:
    scene = _Scene(view)
    rows: dict[int, dict[str, Any]] = {}
    beats: list[tuple[float, str, str, int]] = []
    for moment in moments(view.rows):
        row = moment.row
        if not moment.is_end:
            times = {"start": row.start, "end": view.end(row), "waitEnd": view.wait_ends.get(row.id)}
            cells = {} if view.plain else {"cells": view.cells(row)}
            rows[row.id] = {"id": row.id, "layer": row.layer, "outcome": look_of(row)} | times | cells | scene.part(row)
        # The plain view skips what it has nothing to say about. Such a start shows with the beat before, and such an
        # end with the beat after.
        line = view.narration(moment)
        is_beat = bool(line) or not view.plain
        rows[row.id]["to" if moment.is_end else "from"] = len(beats) + (is_beat or moment.is_end)
        if is_beat:
            beats.append((moment.time, line, look_of(row) if moment.is_end else "running", row.id))
    return {
        "run": view.trace.trace_id,
        "language": view.language,
        "plain": view.plain,
        "growing": view.growing,
        "duration": view.trace.duration,
        "labels": _labels(view.language),
        "headings": view.headings,
        "signs": SIGNS | {"stale": STALE_SIGN},
        "rows": list(rows.values()),
        "beats": beats,
        "timeline": timeline_html(view, horizon),
        "scene": scene.for_browser(),
    }


@cache
def _labels(language: Language) -> dict[str, str]:
    prefix = "player.browser."
    return {key.removeprefix(prefix): text for key, text in catalogue(language).items() if key.startswith(prefix)}


MARKS = {"✓": "ok", "◷": "stale", "?": "doubt"}
# How a failed attempt moves. Any other gets a reply, though not the one it wanted.
MOTIONS = {"no_answer": "bounce", "too_slow": "hang", "interrupted": "hang", "lost": "lost", "out_of_steps": "unsent"}


class _Scene:
    """Who is in the picture, and what each attempt does there."""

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
