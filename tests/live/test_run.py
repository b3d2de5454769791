"""The real clock: watching, stopping, limits, and what is left behind."""

import json
import subprocess
import sys
import threading
import time

import pytest

from engine.inputs import InputError
from engine.live import LiveRun, search
from engine.live.settings import Allowance
from engine.views import answer_text
from tests.support.live_services import KEY, model, quick, role_of
from tests.support.loopback import HANG, Response


def until(condition):
    give_up = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.01)


def outcomes(run, target):
    return [row.outcome for row in run.so_far().rows_for(target)]


def test_workers_overlap(llm):
    everyone = threading.Barrier(4, timeout=10)

    def reply(request):
        if role_of(request) == "worker":
            everyone.wait()
        return model()(request)

    llm.reply = reply
    assert LiveRun(quick("shop"), model=True).result(30).outcome == "complete"


def test_a_stopped_run_keeps_what_was_confirmed_and_marks_the_rest(web):
    web.reply = lambda _: HANG
    run = LiveRun(quick(), search=True)
    until(lambda: outcomes(run, "search_web") == ["running"])
    assert (outcomes(run, "get_product_info"), run.ended) == (["ok"], False)
    run.stop()
    trace = run.result(30)
    assert [row.error for row in trace.rows_for("search_web")] == ["CancelledError"]
    assert [(item.status, item.reason) for item in trace.items] == [("confirmed", None), ("unconfirmed", "stopped")]
    assert answer_text(trace.answer, "en").startswith("This run was stopped")


def test_stop_during_a_wait_makes_no_further_attempt():
    run = LiveRun(quick("shop", tools__search_web__failure_probability=1, retry__base_delay=30))
    until(lambda: len(run.so_far().reports) == 3)
    run.stop()
    trace = run.result(10)
    assert (len(trace.rows_for("search_web")), trace.item("market").reason) == (1, "stopped")
    assert [advice.id for advice in trace.answer.omitted] == ["competitor_response"]


def test_a_write_that_is_stopped_may_have_gone_through():
    run = LiveRun(quick("leave", tools__request_leave__script=["lost_reply"]))
    until(lambda: run.so_far().effects)
    run.stop()
    assert run.result(10).item("request").reason == "outcome_unknown"


def test_a_run_ends_at_its_time_limit_even_before_there_is_a_plan(llm, monkeypatch):
    monkeypatch.setenv("RESILIENCE_LIVE_SECONDS", "1")
    llm.reply = lambda _: HANG
    trace = LiveRun(quick(), model=True).result(30)
    assert "time limit of 1 s" in answer_text(trace.answer, "en")
    assert "waiting for the model's server" in answer_text(trace.answer, "en")
    assert [item.reason for item in trace.items] == ["stopped", "stopped"]


def test_a_server_that_stays_silent_after_a_timeout_ends_the_run_and_is_named(llm, monkeypatch):
    monkeypatch.setattr("engine.live.settings.request_seconds", lambda: 0.2)
    llm.reply = lambda _: HANG
    trace = LiveRun(quick(planner__retry__timeout=2), model=True).result(30)
    assert "because the model's server had sent no reply" in answer_text(trace.answer, "en")
    assert [row.error for row in trace.rows_for("planner")] == ["TimeoutError", "CancelledError"]


def test_a_server_that_answers_the_retry_is_not_given_up_on(llm, monkeypatch):
    monkeypatch.setattr("engine.live.settings.request_seconds", lambda: 2.7)
    slow = model(synthesizer=lambda request: (time.sleep(2.2), model()(request))[1])
    llm.reply = lambda request: HANG if len(llm.requests) == 1 else slow(request)
    trace = LiveRun(quick(planner__retry__timeout=2), model=True).result(30)
    assert (trace.outcome, trace.answer.notice) == ("complete", None)


def test_waiting_for_the_result_never_blocks_for_long(monkeypatch):
    """On Windows, Ctrl+C is noticed only between two waits."""
    waits, wait = [], threading.Condition.wait
    run = LiveRun(quick(tools__search_web__latency=0.5))

    def watched(condition, timeout=None):
        waits.append(timeout)
        return wait(condition, timeout)

    monkeypatch.setattr(threading.Condition, "wait", watched)
    assert run.result().outcome == "complete"
    assert waits
    assert all(timeout is not None and timeout < 1 for timeout in waits)


