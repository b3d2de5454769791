"""What rows and workers' reports say happened."""

import pytest

from engine.agent import ToolCall, run
from engine.text import render
from tests.support.scenarios import FakeModel, always, answer, ask, column, scenario, script

DOWN = always("connection")


def results(trace, target):
    return [render(result, "en") for result in column(trace, target, "result")]


def report(trace, worker):
    return next(render(each.text, "en") for each in trace.reports if each.worker == worker)


def test_a_row_says_whether_another_attempt_follows():
    assert results(run(scenario(planner=DOWN)), "planner") == ["Failed, and will be tried again.", "Failed for good."]


def test_the_planners_row_names_the_workers_or_says_that_there_are_none():
    assert results(run(scenario(story="price")), "planner") == ["Ask assistant."]
    assert results(ask("Will it rain?"), "planner") == ["No worker can answer this question."]


@pytest.mark.parametrize(("off", "marked"), [([], True), (["mark_stale"], False)])
def test_each_source_says_what_comes_next_and_the_model_hears_a_copys_age(off, marked):
    trace = run(scenario(run_pandas=DOWN | {"backup": DOWN, "saved_copy": {}}, attempts=1, off=off))
    tool, backup, copy = results(trace, "run_pandas")
    assert "backup" in tool and "saved copy" in backup
    assert ("Not checked just now" in copy) == marked and report(trace, "data_analyst") == copy


def test_a_worker_reports_on_each_of_its_tools_even_one_that_it_never_reached():
    tools = {name: {"worker": "clerk", "fact": f"{name} is fine."} for name in ("a", "b", "c")}
    assert report(run(scenario(story="custom", tools=tools)), "clerk") == "a is fine. b is fine. c is fine."
    assert report(run(scenario(story="custom", tools=tools, max_steps=1)), "clerk").endswith("I did not use c.")


def test_a_rephrased_search_is_reported_by_its_last_reply_unless_that_is_blank():
    found = run(scenario(search_web=script("empty", "ok")))
    blank = run(scenario(search_web=script("empty", "bug"), off=["describe_failures"]))
    assert report(found, "market_researcher") == results(found, "search_web")[1]
    assert report(blank, "market_researcher") == results(blank, "search_web")[0]


@pytest.mark.parametrize(("failure", "restarted"), [("connection", True), ("bug", False)])
def test_a_workers_own_tries_are_counted_only_if_it_started_over(failure, restarted):
    told = answer(run(scenario(search_web=always(failure), off=["catch_tool_errors"])))
    assert ("itself was tried 2 times" in told, "itself was tried" in told) == (restarted, restarted)


def test_the_model_is_told_which_argument_is_wrong_and_the_row_keeps_what_it_sent():
    calls = [ToolCall("get_product_info", {"name": ["Fit 5"]}), ToolCall("get_product_info", '{"name": "Fit')]
    model = FakeModel(["product_specialist"], calls)
    trace = model.run()
    assert [heard.rpartition("Check: ")[2] for heard in model.heard] == ["name.", "arguments."]
    assert column(trace, "get_product_info", "args") == [{"name": ["Fit 5"]}, {"unreadable": '{"name": "Fit'}]


def test_only_a_write_that_was_sent_is_said_to_have_changed_nothing():
    nothing_changed = "Nothing was booked or changed"
    assert nothing_changed in answer(run(scenario(story="leave", request_leave=DOWN)))
    assert nothing_changed not in answer(run(scenario(search_web=DOWN)))
    assert nothing_changed not in answer(ask("Book a day off tomorrow", "leave"))
