"""The timeline of a run, as HTML and SVG that need no script: attempts are bars, and waits are dotted lines.

Places are percentages, so it fits any width while its text keeps its size. The player shows the same drawing, and
only hides what has not happened yet.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import pairwise

from ...text import say
from ...trace import Row
from ..trace_view import (
    Callee,
    TraceView,
    callee_of,
    causes_of,
    look_of,
    row_sign,
    trouble_of,
    what_follows,
    with_standbys_after_their_tools,
)

# A label is shown from the first of these lane widths, in pixels, at which it fits. The stylesheet knows the names.
LANE_WIDTHS = {"": 180, "if-medium": 400, "if-wide": 650}
PIXELS_A_LETTER, PIXELS_A_SIGN, PIXELS_A_BOLD_LETTER = 5, 6, 10
# In percent. SVG draws nothing of a bar with no width, not even its outline.
THINNEST = 0.1
# The axis is stretched to show an outage's end or a deadline, but never to more than this many times the run.
MOST_STRETCH = 2
MOST_TICKS = 8
# A call that ended for any other reason was not retried.
RAN_OUT = ("attempts", "deadline", "retry_after")


@dataclass(slots=True)
class _Lane:
    """A ghost lane is of the earlier run. `deadlines` go by the id of a call's first row, if it did not succeed."""

    view: TraceView
    name: str
    label: str
    rows: list[Row]
    is_ghost: bool = False
    outages: list[tuple[float, float]] = field(default_factory=list)
    deadlines: dict[int, float] = field(default_factory=dict)


def timeline_html(view: TraceView, horizon: float = 0, before: TraceView | None = None) -> str:
    """With a `horizon` the axis runs that far, so that two timelines can share one.

    The run `before` shares the axis too, as a ghost lane under each callee whose attempts were different.
    """
    views = [view, before] if before else [view]
    lanes = list(_lanes(view, before, horizon))
    if horizon:
        return _Drawing(view, max(horizon, *(each.trace.duration for each in views))).of(lanes)
    return _Drawing(view, _axis_end(views, lanes)).of(lanes)


def _lanes(view: TraceView, before: TraceView | None, horizon: float) -> Iterator[_Lane]:
    rows_now, rows_before = _rows_by_callee(view), _rows_by_callee(before) if before else {}
    callees = sorted(rows_now | rows_before, key=lambda callee: callee.layer == "synthesizer")
    for callee in with_standbys_after_their_tools(callees):
        now, earlier = rows_now.get(callee, []), rows_before.get(callee, [])
        if not _tells_something(view, callee, now + earlier):
            continue
        knows_it = before if before and callee not in rows_now else view
        name, label = knows_it.name(*callee), "↳ " * (callee.source != "tool") + knows_it.short_name(callee)
        yield _with_causes(_Lane(view, name, label, now), callee, horizon)
        if before and _course(now) != _course(earlier):
            name, label = view.words(say("player.before_tip", name=name)), view.say("player.before")
            yield _with_causes(_Lane(before, name, label, earlier, is_ghost=True), callee, horizon)


def _rows_by_callee(view: TraceView) -> dict[Callee, list[Row]]:
    """A worker is followed by its tools. Workers ask one model at once, so a request lies on its owner's lane."""
    families: dict[str, dict[Callee, None]] = {}
    rows_at: dict[Callee, list[Row]] = {}
    for row in view.rows:
        callee = callee_of(view.owner(row))
        families.setdefault(row.worker or callee.layer, {})[callee] = None
        if not (view.plain and row.layer == "model"):
            rows_at.setdefault(callee, []).append(row)
    return {callee: rows_at.get(callee, []) for family in families.values() for callee in family}


def _tells_something(view: TraceView, callee: Callee, rows: list[Row]) -> bool:
    """A worker that only waited for its tools would repeat their lanes."""
    if callee.layer == "tool" or (callee.layer != "worker" and not view.plain):
        return True
    return any(row.outcome == "failed" or row.layer == "model" for row in rows)


