"""What the browser needs in order to play a trace.

Playback goes beat by beat, a beat being a row that starts or settles. A position is a number of beats shown, and each
row has the positions `from` which it runs and at which (`to`) it has settled.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

from pydantic_core import to_json

from ...scenario import scenario_of
from ...stories import assistant_name, story_of_trace
from ...text import Language, catalogue, say
from ...trace import Row, Trace, moments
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
from .card import answer_card
from .timeline import timeline_html

# Its time, its line of narration, how it looks, and its row's id.
Beat = tuple[float, str, str, int]

MARKS = {"✓": "ok", "◷": "stale", "?": "doubt"}
# How a failed attempt moves. Any other gets a reply, though not the one it wanted.
MOTIONS = {"no_answer": "bounce", "too_slow": "hang", "interrupted": "hang", "lost": "lost", "out_of_steps": "unsent"}


def player_data(
    trace: Trace,
    language: Language,
    *,
    key: str,
    plain: bool = False,
    growing: bool = False,
    autoplay: bool = True,
    before: Trace | None = None,
    horizon: float = 0,
    link: str | None = None,
    show_id: bool = True,
    note: str = "",
    scroll_to_answer: bool = False,
    point_at: Collection[int] = (),
    drawing: bytes | None = None,
) -> bytes:
    """The JSON that a `Player` in the browser is made from. It keeps its place and its speed under `key`.

    Playback starts when the player is in sight, and again only for another trace. Without `autoplay` the run is shown
    finished, and a `growing` one as it stands. `plain` leads with the picture, and narrates in place of the table.
    The run `before` is a ghost on the timeline. `horizon` stretches the time axis, for two players to share one.
    `point_at` holds the ids of rows to highlight. A trace of somebody's own code has no asker and no answer card.
    A caller that has kept the run's `drawing` saves most of the work.
    """
    drawing = drawing or drawing_of(trace, language, plain=plain, growing=growing, before=before, horizon=horizon)
    has_card = story_of_trace(trace) and not growing
    showing = {
        "key": key,
        "run": trace.trace_id,
        "autoplay": autoplay and not growing,
        "scroll": scroll_to_answer,
        "pointAt": list(point_at),
        "answer": answer_card(trace, language, plain=plain, link=link, show_id=show_id, note=note) if has_card else "",
    }
    return to_json(showing).removesuffix(b"}") + b"," + drawing.removeprefix(b"{")


def drawing_of(
    trace: Trace,
    language: Language,
    *,
    plain: bool = False,
    growing: bool = False,
    before: Trace | None = None,
    horizon: float = 0,
) -> bytes:
    """The part of `player_data` that is the same for every run of a scenario, as a JSON object."""
    view = TraceView(trace, language, plain=plain, growing=growing)
    scene = _Scene(view)
    rows, beats = _rows_and_beats(view, scene)
    return to_json(
        {
            "language": language,
            "plain": plain,
            "growing": growing,
            "duration": trace.duration,
            "labels": _labels(language),
            "headings": view.headings,
            "signs": SIGNS | {"stale": STALE_SIGN},
            "rows": rows,
            "beats": beats,
            "timeline": timeline_html(view, horizon, TraceView(before, language, plain=plain) if before else None),
            "scene": scene.for_browser(),
        }
    )


def _rows_and_beats(view: TraceView, scene: "_Scene") -> tuple[list[dict[str, Any]], list[Beat]]:
    rows: dict[int, dict[str, Any]] = {}
    beats: list[Beat] = []
    for moment in moments(view.rows):
        row = moment.row
        if not moment.is_end:
            times = {"start": row.start, "end": view.end(row), "waitEnd": view.wait_ends.get(row.id)}
            cells = {} if view.plain else _in_the_table(view, row)
            rows[row.id] = {"id": row.id, "layer": row.layer, "outcome": look_of(row)} | times | cells | scene.part(row)
        # The plain view skips what it has nothing to say about. Such a start shows with the beat before, and such an
        # end with the beat after.
        line = view.narration(moment)
        is_beat = bool(line) or not view.plain
        rows[row.id]["to" if moment.is_end else "from"] = len(beats) + (is_beat or moment.is_end)
        if is_beat:
            beats.append((moment.time, line, look_of(row) if moment.is_end else "running", row.id))
    return list(rows.values()), beats


def _in_the_table(view: TraceView, row: Row) -> dict[str, Any]:
    """The agent's own rows fold away if they went well at once, which leaves the tools' calls and all trouble."""
    went_well = row.layer not in ("tool", "model") and row.outcome == "ok" and row.attempt == 1
    return {"cells": view.cells(row), "reply": view.reply(row), "folds": went_well}


@cache
def _labels(language: Language) -> dict[str, str]:
    prefix = "player.browser."
    return {key.removeprefix(prefix): text for key, text in catalogue(language).items() if key.startswith(prefix)}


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
            "down": self._view.say(f"player.picture.{down}"),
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
            "status": self._view.say(_status_key(row, trouble), count=row.attempt),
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


def _status_key(row: Row, trouble: str) -> str:
    if not trouble:
        return f"player.picture.{look_of(row)}"
    if row.gave_up in (None, "permanent"):
        return f"player.picture.trouble.{trouble}"
    return f"player.picture.gave_up.{row.gave_up}"
