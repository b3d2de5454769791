"""What the browser needs in order to play a trace.

Playback goes beat by beat, a beat being a row that starts or settles. A position is a number of beats shown, and each
row has the positions `from` which it runs and at which (`to`) it has settled.
"""

from functools import cache
from typing import Any

from engine.text import Language, catalogue
from engine.trace import moments
from engine.views import SIGNS, STALE_SIGN, TraceView, look_of, timeline_html

from .scene import Scene


def playback(view: TraceView, horizon: float = 0) -> dict[str, Any]:
    scene = Scene(view)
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