def test_one_run_cannot_make_endless_requests(llm, monkeypatch):
    monkeypatch.setattr("engine.live.run.MOST_REQUESTS", 5)
    llm.reply = lambda _: Response(status=500)
    trace = LiveRun(quick(planner__retry__attempts=50), model=True).result(30)
    assert "limit of 5 model requests" in answer_text(trace.answer, "en")
    assert len(llm.requests) <= 6


def test_a_hundred_hung_searches_leave_no_thread_behind(web, monkeypatch):
    monkeypatch.setattr(search, "GATE", search.SearchGate(most=100))
    web.reply = lambda _: HANG
    before = set(threading.enumerate())
    scenario = quick(retry__attempts=1, retry__timeout=0.02)
    for _ in range(100):
        assert [row.error for row in LiveRun(scenario, search=True).result(30).rows_for("search_web")] == [
            "TimeoutError"
        ]
    # The rest are the loopback server's own.
    until(lambda: all("process_request" in thread.name for thread in set(threading.enumerate()) - before))


def test_stopped_model_requests_leave_no_thread_or_connection_behind(llm):
    llm.reply = lambda _: HANG
    before = set(threading.enumerate())
    runs = [LiveRun(quick(), model=True) for _ in range(10)]
    until(lambda: len(llm.requests) == 10)
    for run in runs:
        run.stop()
    # The server keeps a thread for each connection that is still open.
    until(lambda: set(threading.enumerate()) <= before)
    assert {run.result().outcome for run in runs} == {"none"}


def test_the_hourly_cap_refuses_a_run_before_any_request(llm, monkeypatch):
    monkeypatch.setenv("RESILIENCE_LIVE_RUNS_PER_HOUR", "1")
    LiveRun(quick(), model=True).result(30)
    llm.requests.clear()
    with pytest.raises(InputError, match="Try again in 60 min"):
        LiveRun(quick(), model=True)
    assert llm.requests == []


def test_a_rate_limit_frees_up_as_its_uses_age():
    times = iter([0, 4, 6, 10, 11])
    limit = Allowance(10, lambda: next(times))
    assert [limit.take(2) for _ in range(5)] == [0, 0, 4, 0, 3]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("RESILIENCE_MODEL", " "),
        ("OPENAI_BASE_URL", "localhost:1/v1"),
        ("OPENAI_BASE_URL", "http://127.0.0.1:port/v1"),
        ("OPENAI_API_KEY", f"{KEY}\n{KEY}"),
        ("RESILIENCE_LIVE_RUNS_PER_HOUR", "0"),
        ("RESILIENCE_LIVE_SECONDS", "soon"),
        *(("RESILIENCE_MODEL_OPTIONS", text) for text in (f"user={KEY}", "[1]", '{"top_p": NaN}', '{"stream": true}')),
    ],
)
def test_a_bad_setting_is_named_and_never_quoted(llm, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=name) as refusal:
        LiveRun(quick(), model=True)
    assert KEY not in str(refusal.value)


def test_the_command_line_survives_dead_services_and_stores_no_key(llm, web, tmp_path, monkeypatch):
    # In another process ddgs asks this proxy for a tunnel, which it refuses.
    monkeypatch.setenv("RESILIENCE_DATA_DIR", str(tmp_path / "data"))
    llm.reply = model(synthesizer=Response({"error": {"message": KEY}}, 401))
    (tmp_path / "run.toml").write_text('story = "price"\nretry.attempts = 1')
    flags = ["--live-search", "--live-model", "--json", "--log-level", "debug"]
    done = subprocess.run([sys.executable, "-m", "engine", "run", tmp_path / "run.toml", *flags], capture_output=True)
    run = json.loads(done.stdout)
    assert (done.returncode, run["outcome"], run["fallbacks"]) == (0, "partial", ["synthesizer"])
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert KEY.encode() not in done.stdout + done.stderr + stored
    assert b"Traceback" not in done.stderr
