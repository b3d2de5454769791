"""The shapes that real model services are known to send and to expect, on a loopback server."""

import json
import socket

import pytest

from engine.inputs import InputError
from engine.live import LiveRun, check_connection
from engine.text import render
from engine.views import answer_text
from tests.support.live_services import KEY, call, model, once, quick, says
from tests.support.loopback import HANG, RESET, Response

PRICE_CALL = call("get_product_info", {"name": "Fit 5"})


def asked():
    return LiveRun(quick(), model=True).result(30)


def ended(finish_reason, content="The Fit 5 costs 15", **fields):
    return Response({"choices": [{"message": {"content": content}, "finish_reason": finish_reason, **fields}]})


def google(status, message, *details):
    error = {"code": status, "message": message, "details": details}
    return Response(json.dumps([{"error": error}], indent=2), status)


def google_limit(quota):
    message = "You exceeded your current quota, please check your plan and billing details. " + "See the docs. " * 40
    return google(429, message, {"violations": [{"quotaId": quota}]}, {"retryDelay": "0.05s"})


BAD_GOOGLE_KEY = google(400, "API key not valid. Please pass a valid API key.", {"reason": "API_KEY_INVALID"})


@pytest.mark.parametrize(
    ("response", "error", "wait"),
    [
        (google_limit("GenerateRequestsPerMinutePerProjectPerModel-FreeTier"), "RateLimitError", 0.05),
        (google_limit("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), "QuotaError", None),
        (BAD_GOOGLE_KEY, "AuthenticationError", None),
        (Response({"error": "Incorrect API key provided: xa***"}, 400), "AuthenticationError", None),
        (Response({"error": {"code": "credit_balance_exhausted"}}, 429), "QuotaError", None),
        (Response({"error": {"code": "project_spend_limit_exceeded"}}, 429), "QuotaError", None),
        (Response({"error": {"code": 502}}), "ConnectionError", 0),
        (Response([{"error": {"code": "429", "message": "Try again in 50ms"}}]), "RateLimitError", 0.05),
        (Response({"error": {"code": 401}}), "AuthenticationError", None),
        (Response({"error": {"code": "insufficient_quota"}}), "QuotaError", None),
        (Response({"error": "Invalid API key"}), "AuthenticationError", None),
        (Response({"error": {"type": "invalid_request_error"}}), "RequestError", None),
        (ended("error"), "ConnectionError", 0),
        (ended("error", error={"code": 402}), "QuotaError", None),
        (ended("length"), "CutOffError", None),
        (ended("content_filter"), "CutOffError", None),
        (ended("eos", '["assistant"]', error=None), None, None),
    ],
)
def test_an_error_is_read_wherever_the_server_puts_it(llm, response, error, wait):
    llm.reply = model(planner=response)
    first = asked().rows_for("planner")[0]
    assert (first.error, first.wait) == (error, wait)


@pytest.mark.parametrize("role", ["worker", "synthesizer"])
@pytest.mark.parametrize("finish_reason", ["length", "error"])
def test_half_a_reply_is_never_passed_on(llm, role, finish_reason):
    llm.reply = model(**{role: ended(finish_reason)})
    assert "costs 15" not in repr(asked())


def test_what_came_with_a_tool_call_goes_back_as_it_came(llm):
    kept = {"content": "Hm.</think>", "reasoning_content": "", "reasoning_details": [{"data": "sk-" + "a1B" * 20}]}
    message = kept | {"role": "assistant", "tool_calls": [PRICE_CALL | {"signature": "abc", "index": 0}]}
    llm.reply = model(worker=once(Response({"choices": [{"message": message | {"audio": None, "annotations": []}}]})))
    trace = asked()
    assert llm.requests[-2].json["messages"][2] == message | {"tool_calls": [PRICE_CALL | {"signature": "abc"}]}
    assert "Hm." not in repr(trace)


@pytest.mark.parametrize("thinking", ["Perhaps 99 won.</think>\n", "<think>99?</think><think>No.</think>"])
def test_thinking_is_not_part_of_the_answer(llm, thinking):
    llm.reply = model(synthesizer=says(f"{thinking}It costs 159,000 won."))
    assert asked().answer.prose == "It costs 159,000 won."


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_an_address_may_have_a_query(llm, monkeypatch, ending):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{llm.url}/openai/deployments/mine{ending}?api-version=2024-10-21")
    asked()
    assert llm.requests[0].url == "/openai/deployments/mine/chat/completions?api-version=2024-10-21"
    assert llm.requests[0].headers["api-key"] == KEY


def test_the_operator_s_options_go_with_every_request(llm, monkeypatch):
    options = {"max_tokens": 500, "reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
    monkeypatch.setenv("RESILIENCE_MODEL_OPTIONS", json.dumps(options))
    assert asked().outcome == "complete"
    assert all(request.json.items() >= options.items() for request in llm.requests)


def test_options_about_tools_go_only_with_tools(llm, monkeypatch):
    monkeypatch.setenv("RESILIENCE_MODEL_OPTIONS", '{"parallel_tool_calls": false}')
    asked()
    sent = {("tools" in request.json, "parallel_tool_calls" in request.json) for request in llm.requests}
    assert sent == {(True, True), (False, False)}


def test_a_host_that_does_not_exist_is_named_and_not_retried(llm, monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setenv("OPENAI_BASE_URL", llm.url.replace("127.0.0.1", "localhost"))
    trace = asked()
    assert [row.error for row in trace.rows_for("planner")] == ["AddressError"]
    assert "host name that could not be found" in answer_text(trace.answer, "en")


@pytest.mark.parametrize(
    ("with_tools", "without", "said"),
    [
        (says(None, [call("get_price", {})]), None, "The connection works: the model answered"),
        (says("About $199."), None, "did not call the tool"),
        (Response({"error": "private words"}, 400), says("Hello."), "refuses a request that offers tools"),
        (Response({"error": "private words"}, 400), ended("length"), "refuses a request that offers tools"),
        (Response(status=400), Response(status=400), "check RESILIENCE_MODEL and RESILIENCE_MODEL_OPTIONS"),
        (Response(status=404), Response(status=404), "no such model or path"),
        (BAD_GOOGLE_KEY, None, "OPENAI_API_KEY"),
        (Response({"error": "private words"}, 402), None, "allowance is used up"),
        (Response("<html>private words</html>"), None, "could not be used"),
        (RESET, RESET, "could not be reached"),
        (Response({"error": "private words"}, 500), says("Hello."), "refuses a request that offers tools"),
        (Response(status=503), Response(status=503), "still loading the model"),
    ],
)
def test_the_connection_test_says_what_is_wrong_and_nothing_of_the_server_s(llm, with_tools, without, said):
    llm.reply = lambda request: with_tools if "tools" in request.json else without
    works, text = check_connection()
    assert said in render(text, "en")
    assert works == said.startswith("The connection works:")
    assert not any(secret in repr(text) for secret in ("127.0.0.1", "private", "not valid", KEY))


def test_the_connection_test_does_not_blame_tools_for_a_passing_error(llm):
    llm.reply = lambda request: model()(request) if llm.requests[1:] else Response(status=502)
    assert check_connection().works


def test_the_connection_test_has_a_time_limit(llm, monkeypatch):
    monkeypatch.setattr("engine.live.chat.request_seconds", lambda: 0.2)
    llm.reply = lambda _: HANG
    assert "did not answer in time" in render(check_connection().text, "en")


def test_the_connection_test_counts_against_the_hourly_cap(llm, monkeypatch):
    monkeypatch.setenv("RESILIENCE_LIVE_RUNS_PER_HOUR", "1")
    assert check_connection().works
    for use in (check_connection, asked):
        with pytest.raises(InputError, match="used up"):
            use()
    assert len(llm.requests) == 1


@pytest.mark.parametrize(
    "message",
    [
        {"content": None, "refusal": "I can't help with that."},
        {"content": [{"type": "refusal", "refusal": "I can't help with that."}]},
    ],
)
def test_a_models_refusal_is_a_failure_that_is_not_retried(llm, message):
    llm.reply = model(worker=Response({"choices": [{"message": message, "finish_reason": "stop"}]}))
    trace = asked()
    assert [(row.error, row.gave_up) for row in trace.rows if row.layer == "worker"] == [
        ("ModelRefusalError", "permanent")
    ]
    assert "The model refused" in answer_text(trace.answer, "en")
