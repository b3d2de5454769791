"""A tool with a rate limit, or with outages that it shares: in runs, in the fast path and in advice."""

import pytest

from engine.agent import Agent
from engine.inputs import InputError
from engine.lab import Advice, Goal, advise, applied, forecast, setting_sentence
from engine.resilience import Policy
from engine.scenario import make_scenario
from engine.simulation import check_supported, simulate_calls, summarize_many, tool_call
from engine.text import LANGUAGES, render
from tests.support.limited_services import LIMITED, true_success_under_limit

BUCKET = {"kind": "token_bucket", "calls": 5, "per": 5, "sent_per_minute": 63}
COUNTING = {"counts_rejected": True, "sent_per_minute": 57}
SHARED = {"between": 30, "lasting": 10, "shared": "gateway"}


def api(**settings):
    return make_scenario({"story": "custom", "tools": {"api": {"failure_latency": 0.02} | settings}})


@pytest.fixture(autouse=True)
def short_streams(monkeypatch):
    monkeypatch.setattr("engine.resilience.rate_limits.ATTEMPTS_TO_PLAY", 12_000)


@pytest.mark.parametrize(
    ("name", "limit", "policy"),
    [
        ("window that counts 429s", COUNTING, Policy(3)),
        ("bucket", BUCKET, Policy(1)),
        ("bucket", BUCKET, Policy(8, 1, jitter="decorrelated", deadline=12)),
        ("fixed window, even calls", {"kind": "fixed_window", "sent_per_minute": 66, "gaps": [1]}, Policy(4, 2)),
        ("expiring window", {"kind": "expiring_window", "calls": 20, "per": 10, "sent_per_minute": 120}, Policy(2)),
        ("large window", {"calls": 600, "sent_per_minute": 660}, Policy(1)),
    ],
)
def test_the_stream_gives_what_a_plain_simulation_gives(name, limit, policy):
    success = summarize_many(tool_call(api(rate_limit=limit), "api").under(policy), range(20_000)).success
    assert success.value == pytest.approx(true_success_under_limit(LIMITED[name], policy, 15_000), abs=0.02)


@pytest.mark.parametrize(
    "settings",
    [
        {"rate_limit": BUCKET, "retry": {"attempts": 4, "jitter": "full", "deadline": 2}, "latency_spread": 1},
        {"rate_limit": BUCKET, "pace": {"calls": 5, "per": 5.1, "longest_wait": 4}, "failure_probability": 0.2},
        {"rate_limit": BUCKET, "outages": SHARED, "backup": {"outages": SHARED}},
        {"rate_limit": BUCKET, "failure_probability": 0.3, "failure": "lost_reply", "writes": True, "backup": {}},
        {"outages": SHARED, "more_outages": [{"between": 9, "lasting": 3}], "backup": {"outages": SHARED}},
    ],
)
def test_the_fast_path_gives_each_run_what_the_engine_gives_it(settings):
    scenario = api(**settings)
    call, agent = tool_call(scenario, "api"), Agent(scenario)
    calls = simulate_calls(call, range(60))
    for seed in range(60):
        rows = agent.run(seed).rows_for("api")
        assert (rows[-1].outcome == "ok", len(rows)) == (calls.succeeded[seed], calls.attempts[seed])
        assert rows[-1].end - call.start == pytest.approx(calls.durations[seed], abs=1e-6)


def test_tools_that_share_outages_are_down_in_the_same_runs_and_are_retimed_together():
    tool = {"outages": SHARED, "retry": {"attempts": 1}}
    scenario = make_scenario({"story": "custom", "tools": {"a": tool, "b": tool}})
    assert {Agent(scenario).run(seed).outcome for seed in range(30)} == {"complete", "none"}
    assert scenario.changed({("tools", "a", "outages", "lasting"): 20}).tool("b").outages.lasting == 20
    with pytest.raises(InputError, match="same between and lasting"):
        make_scenario({"story": "custom", "tools": {"a": tool, "b": {"outages": SHARED | {"lasting": 20}}}})


def test_where_retries_would_jam_the_limit_the_advice_is_to_pace():
    scenario = api(rate_limit=COUNTING)
    answer = advise(scenario, "api", Goal(0.99, 60))
    assert "About 60 calls a minute get through; you send 57" in render(answer.why, "en")
    assert [offer.policy.attempts for offer in answer.nearest] == [1]
    paced = answer.paced
    assert paced.figures.success.value >= 0.99 and "at most 60 in any 61.2 s" in render(setting_sentence(paced), "en")
    assert all(render(setting_sentence(paced), language) for language in LANGUAGES)

    after = applied(scenario, "api", paced.policy, paced.pace)
    call = tool_call(after, "api")
    assert simulate_calls(call, range(5_000)).succeeded.mean() >= 0.99
    assert not any(minute.rejected for minute in call.minutes(50))
    again = advise(after, "api", paced.target)
    assert isinstance(again, Advice) and again.pace


def test_a_setting_that_would_not_recover_from_a_jam_is_not_advised():
    # Left alone this service never rejects a call. But at three attempts each, a jam would feed itself.
    scenario = api(rate_limit=COUNTING | {"sent_per_minute": 30, "gaps": [1]}, failure_probability=0.15)
    assert simulate_calls(tool_call(scenario, "api"), range(5_000)).succeeded.mean() > 0.99
    answer = advise(scenario, "api", Goal(0.99, 30))
    assert all(offer.policy.attempts < 3 for offer in answer.nearest) and answer.paced.policy.attempts == 3


def test_no_figure_is_given_that_leaves_the_limit_out():
    assert "%" not in render(forecast(api(rate_limit=BUCKET), "api").consequences, "en")
    for unsupported in ({"outage": [0, 5]}, {"outages": {"between": 80_000}}):
        with pytest.raises(InputError, match="For figures"):
            check_supported(api(rate_limit=BUCKET, **unsupported), ["api"])


@pytest.mark.parametrize(
    "settings",
    [{"pace": {}}, {"rate_limit": {"gaps": "0 0"}}, {"rate_limit": {"gaps": "1 x"}}, {"more_outages": {"lasting": 3}}],
)
def test_tables_that_make_no_sense_are_refused(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        api(**settings)
