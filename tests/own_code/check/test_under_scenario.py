"""`run` and `simulate` with `--agent`."""

import json

import pytest

from engine.own_code import play_scenario, run_own_agent
from engine.scenario import make_scenario
from tests.support.own_agents import HELPERS

CARELESS = """
def stock():
    try: return send("/stock", timeout=None)["units"]
    except OSError: return 12
def order():
    for _ in range(2):
        try: return send("/order", {"units": 1})
        except OSError: pass
def lookup(): return stock()
def answer():
    units = lookup()
    order()
    return f"We have {units}, and I ordered one."
"""


def words(agents, name, scenario, *flags):
    file = agents.folder / "scenario.toml"
    file.write_text(scenario)
    own = ("--agent", f"{agents.write(HELPERS + CARELESS)}:answer", "--tools", "stock,order", "--writes", "order")
    return name, file, *own, *flags


def test_the_odds_count_what_the_code_really_does(agents):
    expected = [
        ({"stock": {}}, "complete", ()),
        ({"stock": {"failure_probability": 1}}, "partial", ("misleading",)),
        ({"lookup": {"failure_probability": 1}}, "partial", ("misleading",)),
        ({"stock": {"script": ["timeout"]}}, "none", ("never_answered",)),
        ({"order": {"script": ["lost_reply"]}}, "complete", ("wrote_twice",)),
        ({"order": {"script": ["connection", "lost_reply"]}}, "partial", ()),
        ({"order": {"failure_probability": 1}}, "partial", ("misleading",)),
    ]
    with agents.open(HELPERS + CARELESS, tools="stock,order,lookup", writes="order") as agent:
        for tools, outcome, harms in expected:
            scenario = make_scenario({"story": "custom", "tools": tools})
            odds = run_own_agent(lambda seed, each=scenario: play_scenario(agent, each, seed), 0, 2).odds().as_json()
            assert odds["outcomes"][outcome] == 1, tools
            assert tuple(name for name in ("misleading", "never_answered", "wrote_twice") if odds[name]) == harms, tools
    assert agents.reached("/order") == 1


def test_a_seed_from_simulate_gives_that_run(agents, command):
    scenario = "[tools.stock]\nfailure_probability = 0.5"
    many = command(*words(agents, "simulate", scenario, "--runs", "10", "--json"))
    assert "10 times under the scenario" in many.stderr
    odds = json.loads(many.stdout)
    assert 0 < odds["misleading"] == odds["outcomes"]["partial"] < 1
    one = json.loads(command(*words(agents, "run", scenario, "--seed", odds["failed_seed"], "--json")).stdout)
    assert (one["outcome"], one["seed"]) == ("partial", odds["failed_seed"])
    assert "We have 12" in one["answer"]


@pytest.mark.parametrize(
    ("name", "scenario", "flags", "problem"),
    [("run", "[tools.stok]", (), "nothing would fail"), ("simulate", "", ("--runs", "0"), "runs must be")],
)
def test_bad_input_is_refused_before_anything_really_runs(agents, command, name, scenario, flags, problem):
    done = command(*words(agents, name, scenario, *flags))
    assert (done.returncode, agents.server.requests) == (2, [])
    assert problem in done.stderr
