"""What the player is sent, for traces that the browser tests do not play."""

import dataclasses
import gc
import json
import weakref

import pytest

from engine.agent import run
from engine.presets import presets
from engine.scenario import make_scenario
from engine.text import literal
from engine.trace import Effect, Row, Trace
from engine.views.player import drawing_of, player_data


def data_of(trace, **options):
    return json.loads(player_data(trace, "en", key="test", **options))


def sent(preset, **options):
    return data_of(run(presets()[preset].scenario, listener=None), **options)


@pytest.mark.parametrize(
    ("error", "fault", "motion", "status"),
    [
        ("ConnectError", None, "bounce", "No connection"),
        ("ReadTimeout", None, "hang", "No reply in time"),
        ("HTTP 429", None, "reply", "Too busy"),
        ("HTTPStatusError", "refusal", "reply", "Said no"),
        ("RemoteDisconnected", "lost_reply", "lost", "Reply lost"),
        ("SomethingOdd", None, "reply", "Ran into a fault"),
    ],
)
def test_a_real_clients_error_moves_as_its_kind_does(error, fault, motion, status):
    row = Row(1, None, 1, "tool", "refund", duration=1, outcome="failed", error=error, fault=fault)
    trace = Trace(literal("mine"), duration=1, rows=[row], effects=[Effect("refund", "R1", 1)])
    (shown,) = data_of(trace)["rows"]
    assert (shown["motion"], shown["status"], shown["wrote"]) == (motion, status, "first")


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("preset", presets())
def test_every_row_is_seen_running_before_it_settles(preset, plain):
    data = sent(preset, plain=plain)
    assert all(0 <= row["from"] < row["to"] <= len(data["beats"]) + 1 for row in data["rows"])


def test_the_marks_are_the_askers_and_the_saved_copy_is_never_a_success():
    marked, unmarked = sent("saved-copy"), sent("looks-fresh")
    assert (marked["scene"]["marks"], unmarked["scene"]["marks"]) == ([["ok", 3], ["stale", 1]], [["ok", 4]])
    for data in (marked, unmarked):
        names = [system["name"] for system in data["scene"]["systems"]]
        place = names.index("Stock data") + 1
        assert names[place] == "Saved copy"
        assert [row["outcome"] for row in data["rows"] if row.get("system") == place] == ["stale"]


def test_only_the_same_write_counts_as_done_twice():
    rows = [
        Row(id, None, id, "tool", "refund", args={"order": order}, outcome="ok") for id, order in enumerate("aba", 1)
    ]
    trace = Trace(literal("mine"), rows=rows, effects=[Effect("refund", "R", row.id) for row in rows])
    assert [row["wrote"] for row in data_of(trace)["rows"]] == ["first", "first", "again"]


def replies(data):
    return [row["reply"] for row in data["rows"] if row["reply"]]


@pytest.mark.parametrize(
    ("settings", "reply"),
    [
        ({}, ["orders failed after 3 attempts (ConnectionError). It gave no information.", True]),
        ({"describe_failures": False}, ["", True]),
        (
            {"catch_tool_errors": False},
            ["ConnectionError was raised into the worker. The model was handed nothing.", False],
        ),
    ],
)
def test_a_calls_last_attempt_has_what_the_model_was_handed(settings, reply):
    scenario = {"story": "custom", "tools": {"orders": {"failure_probability": 1}}, "defences": settings}
    assert replies(data_of(run(make_scenario(scenario), listener=None)))[0] == reply


def test_a_backups_answer_is_handed_over_and_the_failure_before_it_is_not():
    tool = {"failure_probability": 1, "fact": "Shipped", "backup": {}}
    data = data_of(run(make_scenario({"story": "custom", "tools": {"orders": tool}}), listener=None))
    assert [(text == "Shipped", handed) for text, handed in replies(data)] == [(False, False), (True, True)]


def test_no_model_is_said_to_get_the_result_of_somebodys_own_call():
    row = Row(1, None, 1, "tool", "fetch", outcome="ok", result=literal("42"))
    assert replies(data_of(Trace(literal("mine"), rows=[row]))) == [["42", False]]


def test_only_the_agents_own_rows_fold_and_only_if_they_went_well_at_once():
    scenario = make_scenario({"story": "price", "planner": {"script": ["connection"]}})
    rows = data_of(run(scenario, listener=None))["rows"]
    assert [row["layer"] for row in rows if not row["folds"]] == ["planner", "planner", "tool", "tool"]
    assert [row["layer"] for row in rows if row["folds"]] == ["worker", "synthesizer"]


def test_a_call_past_the_step_limit_is_not_called_a_failed_try():
    settings = {"repeat_failed_calls": True, "max_steps": 2, "tools": {"search_web": {"failure_probability": 1}}}
    data = json.loads(player_data(run(make_scenario({"story": "price"} | settings), listener=None), "en", key="a"))
    assert [row["cells"][-1] for row in data["rows"] if "StepLimitError" in row["cells"][5]] == ["not called"]
    assert "not retried" not in data["timeline"]


def test_a_run_on_show_can_stand_for_a_new_one():
    shown = run(make_scenario({}), listener=None)
    new = shown.as_new_run()
    assert new.trace_id != shown.trace_id
    kept = drawing_of(shown, "en")
    fresh = dataclasses.replace(run(shown.scenario, listener=None), trace_id=new.trace_id)
    assert player_data(new, "en", key="a", drawing=kept) == player_data(fresh, "en", key="a")


def test_a_run_that_was_drawn_is_freed_without_the_garbage_collector():
    trace = run(presets()["first-look"].scenario.changed({("seed",): 5}), listener=None)
    scenario = weakref.ref(trace.scenario)
    gc.disable()
    try:
        data_of(trace)
        del trace
        assert scenario() is None
    finally:
        gc.enable()
