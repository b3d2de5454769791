import math
import random

import pytest

from engine.agent import Agent
from engine.resilience import Faults, Policy, wait_ranges
from engine.simulation import chance_of_failing
from tests.support.scenarios import always, column, random_faults, scenario

RUNS = 150


def one_tool(faults, **settings):
    return scenario(story="custom", tools={"api": faults}, **settings)


def test_three_tries_at_sixty_percent_still_fail_one_time_in_five():
    assert chance_of_failing(Faults(0.6), Policy()) == pytest.approx(0.216)


@pytest.mark.parametrize(
    ("faults", "policy"),
    [
        (Faults(0.5, outage=(0, 8)), Policy()),
        (Faults(0.5, latency_spread=1), Policy(deadline=5)),
        (Faults(0.5), Policy(jitter="full", deadline=2)),
    ],
)
def test_no_chance_is_given_where_timing_would_make_it_inexact(faults, policy):
    assert chance_of_failing(faults, policy) is None


@pytest.mark.parametrize("seed", range(60))
def test_the_chance_of_failing_agrees_with_real_runs(seed):
    chance = random.Random(seed)
    faults = random_faults(chance) | {"outage": None, "latency_spread": 0}
    if "deadline" in faults["retry"]:
        faults["retry"]["jitter"] = "none"
    stops = chance.random() < 0.7
    settings = one_tool(faults, off=[] if stops else ["stop_on_permanent"])
    forecast = chance_of_failing(settings.tool("api").faults, settings.tool_policy("api"), stop_on_permanent=stops)
    agent, runs = Agent(settings), RUNS if 0 < forecast < 1 else 10
    seen = sum(agent.run(luck).outcome == "none" for luck in range(runs)) / runs
    assert seen == pytest.approx(forecast, abs=4 * math.sqrt(forecast * (1 - forecast) / runs))


def test_the_ranges_shown_are_no_wider_than_the_waits_can_be():
    assert wait_ranges(Policy(base_delay=1, jitter="equal")) == [(0.5, 1), (1, 2)]
    assert wait_ranges(Policy(base_delay=1, jitter="decorrelated")) == [(1, 3), (1, 9)]


@pytest.mark.parametrize("jitter", ["none", "full", "equal", "decorrelated"])
def test_real_waits_fall_inside_the_ranges_shown(jitter):
    settings = one_tool(always("connection"), attempts=6, max_delay=6, jitter=jitter)
    ranges = wait_ranges(settings.tool_policy("api"))
    for seed in range(30):
        waits = column(Agent(settings).run(seed), "api", "wait")[:-1]
        assert all(shortest <= wait <= longest for wait, (shortest, longest) in zip(waits, ranges, strict=True))
