"""What a run that is stopped says about each item."""

import asyncio

import pytest

from engine.agent import Agent
from engine.resilience import run_in_virtual_time
from engine.text import literal, render
from tests.support.scenarios import always, scenario, script, verdict


def stopped_after_five_seconds(**settings):
    async def main():
        loop = asyncio.get_running_loop()
        stop = loop.create_future()
        loop.call_later(5, stop.set_result, literal("Stopped."))
        return await Agent(scenario(**settings)).answer_until(stop)

    return run_in_virtual_time(main())


def test_only_what_was_still_open_counts_as_stopped():
    faults = {"done": {}, "failed": always("bug"), "running": always("timeout"), "queued": {}}
    tools = {name: keys | {"worker": "clerk"} for name, keys in faults.items()}
    trace = stopped_after_five_seconds(story="custom", tools=tools)
    assert [item.reason for item in trace.items] == [None, "permanent_error", "stopped", "stopped"]
    assert [item.step for item in trace.items[2:]] == [trace.rows_for("running")[0].step, None]


@pytest.mark.parametrize("second", ["timeout", "connection"], ids=["in an attempt", "in a wait"])
def test_a_search_that_was_being_rephrased_has_not_found_nothing(second):
    trace = stopped_after_five_seconds(search_web=script("empty", second), base_delay=30)
    assert verdict(trace, "market") == ("unconfirmed", "stopped")
    assert render(trace.answer.notice, "en") == "Stopped."


def test_the_answers_own_notice_follows_the_reason_for_stopping():
    trace = stopped_after_five_seconds(question="Stock of the Leaf 6?", run_pandas=always("timeout"))
    assert render(trace.answer.notice, "en").startswith("Stopped. ")
