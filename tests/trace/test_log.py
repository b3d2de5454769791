import logging

from engine.agent import run
from engine.text import render
from engine.trace import Row, log_lines
from tests.support.scenarios import always, random_scenario, scenario, script


def levels(faults, **settings):
    lines = log_lines(run(scenario(search_web=faults, **settings), listener=None))
    return [logging.getLevelName(line.level) for line in lines if line.message.values.get("target") == "search_web"]


def test_the_whole_log_of_a_call_that_recovers(caplog):
    caplog.set_level(logging.INFO, logger="agent")
    run(scenario(story="custom", tools={"api": script("connection")}))
    assert [(record.name, record.levelname, record.message) for record in caplog.records] == [
        ("agent", "INFO", "Run started: story custom, seed 0"),
        ("agent", "INFO", "step 1, planner: succeeded on attempt 1 in 0.5 s"),
        ("agent", "WARNING", "step 3, api: attempt 1 failed with ConnectionError; retrying in 0.5 s"),
        ("agent", "INFO", "step 3, api: succeeded on attempt 2 in 0.3 s"),
        ("agent", "INFO", "step 2, api_worker: succeeded on attempt 1 in 1.6 s"),
        ("agent", "INFO", "step 4, synthesizer: succeeded on attempt 1 in 0.5 s"),
        ("agent", "INFO", "Run ended after 2.6 s: Complete"),
    ]


def test_a_transient_failure_is_a_warning_and_giving_up_an_error():
    assert levels(always("connection"), attempts=2) == ["DEBUG", "WARNING", "DEBUG", "ERROR"]


def test_a_permanent_failure_is_an_error_even_when_it_is_retried():
    assert levels(script("bug"), off=["stop_on_permanent"]) == ["DEBUG", "ERROR", "DEBUG", "INFO"]


def test_a_tool_attempt_slower_than_three_seconds_is_a_warning():
    assert levels({"latency": 3}) == ["DEBUG", "INFO"]
    assert levels({"latency": 3.01}) == ["DEBUG", "WARNING", "INFO"]


def test_the_log_derived_from_a_trace_has_the_loggers_lines(caplog):
    caplog.set_level(logging.DEBUG, logger="agent")
    for seed in range(40):
        caplog.clear()
        lines = [(line.level, render(line.message, "en")) for line in log_lines(run(random_scenario(seed)))]
        logged = [(record.levelno, record.message) for record in caplog.records]
        assert sorted(lines) == sorted(logged) and (lines[0], lines[-1]) == (logged[0], logged[-1])


def test_rows_nested_thousands_deep_still_have_a_log():
    trace = run(scenario(), listener=None)
    trace.rows = [Row(n, n - 1 or None, n, "tool", "api", outcome="ok") for n in range(1, 3_001)]
    assert len(log_lines(trace)) == 2 + 2 * 3_000
