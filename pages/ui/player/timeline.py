"""The backoff timeline: a lane for each target, attempts as bars, and waits as labelled dotted lines."""

from typing import Any

import pyarrow as pa

from engine.locales import say
from engine.trace.moments import wait_ends
from engine.trace.row_text import SIGNS, what_follows
from engine.trace.rows import Layer, Row

from .chart import chart_template
from .reel import Reel

LANE_HEIGHT = 23
AXIS_HEIGHT = 46

_TEXTS = ("lane", "look", "sign", "result", "wait_label", "ending")
_NUMBERS = ("order", "attempt", "start", "end", "wait_end", "horizon", "weight")
_SCHEMA = pa.schema([*((name, pa.string()) for name in _TEXTS), *((name, pa.float64()) for name in _NUMBERS)])


def timeline_spec(reel: Reel, horizon: float = 0) -> dict[str, Any]:
    return chart_template(reel.language, playable=True) | {
        "datasets": {"bars": pa.Table.from_pylist(_bars(reel, horizon), _SCHEMA)}
    }


def finished_timeline_spec(reel: Reel, width: int) -> dict[str, Any]:
    """The whole run at once, for a picture."""
    size = {"width": width, "height": timeline_height(reel) - AXIS_HEIGHT}
    return chart_template(reel.language, playable=False) | size | {"datasets": {"bars": _bars(reel)}}


def timeline_height(reel: Reel) -> int:
    lanes = len({(row.layer, row.target) for row in _drawn_rows(reel) if row.layer != "model"})
    return AXIS_HEIGHT + max(lanes, 1) * (LANE_HEIGHT if lanes > 5 else LANE_HEIGHT + 7)


def _drawn_rows(reel: Reel) -> list[Row]:
    if not reel.plain:
        return list(reel.rows)
    troubled = {(row.layer, row.target) for row in reel.rows if row.outcome == "failed" and row.layer != "model"}
    return [row for row in reel.rows if row.layer == "tool" or (row.layer, row.target) in troubled]


def _lanes(reel: Reel, rows: list[Row]) -> dict[tuple[Layer, str], tuple[int, str]]:
    """Each lane's place and label: a worker is followed by its tools."""
    families: dict[str | None, dict[tuple[Layer, str], None]] = {}
    for row in rows:
        if row.layer != "model":
            families.setdefault(row.worker or row.layer, {})[row.layer, row.target] = None
    lanes: dict[tuple[Layer, str], tuple[int, str]] = {}
    labels: set[str] = set()
    for lane in dict.fromkeys(lane for family in families.values() for lane in family):
        label = reel.name(*lane)
        while label in labels:
            label += "′"
        labels.add(label)
        lanes[lane] = len(lanes), label
    return lanes


def _bars(reel: Reel, horizon: float = 0) -> list[dict[str, Any]]:
    rows = _drawn_rows(reel)
    lanes, waits = _lanes(reel, rows), wait_ends(reel.rows, None if reel.growing else reel.duration)
    horizon = max([horizon, reel.duration, *waits.values()]) or 1
    asking = {row.parent for row in rows if row.layer == "model"}
    bars = []
    for row in rows:
        # Workers ask the one model at the same time, so each request is drawn on the attempt that made it.
        owner = reel.by_id[row.parent] if row.layer == "model" and row.parent else row
        order, lane = lanes[owner.layer, owner.target]
        end = reel.duration if row.outcome == "running" else row.end
        bars.append(
            {
                "lane": lane,
                "order": order,
                "attempt": row.attempt,
                "start": row.start,
                "end": end,
                "look": "injected" if reel.marks_as_injected(row) else row.outcome,
                "sign": "" if row.id in asking else SIGNS[row.outcome],
                "result": reel.result(row),
                "wait_end": waits.get(row.id, end),
                "wait_label": "" if row.wait is None else reel.words(what_follows(row)),
                "ending": reel.words(say("player.gave_up")) if row.gave_up and row is owner else "",
                "horizon": horizon,
                "weight": 1 if row.layer in ("tool", "model") else 0.4,
            }
        )
    return bars
