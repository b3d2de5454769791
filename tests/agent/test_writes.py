import pytest

from engine.agent import ToolCall, run, wrote_twice
from tests.support.scenarios import FakeModel, always, answer, column, ids, revealed, scenario, script, verdict


def leave(faults, **settings):
    return run(scenario(story="leave", request_leave=faults, **settings))


@pytest.mark.parametrize(("off", "jobs"), [([], ["JOB-1"]), (["idempotency_keys"], ["JOB-1", "JOB-2"])])
def test_a_write_whose_reply_is_lost_happens_once_only_with_a_key(off, jobs):
    trace = leave(script("lost_reply", "ok"), off=off)
    assert (ids(trace.effects), trace.outcome) == (jobs, "complete")
    assert jobs[-1] in answer(trace) and ("2 times" in revealed(trace)) == bool(off)


def test_a_key_outlasts_a_workers_restart():
    trace = leave(script("lost_reply", "ok"), attempts=1, off=["catch_tool_errors"])
    assert (len(trace.rows_for("assistant")), ids(trace.effects), trace.outcome) == (2, ["JOB-1"], "complete")


@pytest.mark.parametrize(
    ("faults", "effects"),
    [
        (always("lost_reply"), 1),
        (always("timeout"), 0),
        (script("lost_reply", "connection", "connection"), 1),
        (script("lost_reply", "refusal"), 1),
        ({"latency": 10}, 0),
        (always("lost_reply", latency=10), 0),
        (always("lost_reply", retry={"deadline": 0.3}), 0),
    ],
)
def test_a_write_that_timed_out_and_never_succeeded_has_an_unknown_outcome(faults, effects):
    trace = leave(faults)
    assert (verdict(trace, "request"), len(trace.effects)) == (("unconfirmed", "outcome_unknown"), effects)


def test_a_write_that_never_connected_is_known_to_have_failed():
    trace = leave(always("connection"))
    assert (verdict(trace, "request"), trace.effects) == (("unconfirmed", "gave_up"), [])


def test_a_lost_reply_loses_a_refusal_too():
    trace = leave(script("lost_reply"), question="Book 13 days off from 2026-11-10")
    assert (column(trace, "request_leave", "error"), trace.effects) == (["TimeoutError", "ToolError"], [])


def test_a_workers_own_lost_reply_comes_before_its_tools_and_writes_nothing():
    trace = leave({}, assistant=always("lost_reply"))
    assert (column(trace, "assistant", "duration"), trace.effects) == ([10, 10], [])
    assert verdict(trace, "request") == ("unconfirmed", "worker_failed")


def test_a_workers_timeout_includes_its_tools_and_cuts_a_write_short():
    trace = leave({}, assistant={"retry": {"timeout": 1.1, "attempts": 1}})
    assert column(trace, "assistant", "error") == ["TimeoutError"]
    assert (column(trace, "request_leave", "error"), trace.effects) == (["CancelledError"], [])


def test_a_crash_does_not_undo_a_write():
    trace = leave(always("lost_reply"), off=["catch_tool_errors", "isolate_workers"])
    assert trace.outcome == "crashed" and "really did go through: JOB-1" in revealed(trace)


def test_two_different_requests_are_two_writes_and_a_repeated_one_is_one():
    monday, tuesday = (ToolCall("request_leave", {"start": start, "days": 1}) for start in ("2026-11-09", "2026-11-10"))
    assert ids(FakeModel(["assistant"], [monday, tuesday, monday]).run(story="leave").effects) == ["JOB-1", "JOB-2"]


def test_two_tools_with_equal_arguments_do_not_share_a_key():
    trace = run(scenario(story="custom", tools={"refund": {"writes": True}, "notify": {"writes": True}}))
    assert [effect.tool for effect in trace.effects] == ["refund", "notify"]


@pytest.mark.parametrize("refund", [["ok"], ["timeout", "ok"], ["ok", "timeout"], ["ok", "bug"]])
def test_a_write_that_succeeded_stays_confirmed_whatever_else_befalls_its_worker(refund):
    tools = {
        "refund": script(*refund, worker="clerk", writes=True, retry={"timeout": 0.5}),
        "notify": always("timeout", worker="clerk"),
    }
    trace = run(scenario(story="custom", tools=tools, workers={"clerk": {"retry": {"timeout": 3}}}))
    assert (verdict(trace, "refund"), verdict(trace, "notify")) == (
        ("confirmed", None),
        ("unconfirmed", "worker_failed"),
    )
    assert ids(trace.effects) == ["JOB-1"] and "JOB-1" in answer(trace)


@pytest.mark.parametrize(
    ("failure", "surely"), [("connection", True), ("bug", True), ("refusal", True), ("timeout", False)]
)
def test_only_a_write_that_surely_failed_says_that_nothing_was_booked(failure, surely):
    assert ("Nothing was booked" in answer(leave(always(failure)))) == surely


def test_only_a_second_job_of_one_tool_is_a_write_made_twice():
    retried = {"story": "leave", "request_leave": {"script": ["lost_reply"]}}
    assert wrote_twice(run(scenario(**retried, defences={"idempotency_keys": False})))
    assert not wrote_twice(run(scenario(**retried)))
