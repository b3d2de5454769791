"""The timeline of a run, as HTML and SVG that need no script: attempts are bars, and waits are dotted lines.

Places are percentages, so it fits any width while its text keeps its size. The player shows the same drawing, and
only hides what has not happened yet.
"""

import math
from collections.abc import Iterator
from html import escape
from pathlib import Path

from ...text import say
from ...trace import Row
from ..row_text import row_sign, what_follows
from ..trace_view import TraceView, look_of
from .lanes import Lane, axis_end, lanes_of, tick_step

TIMELINE_CSS = Path(__file__).with_name("timeline.css").read_text("utf-8")

# A label is shown from the first of these lane widths, in pixels, at which it fits. The stylesheet knows the names.
LANE_WIDTHS = {"": 180, "if-medium": 400, "if-wide": 650}
PIXELS_A_LETTER, PIXELS_A_SIGN = 5, 6
# In percent. SVG draws nothing of a bar with no width, not even its outline.
THINNEST = 0.1


def timeline_html(view: TraceView, horizon: float = 0) -> str:
    """With a `horizon` the axis runs that far, so that two timelines can share one. It needs `TIMELINE_CSS`."""
    lanes = lanes_of(view, horizon)
    return _Drawing(view, max(horizon, view.trace.duration) if horizon else axis_end(view, lanes)).of(lanes)


class _Drawing:
    def __init__(self, view: TraceView, end: float) -> None:
        self._view, self._end = view, end
        self._needs_key: set[str] = set()

    def of(self, lanes: list[Lane]) -> str:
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

    def _lane(self, lane: Lane) -> str:
        name = escape(lane.name)
        marks = [self._outage(start, end) for start, end in lane.outages if start < self._end]
        asking = {row.parent for row in lane.rows if row.layer == "model"}
        for row in lane.rows:
            look = "injected" if self._view.trace.live and row.injected else look_of(row)
            self._needs_key |= {look} & {"injected"}
            parts = [*self._bar(row, name, signed=row.id not in asking), *self._sequel(row)]
            if lane.deadlines.get(row.id, math.inf) <= self._end:
                parts.insert(1, self._deadline(lane.deadlines[row.id]))
            marks.append(f'<g class="attempt {look} of-{row.layer}" data-row="{row.id}">{"".join(parts)}</g>')
        return f'<div class="lane"><span title="{name}">{escape(lane.label)}</span><svg>{"".join(marks)}</svg></div>'

    def _bar(self, row: Row, name: str, *, signed: bool) -> Iterator[str]:
        view, end = self._view, self._view.end(row)
        tip = self._say("player.tip", attempt=row.attempt, start=row.start)
        yield f"<title>{name}\n{tip}\n{escape(view.result(row))}\n{escape(view.words(what_follows(row)))}</title>"
        width = max(THINNEST, self._percent(end) - self._percent(row.start))
        yield f'<rect class="bar" x="{self._x(row.start)}" width="{width:.2f}%"/>'
        if signed and (row.outcome == "failed" or (row.outcome != "running" and row.layer in ("tool", "model"))):
            yield self._label("sign", row_sign(row), row.start, end, PIXELS_A_SIGN)

    def _sequel(self, row: Row) -> Iterator[str]:
        """What the service asked for, and then the wait or the giving up."""
        if row.retry_after:
            self._needs_key.add("retry-after")
            yield self._line("retry-after", row.end, row.end + row.retry_after)
        wait_end = self._view.wait_ends.get(row.id, 0)
        if wait_end > row.end:
            label = self._say("text.seconds", seconds=row.wait)
            yield self._line("wait", row.end, wait_end)
            yield self._label("waited", label, row.end, wait_end, PIXELS_A_LETTER * len(label))
        if ending := self._ending(row):
            yield f'<text class="ending" x="{self._x(row.end)}" y="50%" dx="5">{ending}</text>'

    def _ending(self, row: Row) -> str:
        if row.source == "saved_copy":  # It takes no time, so its bar has no room for a sign.
            return f"{row_sign(row)} {self._say('player.old')}"
        if not row.gave_up or row.layer == "model":
            return ""
        return self._say("names.gave_up.permanent" if row.gave_up == "permanent" else "player.gave_up")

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
        fits = next((name for name, width in LANE_WIDTHS.items() if share * width >= pixels), None)
        middle = self._x((start + min(end, self._end)) / 2)
        return "" if fits is None else f'<text class="{kind} {fits}" x="{middle}" y="50%">{text}</text>'

    def _percent(self, time: float) -> float:
        return 100 * min(time, self._end) / self._end

    def _x(self, time: float) -> str:
        return f"{self._percent(time):.2f}%"

    def _key(self, name: str) -> str:
        return self._say(f"player.{'plain_key' if self._view.plain else 'key'}.{name}")

    def _say(self, key: str, **values: float | None) -> str:
        return escape(self._view.words(say(key, **values)))
