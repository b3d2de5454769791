"""The picture is held to the trace: each test works out from the rows what must be in sight at a position."""

import pytest
from playwright.sync_api import expect

from engine.agent import run
from engine.presets import presets
from engine.scenario import make_scenario, scenario_token
from engine.trace import moments
from tests.support.browser import PHONE, run_to_the_end

SYSTEMS = """svg => [...svg.querySelectorAll('.system')].map((system) => ({
    state: system.dataset.state,
    down: system.classList.contains('down'),
    tries: [...system.querySelectorAll('.disc')].map((disc) => disc.classList[1]),
}))"""


class Watched:
    """A scenario's run, with the picture chosen in the detailed view, where every start and end is a beat."""

    def __init__(self, visit, scenario, **options):
        self.trace = run(scenario, listener=None)
        self.moments = moments(self.trace.rows)
        self.page = visit(f"/?view=detailed&s={scenario_token(scenario)}", **options)
        run_to_the_end(self.page)
        self.page.get_by_role("button", name="Picture").click()
        self.picture = self.page.locator(".picture > svg")

    def go(self, position):
        self.page.get_by_role("slider", name="Position in the run").fill(f"{position:g}")

    def start_of(self, row):
        return next(beat for beat, moment in enumerate(self.moments, 1) if moment.row is row)

    def system(self, name):
        return self.picture.locator(".system", has_text=name)

    def message_x(self):
        return self.picture.locator(".message").bounding_box()["x"]


def due(trace, shown, tool):
    """A system's state and its row of tries, after the moments `shown`."""
    outcomes = {m.row.id: m.row.outcome if m.is_end else "running" for m in shown if m.row.target == tool}
    tries = list(outcomes.values())
    waits = tries[-1:] == ["failed"] and trace.rows[max(outcomes) - 1].wait is not None
    return {"state": "waiting" if waits else tries[-1] if tries else "idle", "down": False, "tries": tries}


def test_every_system_is_as_the_trace_has_it_at_every_beat_and_all_fits_one_screen(visit):
    watched = Watched(visit, presets()["first-look"].scenario)
    trace, page = watched.trace, watched.page
    # Backwards, so that nothing can rest on what was drawn before.
    for beat in reversed(range(len(watched.moments) + 1)):
        watched.go(beat)
        expected = [due(trace, watched.moments[:beat], tool) for tool in trace.scenario.tool_names]
        assert watched.picture.evaluate(SYSTEMS) == expected, beat
    expect(watched.picture.locator(".mark")).to_have_count(0)

    page.locator(".skip").click()
    expect(watched.picture.locator(".mark")).to_have_text(["3", "1"])
    assert "Web search: Gave up after 3 tries." in watched.picture.get_attribute("aria-label")
    expect(page.locator(".picture")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Table").click()
    for part in [page.locator(".timeline"), *page.locator(".entries tr, .facts > li").all()]:
        expect(part).to_be_in_viewport(ratio=0.99)


def test_a_request_bounces_off_a_system_that_is_down_and_the_wait_counts_down(visit):
    tool = {"outage": [0, 2], "retry": {"base_delay": 2}}
    watched = Watched(visit, make_scenario({"story": "custom", "tools": {"orders": tool}}))
    first, second = map(watched.start_of, watched.trace.rows_for("orders"))
    places = []
    for share in (0.2, 0.5, 0.95):
        watched.go(first + share)
        places.append(watched.message_x())
    assert places[0] < places[2] < places[1] < watched.system("orders").bounding_box()["x"]
    expect(watched.picture.locator(".message .failed.disc")).to_have_count(1)

    # The wait runs from 1.3 s to 3.3 s, and the outage ends at 2 s.
    for share, left, down in [(0.25, "1.5", True), (0.75, "0.5", False)]:
        watched.go(first + 1 + share)
        expect(watched.picture.locator(".countdown")).to_have_text(left)
        assert watched.picture.evaluate(SYSTEMS)[0]["down"] == down
    watched.go(second + 0.9)
    expect(watched.picture.locator(".message .ok.disc")).to_have_count(1)
    assert watched.message_x() < places[2]


def test_a_reply_is_lost_after_the_write_and_the_retry_writes_again(visit):
    watched = Watched(visit, presets()["booked-twice"].scenario)
    lost = watched.start_of(watched.trace.rows_for("request_leave")[0])
    written, gap = watched.system("Leave booking").locator(".tag"), watched.picture.locator(".gap")
    for share, writes, gaps in [(0.1, [], 0), (0.5, ["carried out"], 0), (0.9, ["carried out"], 1)]:
        watched.go(lost + share)
        expect(written).to_have_text(writes)
        expect(gap).to_have_count(gaps)
    watched.page.locator(".skip").click()
    expect(watched.picture.locator(".tag.twice")).to_have_text("carried out 2 times")


@pytest.mark.parametrize("count", [12, 50])
def test_many_systems_fit_a_phone_without_touching(visit, count):
    tools = {f"a_system_with_quite_a_long_name_{number}": {} for number in range(count)}
    scenario = make_scenario({"story": "custom", "tools": tools})
    picture = Watched(visit, scenario, viewport=PHONE, reduced_motion="reduce").picture
    frame = picture.bounding_box()
    boxes = picture.locator(".card, .head").evaluate_all("all => all.map((each) => each.getBoundingClientRect())")
    assert len(boxes) == count + 1
    for index, box in enumerate(boxes):
        assert frame["x"] <= box["left"] < box["right"] <= frame["x"] + frame["width"]
        for other in boxes[:index]:
            apart = max(box["left"] - other["right"], other["left"] - box["right"], box["top"] - other["bottom"])
            assert max(apart, other["top"] - box["bottom"]) > 0
