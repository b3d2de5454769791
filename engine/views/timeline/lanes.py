"""What the timeline shows: which callees get a lane, what lies on each, and how far the axis runs."""

import math
from dataclasses import dataclass, field

from ...trace import Row
from ..causes import causes_of
from ..trace_view import Callee, TraceView, callee_of, with_standbys_after_their_tools

# The axis is stretched to show an outage's end or a deadline, but never to more than this many times the run.
MOST_STRETCH = 2
MOST_TICKS = 8


@dataclass(slots=True)
class Lane:
    """`deadlines` go by the id of a call's first row, for the calls that did not succeed at once."""

    name: str
    label: str
    rows: list[Row] = field(default_factory=list)
    outages: list[tuple[float, float]] = field(default_factory=list)
    deadlines: dict[int, float] = field(default_factory=dict)


def lanes_of(view: TraceView, horizon: float) -> list[Lane]:
    """A worker is followed by its tools. Workers ask one model at once, so a request lies on its owner's lane."""
    families: dict[str, dict[Callee, None]] = {}
    rows_at: dict[Callee, list[Row]] = {}
    for row in view.rows:
        callee = callee_of(view.owner(row))
        families.setdefault(row.worker or callee.layer, {})[callee] = None
        if not (view.plain and row.layer == "model"):
            rows_at.setdefault(callee, []).append(row)
    in_order = with_standbys_after_their_tools(callee for family in families.values() for callee in family)
    return [
        _lane(view, callee, rows_at[callee], horizon)
        for callee in in_order
        if _tells_something(view, callee, rows_at.get(callee, []))
    ]


def _tells_something(view: TraceView, callee: Callee, rows: list[Row]) -> bool:
    """A worker that only waited for its tools would repeat their lanes."""
    if callee.layer == "tool" or (callee.layer != "worker" and not view.plain):
        return True
    return any(row.outcome == "failed" or row.layer == "model" for row in rows)


def _lane(view: TraceView, callee: Callee, rows: list[Row], horizon: float) -> Lane:
    lane = Lane(view.name(*callee), "↳ " * (callee.source != "tool") + view.short_name(callee), rows)
    if causes := causes_of(view.trace, callee):
        lane.outages = causes.outages(max(horizon, MOST_STRETCH * view.trace.duration) or 1)
        if deadline := causes.policy.deadline:
            firsts = (row for row in rows if row.attempt == 1 and row.layer == callee.layer and row.outcome != "ok")
            lane.deadlines = {row.id: row.start + deadline for row in firsts}
    return lane


def axis_end(view: TraceView, lanes: list[Lane]) -> float:
    run_end = max([view.trace.duration, *view.wait_ends.values()])
    causes = [row.end + row.retry_after for row in view.rows if row.retry_after]
    for lane in lanes:
        causes += [*lane.deadlines.values(), *(end for start, end in lane.outages if start < run_end)]
    return max([run_end, *(time for time in causes if time <= MOST_STRETCH * run_end)]) or 1


def tick_step(end: float) -> float:
    """1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(end / MOST_TICKS))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if end / (factor * power) <= MOST_TICKS)
