import asyncio

import pytest

from engine.agent import Agent, run
from engine.resilience import run_in_virtual_time
from tests.support.scenarios import NO_THINKING, always, column, scenario, script


def search(field, faults, **retry):
    return column(run(scenario(**NO_THINKING, search_web=faults, **retry)), "search_web", field)


def test_waits_double_and_none_follows_the_last_attempt():
    assert search("wait", always("connection"), attempts=4, base_delay=1.5) == [1.5, 3, 6, None]


def test_one_attempt_is_one_call():
    assert search("gave_up", always("connection"), attempts=1) == ["attempts"]


@pytest.mark.parametrize(
    ("failure", "error", "attempts", "seconds"),
    [
        ("connection", "ConnectionError", 3, 0.3),
        ("timeout", "TimeoutError", 3, 10),
        ("lost_reply", "TimeoutError", 3, 10),
        ("rate_limit", "RateLimitError", 3, 0.3),
        ("quota", "QuotaError", 1, 0.3),
        ("bug", "KeyError", 1, 0.3),
        ("refusal", "ToolError", 1, 0.3),
    ],
)
def test_each_failure_has_its_error_and_its_length_and_only_transient_ones_are_retried(
    failure, error, attempts, seconds
):
    rows = run(scenario(search_web=always(failure))).rows_for("search_web")
    assert [(row.error, row.duration, row.injected) for row in rows] == [(error, seconds, True)] * attempts


@pytest.mark.parametrize(("latency", "error"), [(1.999, None), (2, "TimeoutError"), (50, "TimeoutError")])
def test_an_attempt_that_reaches_its_timeout_is_cut_there(latency, error):
    (row,) = run(scenario(search_web={"latency": latency}, timeout=2, attempts=1)).rows_for("search_web")
    assert (row.error, row.duration, row.injected) == (error, min(latency, 2), False)


def test_no_wait_begins_that_would_pass_the_deadline():
    assert search("start", always("connection", latency=0), attempts=9, base_delay=1, deadline=5) == [0, 1, 3]


def test_no_wait_begins_that_would_end_exactly_at_the_deadline():
    assert search("gave_up", always("connection", latency=0.1), base_delay=0.2, deadline=0.3) == ["deadline"]


def test_the_deadline_cuts_a_running_attempt():
    assert search("duration", always("timeout"), timeout=2, deadline=3) == [2, 0.5]
    assert search("gave_up", always("timeout"), timeout=2, deadline=3) == [None, "deadline"]


def test_each_call_has_its_own_deadline_and_count_while_the_script_runs_on():
    faults = script("connection", "empty", "connection", "ok", latency=1)
    assert search("attempt", faults, attempts=2, deadline=2.6) == [1, 2, 1, 2]
    assert search("outcome", faults, attempts=2, deadline=2.6) == ["failed", "empty", "failed", "ok"]


def test_retry_after_raises_the_wait_of_a_rate_limit_and_of_nothing_else():
    assert search("wait", script("rate_limit", "connection", "ok", retry_after=7)) == [7, 1, None]


def test_retry_after_above_the_cap_ends_the_call():
    assert search("gave_up", always("rate_limit", retry_after=31)) == ["retry_after"]


def test_an_outage_includes_its_start_and_not_its_end():
    assert search("outcome", {"outage": [0, 0.3], "latency": 0.1}, base_delay=0.2) == ["failed", "ok"]


def test_an_outage_that_begins_during_an_attempt_spares_it():
    assert search("outcome", {"outage": [0.1, 9]}) == ["ok"]


def test_a_script_outranks_an_outage_and_the_probability():
    assert search("error", script("timeout", "ok", outage=[0, 99], failure_probability=1)) == ["TimeoutError", None]
    assert search("error", script("connection", outage=[0, 99], failure="quota")) == ["ConnectionError", "QuotaError"]


def test_cancelling_a_run_makes_no_further_attempt():
    heard = []

    async def cancel_during_the_first_search():
        agent = Agent(scenario(search_web=always("connection"), off=["stop_on_permanent"]))
        running = asyncio.create_task(agent.answer(listener=heard.append))
        await asyncio.sleep(1.1)
        running.cancel()
        await asyncio.sleep(100)
        return running.cancelled()

    assert run_in_virtual_time(cancel_during_the_first_search())
    trace = heard[0]
    assert column(trace, "search_web", "error") == column(trace, "market_researcher", "error") == ["CancelledError"]
    assert trace.rows_for("synthesizer") == []


def test_virtual_timers_that_tie_fire_in_the_order_in_which_they_were_set():
    woken = []

    async def sleeper(name, seconds):
        await asyncio.sleep(seconds)
        woken.append((name, asyncio.get_running_loop().time()))

    async def main():
        await asyncio.gather(sleeper("a", 86_400), sleeper("b", 0.1 + 0.2), sleeper("c", 0.3))

    run_in_virtual_time(main())
    assert woken == [("b", 0.3), ("c", 0.3), ("a", 86_400)]


@pytest.mark.parametrize(("source", "seconds"), [("tool", 1), ("backup", 0.3)])
def test_a_live_tool_takes_its_own_time_and_its_backup_the_simulated_one(source, seconds):
    async def live_tool(arguments, row):
        await asyncio.sleep(1)
        raise KeyError

    trace = Agent(scenario(run_pandas={"backup": {}}), live_tools={"run_pandas": live_tool}).run()
    assert [row.duration for row in trace.rows_for("run_pandas") if row.source == source] == [pytest.approx(seconds)]
