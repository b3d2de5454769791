"""The live model, against a scripted loopback server."""

import json

import pytest

from engine.live import LiveRun
from engine.scenario import make_scenario
from engine.text import render, say
from engine.trace import log_event
from engine.views import trace_as_json
from tests.support.live_services import KEY, call, handed_back, model, once, quick, results, role_of, says
from tests.support.loopback import Response


def asked(story="price", **changes):
    return LiveRun(quick(story, **changes), model=True, listener=log_event).result(30)


def tool_rows(trace):
    return [(row.target, row.error) for row in trace.rows if row.layer == "tool"]


@pytest.mark.parametrize("story", ["shop", "price", "leave"])
def test_it_plans_calls_tools_and_writes(llm, story):
    trace = asked(story)
    assert (trace.outcome, trace.fallbacks, trace.answer.prose) == ("complete", [], "Here is what we found.")
    requests = [row for row in trace.rows if row.layer == "model"]
    assert len(requests) == len(llm.requests)
    assert {trace.rows[row.parent - 1].layer for row in requests} == {"planner", "worker", "synthesizer"}
    assert not any("$ref" in request.body for request in llm.requests)


def test_a_tool_s_failure_reaches_the_model_as_a_sentence(llm):
    trace = asked(tools__search_web__failure_probability=1)
    assert "search_web failed after 3 attempts (ConnectionError)" in handed_back(llm.requests[-2])[-1]
    assert trace.outcome == "partial"


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize(("defence", "role"), [("report_failures", "worker"), ("mark_unconfirmed", "synthesizer")])
def test_a_defence_switch_removes_exactly_its_sentence(llm, defence, role, language):
    def prompts(on):
        llm.requests.clear()
        asked(language=language, **{f"defences__{defence}": on})
        return {role_of(request): request.json["messages"][0]["content"] for request in llm.requests}

    on, off = prompts(True), prompts(False)
    sentence = render(say(f"live.prompt.{defence}", mark=say("answer.mark")), language)
    assert on == off | {role: f"{off[role]} {sentence}"}


def test_a_model_s_word_confirms_nothing(llm):
    llm.reply = lambda _: says("I checked: the Fit 5 costs 987,654 won.")
    trace = asked()
    assert [item.reason for item in trace.items] == ["not_looked_up"] * 2
    assert (trace.fallbacks, trace.answer.unsupported) == (["planner"], ["987,654"])


@pytest.mark.parametrize(
    ("prose", "unsupported"),
    [
        ("1. We ask 159000 won.\n2. Others ask 141,500 won, or 120,000.", ["120,000"]),
        ("판매가는 15만 9천 원, 곧 15만 9,000원이고 경쟁사는 5만 원입니다.", ["5만"]),
        ("We ask 159k and they ask 4.8 million.", ["4.8 million"]),
        ("Pay with 4111 1111 1111 1111.", []),
    ],
)
def test_figures_are_held_against_results_and_the_pages_excerpts(llm, web, prose, unsupported):
    llm.reply = model(synthesizer=says(prose))
    trace = LiveRun(quick(), model=True, search=True).result(30)
    assert "141,500" in handed_back(llm.requests[-2])[-1]
    assert trace.answer.unsupported == unsupported


@pytest.mark.parametrize(("title", "status"), [("Fit 5 deals", "confirmed"), ("Garden hoses", "unconfirmed")])
def test_a_general_query_counts_if_it_finds_pages_about_the_product(llm, web, title, status):
    llm.reply = model(worker=once(says(None, [call("search_web", {"query": "smartwatch prices"})])))
    web.reply = results([(title, "https://shop.example/")])
    assert LiveRun(quick(), model=True, search=True).result(30).item("market").status == status


def test_an_injected_fault_takes_the_place_of_a_real_request(llm, web):
    trace = LiveRun(
        quick(planner__script=["quota"], tools__search_web__script=["bug"]), model=True, search=True
    ).result(30)
    assert [(row.target, row.injected) for row in trace.rows if row.error] == [("planner", True), ("search_web", True)]
    assert (web.requests, role_of(llm.requests[0])) == ([], "worker")


@pytest.mark.parametrize(
    "plan",
    [
        'Sure!\n```json\n{"data_analyst": "Count."}\n```',
        '<think>{maybe}</think>{"tasks": [{"worker": " Data_Analyst", "task": "Count."}]}',
        '["data_analyst", "astrologer"]',
        'Maybe {policy_officer}? No.</think>{"data_analyst": {"task": "Count."}, "policy_officer": null}',
    ],
)
def test_a_plan_is_read_in_the_shapes_that_models_send(llm, plan):
    llm.reply = model(planner=says(plan))
    trace = asked("shop", question="How many Fit 5 are in stock?")
    assert (trace.plan, trace.fallbacks, trace.outcome) == (["data_analyst"], [], "complete")


