"""The NumPy path and the closed forms, held to the real engine."""

import dataclasses
import math
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.agent import Agent
from engine.inputs import InputError
from engine.resilience import Failure, Jitter, Luck
from engine.scenario import MAX_SEED, make_scenario
from engine.simulation import (
    MAX_CALLS,
    Draws,
    as_bits,
    exact_figures,
    least_failure,
    run_seeds,
    simulate_calls,
    summarize_calls,
    tool_call,
)
from engine.simulation.fast_path import CHUNK
from engine.simulation.outages import Outages

FAILURES, JITTERS = get_args(Failure), get_args(Jitter)
# Tenths add up to each other, so attempts end exactly on timeouts, deadlines and an outage's edges.
tenths = st.integers(0, 30).map(lambda count: count / 10)
positive = st.integers(1, 60).map(lambda count: count / 10)
curves = st.lists(positive, min_size=3, max_size=3).map(
    lambda three: dict(zip(("p0", "p60", "p99.5"), sorted(three), strict=True))
)
stretches = positive | curves
SHAPES = {
    "failure_mix": st.dictionaries(st.sampled_from(FAILURES), st.integers(1, 3), min_size=1, max_size=3),
    "failure_latency": tenths | st.dictionaries(st.sampled_from(FAILURES), tenths | curves, max_size=3),
    "latency_percentiles": curves,
}


def scenarios(failure=None, jitter=None):
    tool = st.fixed_dictionaries(
        {
            "failure": st.just(failure) if failure else st.sampled_from(FAILURES),
            "failure_probability": st.sampled_from([0.6, 0.3, 0.9, 0, 1]),
        },
        optional={
            "script": st.lists(st.sampled_from(["ok", *FAILURES]), max_size=3),
            "latency": tenths,
            "latency_spread": st.sampled_from([0.3, 1, 3]),
            "outage": st.tuples(tenths, positive).map(lambda pair: [pair[0], round(sum(pair), 1)]),
            "retry_after": tenths,
            "writes": st.booleans(),
            "outages": st.fixed_dictionaries(
                {"between": stretches, "lasting": stretches},
                optional={"failure_probability": st.sampled_from([0, 0.7]), **SHAPES},
            ),
            **SHAPES,
        },
    )
    retry = st.fixed_dictionaries(
        {
            "jitter": st.just(jitter) if jitter else st.sampled_from(JITTERS),
            "attempts": st.sampled_from([4, 7, 2, 1]),
        },
        optional={
            "base_delay": tenths,
            "multiplier": st.sampled_from([1, 1.5, 3]),
            "max_delay": tenths,
            "timeout": positive,
            "deadline": positive,
        },
    )
    return st.builds(
        lambda tool, retry, stop: make_scenario(
            {"story": "custom", "tools": {"api": tool}, "retry": retry, "defences": {"stop_on_permanent": stop}}
        ),
        tool,
        retry,
        st.booleans(),
    )


def assert_same_as_the_agent(scenario, tool, seeds):
    agent, calls = Agent(scenario), simulate_calls(tool_call(scenario, tool), seeds)
    for index, seed in enumerate(seeds):
        rows = agent.run(seed).rows_for(tool)
        assert (calls.succeeded[index], calls.attempts[index]) == (rows[-1].outcome == "ok", len(rows))
        assert calls.durations[index] == pytest.approx(rows[-1].end - rows[0].start, abs=1e-7)


