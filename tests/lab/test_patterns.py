"""Runs that stand for one another, held to the engine on every seed."""

import random

import pytest

from engine.agent import Agent
from engine.inputs import InputError
from engine.lab import Runs, odds_of, patterns, runs_of
from engine.lab.runs import result_of
from engine.presets import presets
from engine.scenario import make_scenario
from tests.support.scenarios import random_scenario, scenario, with_fallbacks

CURVE = {"p0": 0.1, "p60": 0.4, "p100": 3}
SHAPES = {
    "failure_mix": [{"connection": 2, "refusal": 1, "lost_reply": 1}, {"rate_limit": 1, "empty": 1, "timeout": 1}],
    "failure_latency": [0.9, {"lost_reply": CURVE, "refusal": 2}],
    "latency_percentiles": [CURVE],
    "outages": [{"between": 2, "lasting": CURVE}, {"between": CURVE, "lasting": 1, "failure_probability": 0.7}],
    "more_outages": [[{"between": 3, "lasting": 2, "shared": "region"}]],
}


def varied_scenario(seed):
    """Most have roles that never fail, as the fast path needs. Some draw no times, so that runs repeat."""
    chance, made = random.Random(seed), random_scenario(seed, defences_on=seed % 3 == 0)
    data = (with_fallbacks(made) if seed % 2 else made).to_dict()
    if chance.random() < 0.75:
        data = {key: value for key, value in data.items() if key not in ("workers", "planner", "synthesizer")}
    for tool in data.get("tools", {}).values():
        for source in filter(None, (tool, tool.get("backup"))):
            source |= {key: chance.choice(values) for key, values in SHAPES.items() if chance.random() < 0.2}
            if seed % 5 == 0:
                for key in ("latency_spread", "latency_percentiles", "failure_latency", "outages", "more_outages"):
                    source.pop(key, None)
                source["retry"] = source.get("retry", {}) | {"jitter": "none"}
    return make_scenario(data)


def assert_same_as_the_engine(settings, seeds):
    agent = Agent(settings)
    ours, engines = runs_of(settings, seeds), Runs(seeds, agent)
    for trace in map(agent.run, seeds):
        engines.add(trace, result_of(trace, agent))
    assert list(ours.each(lambda result: result)) == list(engines.each(lambda result: result))
    assert ours.attempts == engines.attempts
    for figures in ("durations", "waits"):
        assert list(getattr(ours, figures)) == pytest.approx(list(getattr(engines, figures)), abs=1e-7)
    for name, tool in odds_of(engines).tools.items():
        assert odds_of(ours).tools[name][1:] == pytest.approx(tool[1:], abs=1e-7)


def runs_played(settings, count):
    played = []
    assert len(runs_of(settings, range(count), played.append)) == count
    return len(played)


@pytest.mark.parametrize("seed", range(60))
def test_any_scenario_gives_the_engines_figures_run_for_run(seed):
    assert_same_as_the_engine(varied_scenario(seed), range(seed, seed + 25))


@pytest.mark.parametrize(
    "more", [{}, {"latency_spread": 1}, {"retry": {"deadline": 1.7}}, {"backup": {"script": ["lost_reply"]}}]
)
def test_writes_without_keys_happen_twice_in_the_same_runs(more):
    tool = {"writes": True, "failure_probability": 0.6, "failure_mix": {"lost_reply": 1, "timeout": 1, "quota": 1}}
    data = {"story": "custom", "retry": {"timeout": 0.5}, "defences": {"idempotency_keys": False}}
    assert_same_as_the_engine(make_scenario(data | {"tools": {"pay": tool | more}}), range(120))


def test_runs_go_on_from_one_block_to_the_next(monkeypatch):
    monkeypatch.setattr(patterns, "BLOCK", 16)
    assert_same_as_the_engine(presets()["first-look"].scenario, range(40))


def test_the_agent_plays_each_pattern_of_endings_once_even_with_jitter():
    jittered = presets()["first-look"].scenario.changed({("retry", "jitter"): "full"})
    assert runs_played(jittered, 20_000) <= 2**4


def test_it_plays_each_way_to_crash_once():
    off = ("catch_tool_errors", "isolate_workers")
    # The first call works, or the restarted worker's does at one of three attempts, or the run crashes.
    assert runs_played(scenario(off, search_web={"failure_probability": 0.5}), 20_000) == 5


def test_figures_that_would_be_a_guess_are_withheld():
    with pytest.raises(InputError, match="search_web"):
        runs_of(scenario(search_web={"rate_limit": {}, "script": ["connection"]}), range(5))


def test_a_key_that_is_not_known_to_be_exact_leaves_every_run_to_the_agent(monkeypatch):
    monkeypatch.setattr(patterns, "_KNOWN", patterns._KNOWN - {"lasting"})
    assert runs_played(scenario(search_web={"outages": {"between": 9}}), 30) < 30
    assert runs_played(scenario(search_web={"outages": {"lasting": 9}}), 30) == 30
