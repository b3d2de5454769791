"""Opt-in: one search of the real web, for people who have a network."""

import os

import pytest

from engine.live import LiveRun
from engine.scenario import make_scenario
from engine.text import render


@pytest.mark.skipif(
    not os.environ.get("RESILIENCE_TEST_SEARCH"), reason="set RESILIENCE_TEST_SEARCH=1 to search the web"
)
def test_the_real_web_gives_pages_or_says_that_it_blocked_us():
    scenario = make_scenario({"story": "price", "retry": {"attempts": 1, "timeout": 30}})
    trace = LiveRun(scenario, search=True).result()
    last = trace.rows_for("search_web")[-1]
    if last.error == "RateLimitError":
        pytest.skip(f"the search services turned this address away: {render(last.note, 'en')}")
    # "empty" here means that the services have changed their pages, and ddgs can no longer read them.
    assert last.outcome == "ok", render(last.note, "en")
    assert trace.item("market").links
