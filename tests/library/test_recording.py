import functools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from engine import RateLimitError, Recording, ToolError, safe_call
from engine.store import shared_store
from engine.stories import story_of_trace
from engine.text import render
from engine.views import trace_as_json


def failing(*errors):
    left = list(errors)

    def fetch(order="A-17"):
        if left:
            raise left.pop(0)
        return {"order": order}

    return fetch


def stored(recording):
    return shared_store().find(recording.trace_id).trace


def test_each_attempt_is_a_row_of_a_stored_run(waits):
    with Recording("Nightly sync") as recording:
        result = recording.call(failing(ConnectionError(), TimeoutError()), "B-2", base_delay=1)
    entry, trace = shared_store().find(recording.trace_id)
    assert (result["value"], waits, recording.stored) == ({"order": "B-2"}, [1, 2], True)
    assert (entry.source, render(entry.question, "ko"), trace.outcome) == ("recorder", "Nightly sync", "complete")
    assert [(row.step, row.attempt, row.error, row.wait) for row in trace.rows] == [
        (1, 1, "ConnectionError", 1),
        (1, 2, "TimeoutError", 2),
        (1, 3, None, None),
    ]
    assert (trace.rows[2].args, render(trace.rows[2].result, "en")) == ({"order": "B-2"}, '{"order": "B-2"}')


@pytest.mark.parametrize(
    "errors",
    [[KeyError("x")], [ToolError("no")], [ConnectionError()] * 5, [RateLimitError(retry_after=4)], [OSError()] * 5],
)
@pytest.mark.parametrize("options", [{}, {"tries": 4, "transient": OSError}])
def test_it_retries_and_answers_as_safe_call_does(waits, errors, options):
    expected = safe_call(failing(*errors), **options), waits[:]
    waits.clear()
    with Recording() as recording:
        assert (recording.call(failing(*errors), **options), waits) == expected
    assert stored(recording).outcome == ("complete" if expected[0]["ok"] else "none")


def test_nested_calls_have_parents_and_threads_do_not_mix():
    def order(number):
        return recording.call(failing(ConnectionError()), number)["value"]

    with Recording() as recording, ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: recording.call(order, number), range(30)))
    rows = {row.id: row for row in stored(recording).rows}
    inner = [row for row in rows.values() if row.target == "fetch"]
    assert (len(rows), len(inner)) == (90, 60)
    assert all(rows[row.parent].args["number"] == row.args["order"] for row in inner)


def test_secrets_are_masked_by_name_and_by_shape():
    class Client:
        def __repr__(self):
            return "Client(hunter2)"

    def log_in(client, password, note, **headers):
        return {"access_token": "hunter2", "note": note}

    with Recording("password: hunter2!") as recording:
        recording.call(log_in, Client(), "hunter2", "x" * 185 + " 4111-1111-1111-1111", Authorization="hunter2")
        recording.call(log_in, "hunter2")
        recording.call(failing(ConnectionError("hunter2"), ToolError("token: hunter2")))
    kept = repr(stored(recording))
    assert "hunter2" not in kept and "4111-" not in kept
    assert stored(recording).rows[0].args["client"] == "<Client>"


def test_any_value_can_be_recorded_and_is_left_as_it_was():
    loop = []
    loop.append(loop)
    values = [loop, float("nan"), 10**5000, b"\xff", "\udc80", {(1, 2): 3}, list(range(10**5)), iter("ab")]
    with Recording() as recording:
        assert all(recording.call(lambda value: value, value)["value"] is value for value in values)
    assert list(values[-1]) == ["a", "b"]
    assert all(len(repr(row.args).encode()) < 200 for row in stored(recording).rows)


def test_an_interrupt_passes_through_and_the_run_is_still_stored():
    with pytest.raises(KeyboardInterrupt), Recording() as recording:
        recording.call(failing(KeyboardInterrupt()))
    trace = stored(recording)
    assert (trace.outcome, trace.error, trace.rows[0].outcome) == ("crashed", "KeyboardInterrupt", "failed")


def test_past_the_limit_calls_still_run_and_a_failure_still_shows(monkeypatch):
    monkeypatch.setattr("engine.scenario.MAX_ROWS", 3)
    monkeypatch.setattr("engine.scenario.MAX_ROWS", 3)
    with Recording() as recording:
        assert [recording.call(abs, -number)["value"] for number in range(5)] == [0, 1, 2, 3, 4]
        recording.call(int, "x")
    trace = stored(recording)
    assert (len(trace.rows), trace.outcome) == (3, "partial")
    assert "first 3 attempts" in render(trace.answer.notice, "en")


def test_a_broken_store_is_only_a_warning(caplog):
    shared_store().path.write_text("garbage" * 99)
    with Recording() as recording:
        recording.call(abs, 1)
    assert not recording.stored and "was not stored" in caplog.text


def test_a_call_outside_the_block_is_refused_and_not_lost_silently():
    with Recording() as recording:
        pass
    with pytest.raises(RuntimeError, match="inside"):
        recording.call(abs, 1)
    with pytest.raises(RuntimeError, match="once"), recording:
        pass


def test_importing_it_loads_no_heavy_library():
    check = "import sys; from engine import Recording; print({'pydantic', 'sqlite3', 'pandas'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", check], cwd=Path(__file__).parents[2]).strip() == b"set()"


def test_a_partial_is_recorded_under_its_function_s_name():
    with Recording() as recording:
        recording.call(functools.partial(round, 1.5))
    assert [row.target for row in shared_store().find(recording.trace_id).trace.rows] == ["round"]


def test_an_async_function_behind_a_lambda_does_not_pass_for_a_success():
    async def fetch():
        raise ConnectionError

    with pytest.raises(TypeError, match="async"), Recording() as recording:
        recording.call(lambda: fetch())
    assert [row.outcome for row in shared_store().find(recording.trace_id).trace.rows] == ["failed"]


def test_a_recording_has_no_story_and_no_seed():
    def run_pandas():
        return 1

    with Recording() as recording:
        recording.call(run_pandas)
    assert (story_of_trace(stored(recording)), trace_as_json(stored(recording))["seed"]) == (None, None)
