from xml.etree import ElementTree

import pytest

from engine.agent import run
from engine.presets import presets
from engine.scenario import make_scenario
from engine.text import say
from engine.trace import Row, Trace
from engine.views import TraceView
from engine.views.player import timeline_html
from engine.views.player.timeline import tick_step


class Drawn:
    """The drawing, read back in seconds. It is parsed as XML, which refuses control characters and loose markup."""

    def __init__(self, trace, horizon=0, before=None, **options):
        earlier = before and TraceView(before, "en", **options)
        self.root = ElementTree.fromstring(timeline_html(TraceView(trace, "en", **options), horizon, earlier))
        self.end = float(self.root.get("data-end"))
        self.lanes = {}
        for lane in self.root[0][:-1]:
            is_ghost = lane.get("class") == "lane ghost"
            self.lanes[f"{list(self.lanes)[-1]} {lane[0].text}" if is_ghost else lane[0].text] = lane[1]

    def spans(self, lane, kind):
        marks = self.lanes[lane].findall(f".//*[@class='{kind}']")
        return [pytest.approx(self._span(mark), abs=self.end / 500) for mark in marks]

    def _span(self, mark):
        x, width, x1, x2 = (
            float(mark.get(name, "0")[:-1] or 0) * self.end / 100 for name in ("x", "width", "x1", "x2")
        )
        return (x, x + width) if mark.tag == "rect" else (x1, x2)


def traced(**settings):
    return run(make_scenario({"story": "price"} | settings), listener=None)


def preset(name):
    return run(presets()[name].scenario, listener=None)


def test_bars_and_waits_lie_where_the_trace_has_them():
    trace = preset("first-look")
    rows, drawn = trace.rows_for("search_web"), Drawn(trace)
    assert drawn.spans("Web search", "bar") == [(row.start, row.end) for row in rows]
    assert drawn.spans("Web search", "wait") == [(1.3, 1.8), (2.1, 3.1)]
    assert [text.text for text in drawn.root.findall(".//*[@class='ending']")] == ["gave up"]


def test_a_worker_has_a_lane_only_if_it_failed():
    tools = ["Web search", "Stock data", "Document search", "Product catalogue"]
    assert list(Drawn(preset("first-look")).lanes) == ["Planner", *tools, "Synthesizer"]
    assert list(Drawn(preset("first-look"), plain=True).lanes) == tools
    assert list(Drawn(preset("crash")).lanes)[1:3] == ["Market researcher", "Web search"]


def test_an_outage_is_drawn_to_its_end_though_the_run_gave_up_before():
    drawn = Drawn(preset("search-down"))
    assert (drawn.end, drawn.spans("Web search", "outage"), drawn.spans("Stock data", "outage")) == (8, [(0, 8)], [])


def test_a_long_outage_does_not_squeeze_the_run():
    trace = traced(tools={"search_web": {"outage": [0, 3_600]}})
    assert Drawn(trace).spans("Web search", "outage") == [(0, trace.duration)]


def test_the_deadline_counts_from_a_calls_first_attempt():
    trace = traced(tools={"search_web": {"failure_probability": 1, "retry": {"deadline": 2}}})
    due = trace.rows_for("search_web")[0].start + 2
    assert Drawn(trace).spans("Web search", "deadline") == [(due, due)]


def test_a_requested_wait_is_drawn_apart_from_the_wait_taken():
    trace = traced(tools={"search_web": {"script": ["rate_limit"], "retry_after": 1, "retry": {"base_delay": 3}}})
    refused, drawn = trace.rows_for("search_web")[0].end, Drawn(trace)
    assert drawn.spans("Web search", "retry-after") == [(refused, refused + 1)]
    assert drawn.spans("Web search", "wait") == [(refused, refused + 3)]


def test_two_timelines_share_an_axis():
    assert Drawn(preset("search-down"), horizon=6).end == Drawn(preset("all-well"), horizon=6).end == 6


def test_any_name_stays_text_in_a_trace_that_has_no_scenario():
    row = Row(1, None, 1, "tool", "<b>Order\x0blookup\x00\ud800\u202e", duration=1, outcome="failed", error="\x1b[2J")
    assert list(Drawn(Trace(say("text.nothing"), duration=1, rows=[row])).lanes) == ["<b>Order lookup   "]


@pytest.mark.parametrize(("end", "step"), [(1, 0.2), (3.9, 0.5), (8, 1), (27_002, 5_000), (0.003, 0.0005)])
def test_ticks_are_round(end, step):
    assert tick_step(end) == pytest.approx(step)


def test_a_backup_and_a_saved_copy_lie_under_their_tool_and_the_copy_is_no_success():
    tool = {"failure_probability": 1, "backup": {"outage": [0, 60]}, "saved_copy": {"age": 60}}
    drawn = Drawn(traced(story="custom", tools={"stock": tool, "price": {}}), plain=True)
    assert list(drawn.lanes) == ["Stock", "↳ Backup", "↳ Saved copy", "Price"]
    assert drawn.spans("↳ Backup", "outage") == [(0, drawn.end)]
    assert drawn.lanes["↳ Saved copy"][0].get("class") == "attempt stale of-tool"


@pytest.mark.parametrize("order", [1, -1])
def test_an_earlier_run_is_a_ghost_under_the_tool_that_differs_on_an_axis_that_holds_both(order):
    script = ["connection"] * 3
    few, many = (traced(tools={"search_web": {"script": script, "retry": {"attempts": n}}}) for n in (2, 4))
    before, now = [few, many][::order]
    drawn = Drawn(now, before=before)
    assert list(drawn.lanes) == ["Planner", "Product catalogue", "Web search", "Web search before", "Synthesizer"]
    assert drawn.end == many.duration
    for lane, trace in [("Web search", now), ("Web search before", before)]:
        assert drawn.spans(lane, "bar") == [(row.start, row.end) for row in trace.rows_for("search_web")]


def test_attempts_that_only_start_later_get_no_ghost():
    drawn = Drawn(traced(planner={"script": ["connection"]}), before=traced())
    assert [lane for lane in drawn.lanes if lane.endswith("before")] == ["Planner before"]


def test_a_backup_that_only_one_run_called_has_both_lanes():
    tool = {"script": ["bug"]}
    alone, backed = traced(tools={"search_web": tool}), traced(tools={"search_web": tool | {"backup": {}}})
    for drawn, empty in [(Drawn(backed, before=alone), "↳ Backup before"), (Drawn(alone, before=backed), "↳ Backup")]:
        assert list(drawn.lanes)[2:] == ["Web search", "↳ Backup", "↳ Backup before", "Synthesizer"]
        assert "".join(drawn.lanes[empty].itertext()) == "not called"


def test_gave_up_is_not_written_over_the_next_call():
    rows = [
        Row(step, None, step, "tool", "fetch", start=step, duration=0.99, outcome="failed", gave_up="attempts")
        for step in range(1, 9)
    ]
    lane = Drawn(Trace(say("text.nothing"), duration=9, rows=rows)).lanes["fetch"]
    assert ["gave up" in [text.text for text in attempt.findall("text")] for attempt in lane] == [False] * 7 + [True]