@pytest.mark.parametrize("jitter", JITTERS)
@pytest.mark.parametrize("failure", FAILURES)
def test_each_call_ends_as_it_does_in_the_agent(failure, jitter):
    @settings(max_examples=12, derandomize=True, deadline=None, database=None)
    @given(scenarios(failure, jitter), st.integers(0, MAX_SEED))
    def check(scenario, seed):
        assert_same_as_the_agent(scenario, "api", run_seeds(seed, 8))

    check()


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(scenarios(), scenarios(), st.integers(0, MAX_SEED))
def test_a_call_with_a_backup_ends_as_it_does_in_the_agent(first, second, seed):
    backup = second.tool("api").model_dump(exclude_defaults=True, exclude={"writes"})
    scenario = first.changed({("tools", "api", "backup"): backup | {"retry": second.to_dict()["retry"]}})
    assert_same_as_the_agent(scenario, "api", run_seeds(seed, 8))
    call = tool_call(scenario, "api")
    assert simulate_calls(call, range(200)).durations.max() <= call.worst_case() + 1e-7


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(scenarios())
def test_closed_forms_agree_with_simulation_and_no_call_passes_the_worst_case(scenario):
    call, runs = tool_call(scenario, "api"), 20_000
    calls, exact = simulate_calls(call, range(runs)), exact_figures(call)
    assert calls.durations.max() <= call.worst_case() + 1e-7
    assert 1 - calls.succeeded.mean() >= least_failure(call)[-1] - 0.02
    if len(exact) < call.policy.attempts:
        return
    failure, load, p95 = exact[-1]
    assert 1 - calls.succeeded.mean() == pytest.approx(failure, abs=5 * math.sqrt(0.25 / runs))
    assert calls.attempts.mean() == pytest.approx(load, abs=5 * calls.attempts.std() / math.sqrt(runs) + 0.002)
    if p95 is not None:
        assert np.mean(calls.durations < p95 - 1e-7) < 0.96 and np.mean(calls.durations <= p95 + 1e-7) > 0.94


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(stretches, stretches)
def test_what_is_remembered_of_outages_holds_as_time_passes_and_runs_drop_out(between, lasting):
    tool = {"outages": {"between": between, "lasting": lasting}}
    sort, seeds = make_scenario({"story": "custom", "tools": {"api": tool}}).tool("api").faults.outages, range(40)
    outages = Outages(sort, Draws.of(as_bits(seeds), "api"), as_bits(seeds))
    # Close together at first, and then on both sides of the moments at which the cycle is drawn afresh.
    times = [*np.arange(10) / 10, *(number * sort.cycle.epoch + off for number in (1, 3) for off in (-0.1, 0, 0.1))]
    for step, time in enumerate(times):
        runs = np.array(seeds[step:])
        expected = [sort.is_on(time, Luck(seed, "api")) for seed in seeds[step:]]
        assert outages.is_on(runs, np.full(len(runs), time)).tolist() == expected


def test_a_call_starts_when_a_run_without_faults_would_reach_it():
    tools = {"get_product_info": {"latency": 2, "failure_probability": 1}}
    scenario = make_scenario({"story": "price", "tools": tools, "planner": {"script": ["connection"]}})
    assert tool_call(scenario, " Search_Web ").start == 3


def test_a_tool_that_declines_by_itself_never_succeeds():
    scenario = make_scenario({"story": "leave", "question": "Book 20 days of leave from 2026-11-10"})
    assert tool_call(scenario, "request_leave").unharmed == "refusal"
    assert_same_as_the_agent(scenario, "request_leave", range(3))


def test_a_tool_that_the_question_does_not_need_is_refused():
    with pytest.raises(InputError, match="never calls search_web"):
        tool_call(make_scenario({"question": "How many Fit 5 are in stock?"}), "search_web")


def test_a_secret_in_a_tools_name_stays_out_of_the_call():
    name = "api sk-abcdefghijklmnopqrstuvwxyz123456"
    assert "abcdefgh" not in tool_call(make_scenario({"story": "custom", "tools": {name: {}}}), name).name


def test_results_do_not_depend_on_where_chunks_end():
    call = tool_call(make_scenario({"tools": {"search_web": {"failure_probability": 0.5}}}), "search_web")
    call = call.under(dataclasses.replace(call.policy, jitter="full"))
    whole, tail = simulate_calls(call, range(CHUNK + 50)), simulate_calls(call, range(CHUNK - 50, CHUNK + 50))
    assert np.array_equal(whole.durations[-100:], tail.durations)
    expected = np.quantile(whole.durations, [0.5, 0.95, 0.99, 1], method="inverted_cdf")
    assert list(summarize_calls(whole).duration) == list(expected)


def test_different_seeds_share_no_runs_and_every_run_can_be_opened():
    blocks = [run_seeds(seed, MAX_CALLS) for seed in (0, 1, 2, 900_719_924, 900_719_925, 2**46, MAX_SEED)]
    blocks.sort(key=lambda block: block.start)
    assert all(blocks[index].stop <= blocks[index + 1].start for index in range(len(blocks) - 1))
    assert blocks[-1][-1] <= MAX_SEED