@pytest.mark.parametrize(
    "plan", [None, "[7]", "{oops}", "[" * 5000, json.dumps([f"w{n}" for n in range(500)])], ids=range(5)
)
def test_an_unusable_plan_is_not_retried_and_falls_back(llm, plan):
    llm.reply = model(planner=says(plan))
    trace = asked()
    assert [(row.error, row.gave_up) for row in trace.rows_for("planner")] == [("UnusablePlanError", "permanent")]
    assert (trace.fallbacks, trace.outcome) == (["planner"], "complete")
    assert len(trace.rows) < 20


@pytest.mark.parametrize(
    "arguments",
    [
        "{oops",
        "[1]",
        '{"name": NaN}',
        '{"name": 1e999}',
        '{"name": "\\ud800"}',
        '{"name":' * 300 + "1" + "}" * 300,
        {"name": "x" * 100_000},
        {"product": "Fit 5"},
    ],
    ids=range(8),
)
def test_broken_arguments_run_no_tool_and_the_model_is_told(llm, arguments):
    llm.reply = model(worker=once(says(None, [call("get_product_info", arguments)])))
    trace = asked()
    assert tool_rows(trace) == [("get_product_info", "ArgumentsError")]
    assert "ArgumentsError" in handed_back(llm.requests[-2])[0]
    assert len(json.dumps(trace_as_json(trace), allow_nan=False, ensure_ascii=False).encode()) < 10_000


@pytest.mark.parametrize("wish", [call("rm -rf", {}), None, 7, {"function": None}, {"function": {"name": 3}}])
def test_a_call_to_no_known_tool_leaves_a_row_and_the_run_goes_on(llm, wish):
    llm.reply = model(worker=once(says(None, [wish, call("get_product_info", {"name": "Fit 5"})])))
    trace = asked()
    assert [error for _, error in tool_rows(trace)] == ["UnknownToolError", None]
    assert len({message.get("tool_call_id") for message in llm.requests[-2].json["messages"][-2:]}) == 2
    assert trace.item("price").status == "confirmed"


def test_arguments_as_a_table_are_taken_and_a_thought_signature_goes_back(llm):
    extra = {"extra_content": {"google": {"thought_signature": "abc"}}}
    wish = {"function": {"name": "get_product_info", "arguments": {"name": "Fit 5"}}} | extra
    llm.reply = model(worker=once(says(None, [wish])))
    assert asked().item("price").status == "confirmed"
    assert llm.requests[-2].json["messages"][2]["tool_calls"][0].items() >= extra.items()


@pytest.mark.parametrize("calls_a_reply", [1, 1000])
def test_a_model_that_never_stops_calling_meets_the_step_limit(llm, calls_a_reply):
    llm.reply = model(worker=says(None, [call("get_product_info", {"name": "Fit 5"})] * calls_a_reply))
    trace = asked(max_steps=2)
    assert [error for _, error in tool_rows(trace)] == [None, None, "StepLimitError"]
    assert trace.item("market").reason == "step_limit"


def test_a_tool_with_a_korean_name_is_offered_under_one_that_servers_take(llm):
    tools = {"재고 조회": {"worker": "w", "latency": 0}, "tool_1": {"worker": "w", "latency": 0}}
    trace = LiveRun(make_scenario({"story": "custom", "tools": tools}), model=True).result(30)
    assert [tool["function"]["name"] for tool in llm.requests[1].json["tools"]] == ["tool_2", "tool_1"]
    assert (tool_rows(trace), trace.outcome) == ([("재고 조회", None), ("tool_1", None)], "complete")


@pytest.mark.parametrize(
    "response",
    [
        Response({"error": {"message": f"bad key {KEY}", "code": KEY}}, 401, {"X-Request-Id": KEY}),
        says(f'{{"{KEY}": "{KEY}", "assistant": "{KEY}"}}'),
        says(None, [call(KEY, {KEY: KEY}), call("search_web", f"{{{KEY}")]),
        says(None, [call("search_web", f'{{"query": "\\u0070{KEY[1:]}"}}')]),
        says("x " * 2990 + KEY),
    ],
    ids=["error", "prose", "call", "escaped", "at the cut"],
)
def test_a_key_that_the_server_echoes_goes_no_further(llm, caplog, response):
    caplog.set_level("DEBUG", "agent")
    llm.reply = lambda _: response
    trace = asked()
    assert llm.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert KEY[:12] not in repr(trace) + caplog.text


def test_the_asker_s_secrets_never_reach_the_model(llm):
    asked(question="Price of the Fit 5? My password: hunter22")
    assert "Price of the Fit 5?" in llm.requests[0].body
    assert not any("hunter22" in request.body for request in llm.requests)
