"""One run under faults of the caller's choosing."""

from engine.agent import run as run_built_in
from engine.own_code import Injection, trace_of
from engine.resilience import Luck
from engine.scenario import make_scenario
from tests.support.own_agents import HELPERS


def test_every_kind_of_failure_of_a_scenario_can_be_injected(agents):
    source = """
    import json, urllib.request
    def listing():
        try:
            return urllib.request.urlopen(URL + "/list", timeout=2).read().decode()
        except urllib.error.HTTPError as error:
            return f"{error.code} {error.headers['Retry-After']} {'quota' in error.read().decode()}"
        except Exception as error:
            return type(error).__name__
    """
    expected = {
        Injection("empty", 0.5): ('{"items": []}', 0.5),
        Injection("bug", 0.25): ("KeyError", 0.25),
        Injection("quota", 1): ("429 None True", 1),
        Injection("rate_limit", 1, retry_after=2.5): ("429 2.5 False", 1),
        Injection(latency=1.5): ('{"items": [1, 2]}', 1.5),
        Injection(latency=3): ("TimeoutError", 2),
        Injection("timeout", hang=0.75): ("TimeoutError", 0.75),
    }
    with agents.open(source, "listing", tools="listing") as agent:
        runs = {injection: agent.play(lambda _, injection=injection: injection) for injection in expected}
    assert {injection: (run.answer, run.duration) for injection, run in runs.items()} == expected


def test_a_scenario_gives_the_agent_the_attempts_that_it_gives_the_built_in_one(agents):
    tool = {
        "failure_probability": 0.6,
        "latency_spread": 0.5,
        "retry": {"attempts": 4, "base_delay": 1, "multiplier": 1},
    }
    source = 'def stock(): send("/stock")\n'
    source += "def answer():\n for _ in range(4):\n  try: return stock()\n  except OSError: time.sleep(1)"
    with agents.open(HELPERS + source, tools="stock") as agent:
        for seed in range(5):
            scenario = make_scenario({"seed": seed, "story": "custom", "tools": {"stock": tool}})
            faults, luck = scenario.tool("stock").faults, Luck(seed, "tool:stock")
            own = agent.play(
                lambda each, faults=faults, luck=luck: Injection(*faults.fault(each.number, each.start, luck))
            )
            rows = [
                trace.rows_for("stock") for trace in (trace_of(own, agent.spec), run_built_in(scenario, listener=None))
            ]
            assert [(row.outcome, round(row.duration, 4)) for row in rows[0]] == [
                (row.outcome, round(row.duration, 4)) for row in rows[1]
            ]
