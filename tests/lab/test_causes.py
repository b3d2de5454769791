"""The cause is said where its effect shows."""

import pytest

from engine.lab import limits_on, odds_of, run_agents, why_rows_repeat
from engine.scenario import make_scenario
from engine.simulation import summarize_many, tool_call
from engine.text import render

DOWN = {"failure_probability": 1}


def with_api(tool, **more):
    return make_scenario({"story": "custom", "tools": {"api": tool}, **more})


def odds(scenario, runs=20):
    return odds_of(run_agents([scenario], runs)[0])


def told(messages):
    return " ".join(render(message, "en") for message in messages)


@pytest.mark.parametrize(
    ("tool", "cause"),
    [
        ({"latency": 12, "latency_spread": 0.5}, "timeout of 10 s"),
        (DOWN | {"retry": {"deadline": 1}}, "deadline of 1 s"),
        (DOWN | {"failure": "rate_limit", "retry_after": 60}, "max_delay, 30 s"),
        (DOWN | {"failure_mix": {"quota": 1}}, "Quota"),
        ({"outages": {"between": 10, "lasting": 50}}, "an outage"),
    ],
)
def test_the_odds_and_the_single_call_both_name_the_cause(tool, cause):
    scenario = with_api(tool)
    assert cause in told(odds(scenario).details()[:1])
    assert cause in told(limits_on(tool_call(scenario, "api")))


def test_a_refusal_that_comes_after_the_timeout_is_named_as_the_timeout_that_was_retried():
    late = with_api(DOWN | {"failure": "refusal", "failure_latency": 5, "retry": {"timeout": 1}})
    assert "every attempt failed, the last with “Timeout”" in told(odds(late).details())


def test_an_outage_is_not_blamed_for_a_scripted_failure():
    assert "outage" not in told(odds(with_api({"script": ["connection"] * 3, "outage": [0, 60]})).details())


def test_a_worker_s_own_limit_is_named():
    scenario = with_api({"latency": 5}, workers={"api_worker": {"retry": {"timeout": 2}}})
    assert "api, in 100% of runs: its worker's time limit of 2 s" in told(odds(scenario).details())


def test_a_planner_that_fails_is_named():
    assert "Planner, in 100% of runs" in told(
        odds(with_api({}, planner=DOWN, defences={"fallback_plan": False})).details()
    )


def test_rows_that_max_delay_makes_equal_are_explained():
    call = tool_call(with_api({"retry": {"max_delay": 4}}), "api")
    assert "all rows with a base delay of 4 s or more are the same" in told(why_rows_repeat(call))


@pytest.mark.parametrize("keys", [True, False])
def test_writes_that_are_sent_again_are_counted_with_or_without_keys(keys):
    tool = {"writes": True, "failure": "lost_reply", "failure_probability": 0.3}
    scenario = with_api(tool, defences={"idempotency_keys": keys})
    figures = odds(scenario, 300).as_json()
    assert figures["resent_write"] == pytest.approx(0.3, abs=0.08)
    assert figures["wrote_twice"] == (0 if keys else figures["resent_write"])
    assert summarize_many(tool_call(scenario, "api"), range(300)).resent == figures["resent_write"]
