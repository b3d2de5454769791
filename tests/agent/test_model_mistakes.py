import pytest

from engine.agent import ToolCall, run, unsupported_figures, values_in
from engine.views import trace_as_json
from tests.support.scenarios import FakeModel, always, answer, column, scenario, verdict

SPECIALIST = ["product_specialist"]
LOOKUP = ToolCall("get_product_info", {"name": "Fit 5"})


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (ToolCall("delete_everything", {}), "UnknownToolError"),
        (ToolCall("search_web", {"query": "another worker's tool"}), "UnknownToolError"),
        (ToolCall("get_product_info", '{"name": "Fit'), "ArgumentsError"),
        (ToolCall("get_product_info", None), "ArgumentsError"),
        (ToolCall("get_product_info", {}), "ArgumentsError"),
        (ToolCall("get_product_info", {"name": ["Fit 5"]}), "ArgumentsError"),
        (ToolCall("get_product_info", {"name": "Fit 5", "colour": "red"}), "ArgumentsError"),
    ],
)
def test_a_bad_call_is_one_row_the_model_is_told_and_the_run_goes_on(call, error):
    model = FakeModel(SPECIALIST, [call], [LOOKUP])
    trace = model.run(off=["stop_on_permanent", "catch_tool_errors", "describe_failures"])
    rows = [(row.error, row.gave_up) for row in trace.rows if row.layer == "tool"]
    assert rows == [(error, "permanent"), (None, None)]
    assert error in model.heard[0] and trace.outcome == "complete"


def test_the_answer_tells_a_bad_call_from_a_lack_of_steps():
    assert "the tool could not use" in answer(FakeModel(SPECIALIST, [ToolCall("get_product_info", {})]).run())
    tools = {"a": {"worker": "w"}, "b": {"worker": "w"}}
    assert "ran out of steps" in answer(run(scenario(story="custom", tools=tools, max_steps=1)))


def test_a_bad_call_does_not_use_up_the_tools_script():
    model = FakeModel(SPECIALIST, [ToolCall("get_product_info", {})], [LOOKUP])
    trace = model.run(get_product_info={"script": ["connection"]})
    assert column(trace, "get_product_info", "error") == ["ArgumentsError", "ConnectionError", None]


def test_an_unknown_worker_is_one_row_and_the_rest_of_the_plan_stands():
    trace = FakeModel(["astrologer", *SPECIALIST], [LOOKUP]).run(off=["stop_on_permanent", "isolate_workers"])
    assert column(trace, "astrologer", "error") == ["UnknownWorkerError"]
    assert (trace.plan, trace.outcome) == (SPECIALIST, "complete")


def test_a_plan_of_unknown_workers_only_is_a_permanent_planner_failure():
    trace = FakeModel(["astrologer"]).run()
    assert (column(trace, "planner", "gave_up"), trace.fallbacks) == (["permanent"], ["planner"])


@pytest.mark.parametrize("moves", [[[LOOKUP]] * 100, [[LOOKUP] * 100]], ids=["one by one", "all at once"])
def test_a_model_that_never_stops_is_stopped_by_the_step_limit(moves):
    trace = FakeModel(SPECIALIST, *moves).run(max_steps=2, off=["stop_on_permanent", "catch_tool_errors"])
    assert column(trace, "get_product_info", "error") == [None, None, "StepLimitError"]
    assert (len(trace.rows_for("product_specialist")), trace.outcome) == (1, "complete")


def test_a_model_that_keeps_asking_for_no_calls_at_all_is_stopped_too():
    trace = FakeModel(SPECIALIST, *[[]] * 100, [LOOKUP]).run()
    assert verdict(trace, "price") == ("unconfirmed", "not_looked_up")


def test_retries_are_not_steps_and_what_is_past_the_limit_says_so():
    tools = {"a": {"worker": "w", "script": ["connection", "connection"]}, "b": {"worker": "w"}, "c": {"worker": "w"}}
    trace = run(scenario(story="custom", tools=tools, max_steps=1, off=["report_failures"]))
    assert [item.reason for item in trace.items] == [None, "step_limit", "step_limit"]
    assert {item.status for item in trace.items} == {"confirmed", "unconfirmed"}


def test_only_searches_are_rephrased_and_only_once():
    trace = run(scenario(**dict.fromkeys(["search_web", "search_docs", "run_pandas"], always("empty"))))
    for tool in ("search_web", "search_docs"):
        first, second = trace.rows_for(tool)
        assert first.args != second.args and first.step != second.step and second.attempt == 1
    assert len(trace.rows_for("run_pandas")) == 1
    assert [item.reason for item in trace.items] == ["no_results"] * 3 + [None]


def test_a_models_word_confirms_nothing():
    trace = FakeModel(SPECIALIST, report="It costs 159,000 won.", prose="The Fit 5 costs 159,000 won.").run()
    assert (verdict(trace, "price"), trace.answer.unsupported) == (("unconfirmed", "not_looked_up"), ["159,000"])


def test_a_result_about_another_product_confirms_nothing():
    trace = FakeModel(SPECIALIST, [ToolCall("get_product_info", {"name": "Fit 3"})]).run()
    assert verdict(trace, "price") == ("unconfirmed", "no_results")


def test_figures_are_compared_by_value_and_list_numbers_are_not_figures():
    assert unsupported_figures("1. 159000 won\n2. rated 4.80, down 15%", ["159,000 won, 4.8"]) == ["15"]


def test_a_figure_with_units_in_words_has_its_value():
    written = "15만 9천, 1억 2천3백만 5,000원, 5만 3개, 2천5만, 159k, 1.5 million"
    assert values_in(written) == [159_000, 123_005_000, 50_000, 3, 20_050_000, 159_000, 1_500_000]


def test_a_secret_from_the_model_is_masked_wherever_it_puts_it():
    secret = "password=hunter2"
    calls = [ToolCall(secret, {secret: secret}), ToolCall("get_product_info", {"name": secret, secret: 1})]
    trace = FakeModel([secret, *SPECIALIST], calls, report=secret, prose=secret).run()
    assert "hunter2" not in repr(trace) + repr(trace_as_json(trace))


def test_a_model_that_repeats_failed_calls_is_ended_by_the_step_limit_and_never_repeats_a_write():
    looping = run(scenario(story="price", repeat_failed_calls=True, max_steps=4, search_web=always("bug")))
    assert column(looping, "search_web", "error") == ["KeyError"] * 3 + ["StepLimitError"]
    writing = run(scenario(story="leave", repeat_failed_calls=True, request_leave=always("bug")))
    assert len(writing.rows_for("request_leave")) == 1
