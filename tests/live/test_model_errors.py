"""A model server that fails: each failure is sorted by status and code, and only the parent is retried."""

import pytest

from engine.live import LiveRun
from engine.resilience import retry_after
from engine.views import answer_text
from tests.support.live_services import model, quick, says
from tests.support.loopback import HANG, RESET, Response


def refusal(status, code=None, message="", **headers):
    return Response({"error": {"message": message, "code": code}}, status, headers)


@pytest.mark.parametrize(
    ("response", "error", "attempts"),
    [
        (refusal(429, "rate_limit_exceeded", "insufficient_quota"), "RateLimitError", 2),
        (refusal(429, "insufficient_quota"), "QuotaError", 1),
        (Response([{"error": {"code": 429}}], 429), "RateLimitError", 2),
        (refusal(402), "QuotaError", 1),
        (refusal(401, message="429 rate limit"), "AuthenticationError", 1),
        (refusal(400, code=["odd"]), "RequestError", 1),
        (refusal(404), "RequestError", 1),
        (refusal(408), "TimeoutError", 2),
        (refusal(504), "TimeoutError", 2),
        (Response([{"error": {"message": "Over quota: RequestsPerDay"}}], 429), "QuotaError", 1),
        (Response("<html>Bad gateway</html>", 502), "ConnectionError", 2),
        (RESET, "ConnectionError", 2),
        (Response('{"choices"', headers={"Content-Length": 999}), "ConnectionError", 2),
        (Response("<html>Hello</html>"), "UnreadableReplyError", 1),
        (Response({"choices": []}), "UnreadableReplyError", 1),
        (Response({"choices": [{"message": None}]}), "UnreadableReplyError", 1),
        (Response("[" * 100_000), "UnreadableReplyError", 1),
        (says("x" * 2_000_000), "UnreadableReplyError", 1),
    ],
)
def test_each_failure_has_its_name_and_requests_equal_attempts(llm, response, error, attempts):
    llm.reply = lambda _: response
    trace = LiveRun(quick(), model=True).result(30)
    assert len(llm.requests) == len(trace.rows_for("test-model")) == 3 * attempts
    assert {(row.error, row.injected) for row in trace.rows} == {(error, False)}
    assert (trace.outcome, trace.fallbacks) == ("none", ["planner", "synthesizer"])
    assert answer_text(trace.answer, "ko").count("확인되지 않음") == 2


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (refusal(402), "the operator needs to check the plan or billing"),
        (refusal(401), "OPENAI_API_KEY"),
        (refusal(429), "The model's server asks for fewer requests"),
        (RESET, "The model's server is down"),
    ],
)
def test_the_answer_says_what_to_check(llm, response, advice):
    llm.reply = lambda _: response
    assert advice in answer_text(LiveRun(quick(), model=True).result(30).answer, "en")


@pytest.mark.parametrize(
    ("failure", "second_attempt"),
    [(refusal(500), refusal(500)), (refusal(500), says("Done.")), (HANG, refusal(500))],
    ids=["stays down", "then calls no tool", "hangs"],
)
def test_a_write_stays_confirmed_when_the_model_fails_before_it_reports(llm, failure, second_attempt):
    working = model()
    replies = iter([working, working, lambda _: failure])
    llm.reply = model(worker=lambda request: next(replies, lambda _: second_attempt)(request))
    trace = LiveRun(quick("leave", workers__assistant__retry__timeout=6), model=True).result(30)
    assert trace.rows_for("assistant")[0].outcome == "failed"
    assert (len(trace.effects), trace.item("request").status, trace.outcome) == (1, "confirmed", "complete")


def test_a_tool_s_error_that_is_not_caught_still_loses_what_the_worker_had(llm):
    scenario = quick(tools__search_web__failure_probability=1, defences__catch_tool_errors=False)
    assert [item.reason for item in LiveRun(scenario, model=True).result(30).items] == ["worker_failed"] * 2


@pytest.mark.parametrize("status", [429, 503])
def test_the_parent_waits_as_long_as_the_server_asks(llm, status):
    llm.reply = model(planner=refusal(status, **{"retry-after-ms": 50}))
    assert [row.wait for row in LiveRun(quick(), model=True).result(30).rows_for("planner")] == [0.05, None]


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "2"}, 2),
        ({"retry-after": " 1.5 "}, 1.5),
        ({"Retry-After": "2", "Retry-After-Ms": "1500"}, 1.5),
        ({"Retry-After": "2", "Retry-After-Ms": "soon"}, 2),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:07 GMT", "Date": "Wed, 21 Oct 2015 07:28:00 GMT"}, 7),
        ({"Retry-After": "Wed Oct 21 07:28:07 2015"}, 0),
        *(({"Retry-After": text}, None) for text in ("", "-1", "nan", "inf", "soon", "Wed, 99 Oct 2015 07:28:07 GMT")),
    ],
)
def test_retry_after_is_read_in_every_form_or_ignored(headers, seconds):
    assert retry_after(headers) == seconds


def test_a_hung_request_is_cut_even_where_the_scenario_sets_no_timeout(llm, monkeypatch):
    monkeypatch.setattr("engine.live.model.request_seconds", lambda: 0.2)
    llm.reply = lambda _: HANG
    trace = LiveRun(quick(planner__retry__timeout=0.2, planner__retry__attempts=1), model=True).result(30)
    assert [row.error for row in trace.rows if row.layer != "model"] == ["TimeoutError"] * 5