def _course(rows: list[Row]) -> list[tuple[object, ...]]:
    """How the attempts went. Starting later, because something else took longer, is no difference."""
    return [(row.outcome, row.error, round(row.duration, 6), row.wait, row.gave_up) for row in rows]


def _with_causes(lane: _Lane, callee: Callee, horizon: float) -> _Lane:
    trace = lane.view.trace
    if lane.rows and (causes := causes_of(trace, callee)):
        lane.outages = causes.outages(max(horizon, MOST_STRETCH * trace.duration) or 1)
        if deadline := causes.policy.deadline:
            firsts = (row for row in lane.rows if row.attempt == 1 and row.layer == callee.layer)
            lane.deadlines = {row.id: row.start + deadline for row in firsts if row.outcome != "ok"}
    return lane


def _axis_end(views: list[TraceView], lanes: list[_Lane]) -> float:
    run_end = max(time for view in views for time in (view.trace.duration, *view.wait_ends.values()))
    causes = [row.end + row.retry_after for view in views for row in view.rows if row.retry_after]
    for lane in lanes:
        causes += [*lane.deadlines.values(), *(end for start, end in lane.outages if start < run_end)]
    return max([run_end, *(time for time in causes if time <= MOST_STRETCH * run_end)]) or 1


def tick_step(end: float) -> float:
    """1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(end / MOST_TICKS))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if end / (factor * power) <= MOST_TICKS)


def _width_that_fits(share_of_lane: float, pixels: int) -> str | None:
    return next((name for name, width in LANE_WIDTHS.items() if share_of_lane * width >= pixels), None)


class _Drawing:
    def __init__(self, view: TraceView, end: float) -> None:
        self._view, self._end = view, end
        self._needs_key: set[str] = set()

    def of(self, lanes: list[_Lane]) -> str:
        step = tick_step(self._end)
        drawn = "".join(map(self._lane, lanes))
        ticks = "".join(
            f'<text x="{self._x(index * step)}" y="50%">{self._say("text.seconds", seconds=index * step)}</text>'
            for index in range(int(self._end / step + 1e-9) + 1)
        )
        key = "".join(f'<span class="key-{name}">{self._key(name)}</span>' for name in sorted(self._needs_key))
        return (
            f'<figure class="timeline" style="--tick: {self._x(step)}" data-end="{self._end}">'
            f'<div class="lanes" role="img" tabindex="0" aria-label="{self._say("player.timeline_alt")}">{drawn}'
            f'<div class="lane axis"><span></span><svg>{ticks}</svg></div></div>'
            f"<figcaption>{key}</figcaption></figure>"
        )

    def _lane(self, lane: _Lane) -> str:
        marks = [self._outage(start, end) for start, end in lane.outages if start < self._end]
        asking = {row.parent for row in lane.rows if row.layer == "model"}
        calls = [row for row in lane.rows if row.layer != "model"]
        next_starts = {row.id: following.start for row, following in pairwise(calls)}
        for row in lane.rows:
            look = "injected" if lane.view.trace.live and row.injected else look_of(row)
            self._needs_key |= {look} & {"injected"}
            parts = [*self._bar(lane.view, row, lane.name, signed=row.id not in asking), *self._sequel(lane.view, row)]
            parts.append(self._ending(row, next_starts.get(row.id, math.inf)))
            if lane.deadlines.get(row.id, math.inf) <= self._end:
                parts.insert(1, self._deadline(lane.deadlines[row.id]))
            # The player moves the attempts that name their row, so a ghost stands still.
            names_row = "" if lane.is_ghost else f' data-row="{row.id}"'
            marks.append(f'<g class="attempt {look} of-{row.layer}"{names_row}>{"".join(parts)}</g>')
        if not lane.rows:
            marks.append(f'<text class="not-asked" x="6" y="50%">{self._say("player.not_asked")}</text>')
        kind, name = "lane ghost" if lane.is_ghost else "lane", escape(lane.name)
        return f'<div class="{kind}"><span title="{name}">{escape(lane.label)}</span><svg>{"".join(marks)}</svg></div>'

    def _bar(self, view: TraceView, row: Row, name: str, *, signed: bool) -> Iterator[str]:
        end = view.end(row)
        when = view.say("player.tip", attempt=row.attempt, start=row.start)
        tip = escape(f"{name}\n{when}\n{view.result(row)}\n{view.words(what_follows(row))}")
        left = self._percent(row.start)
        width = max(THINNEST, self._percent(end) - left)
        yield f'<title>{tip}</title><rect class="bar" x="{left:.2f}%" width="{width:.2f}%"/>'
        if signed and (row.outcome == "failed" or (row.outcome != "running" and row.layer in ("tool", "model"))):
            yield self._label("sign", row_sign(row), row.start, end, PIXELS_A_SIGN)

    def _sequel(self, view: TraceView, row: Row) -> Iterator[str]:
        """What the service asked for, and then the wait."""
        if row.retry_after:
            self._needs_key.add("retry-after")
            yield self._line("retry-after", row.end, row.end + row.retry_after)
        wait_end = view.wait_ends.get(row.id, 0)
        if wait_end > row.end:
            label = self._say("text.seconds", seconds=row.wait)
            yield self._line("wait", row.end, wait_end)
            yield self._label("waited", label, row.end, wait_end, PIXELS_A_LETTER * len(label))

    def _ending(self, row: Row, next_start: float) -> str:
        """Words after a call's last bar, where the next call leaves room for them."""
        if row.source == "saved_copy":  # It takes no time, so its bar has no room for a sign.
            text = f"{row_sign(row)} {self._say('player.old')}"
        elif trouble_of(row) == "out_of_steps":
            text = self._say("player.not_asked")
        elif row.gave_up and row.layer != "model":
            text = self._say("player.gave_up" if row.gave_up in RAN_OUT else "names.gave_up.permanent")
        else:
            return ""
        fits = _width_that_fits((next_start - row.end) / self._end, PIXELS_A_BOLD_LETTER * len(text))
        kind = f"ending {fits}".strip()
        return "" if fits is None else f'<text class="{kind}" x="{self._x(row.end)}" y="50%" dx="5">{text}</text>'

    def _outage(self, start: float, end: float) -> str:
        self._needs_key.add("outage")
        tip = self._key("outage") if end == math.inf else self._say("report.down", start=start, end=end)
        width = self._percent(end) - self._percent(start)
        return f'<rect class="outage" x="{self._x(start)}" width="{width:.2f}%"><title>{tip}</title></rect>'

    def _deadline(self, time: float) -> str:
        self._needs_key.add("deadline")
        return f'<line class="deadline" x1="{self._x(time)}" x2="{self._x(time)}" y2="100%"/>'

    def _line(self, kind: str, start: float, end: float) -> str:
        return f'<line class="{kind}" x1="{self._x(start)}" x2="{self._x(end)}" y1="80%" y2="80%"/>'

    def _label(self, kind: str, text: str, start: float, end: float, pixels: int) -> str:
        share = (self._percent(end) - self._percent(start)) / 100
        fits = _width_that_fits(share, pixels)
        middle = self._x((start + min(end, self._end)) / 2)
        return "" if fits is None else f'<text class="{kind} {fits}" x="{middle}" y="50%">{text}</text>'

    def _percent(self, time: float) -> float:
        return 100 * min(time, self._end) / self._end

    def _x(self, time: float) -> str:
        return f"{self._percent(time):.2f}%"

    def _key(self, name: str) -> str:
        return self._say(f"player.{'plain_key' if self._view.plain else 'key'}.{name}")

    def _say(self, key: str, **values: float | None) -> str:
        return escape(self._view.say(key, **values))
