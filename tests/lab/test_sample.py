"""What a fitted scenario tells about its log, wherever it goes."""

import random

import pytest
from streamlit.testing.v1 import AppTest

from engine.fitting import fit_scenario
from engine.importing import ImportedCall, summarise
from engine.inputs import InputError
from engine.lab import Goal, advice_as_json, advise, run_agents, terminal_notes
from engine.scenario import dump_scenario, make_scenario, may_write, parse_scenario, with_writers
from engine.text import render


def saved_fit(*durations):
    calls = [ImportedCall("api", None, milliseconds) for milliseconds in durations]
    return parse_scenario(dump_scenario(fit_scenario(summarise(calls)).scenario))


def told(messages):
    return " ".join(render(message, "en") for message in messages)


def test_five_calls_get_no_odds_or_advice_until_the_user_sets_the_faults():
    scenario = saved_fit(*[100] * 5)
    assert "a log of 5 calls, of which 0 failed." in told(terminal_notes(scenario.tool("api")))
    with pytest.raises(InputError, match="api: Its log has too few calls"):
        run_agents([scenario], 10)
    answer = advice_as_json(advise(scenario, "api", Goal(0.99, 5)), "en")
    assert (answer["feasible"], answer["nearest"]) == (None, []) and "at least 30" in answer["why"]
    assert advise(scenario.changed({("tools", "api", "failure_probability"): 0.2}), "api", Goal(0.99, 5)).policy


def test_advice_counts_the_good_calls_that_its_timeout_would_have_cut():
    scenario = saved_fit(*random.Random(0).sample([*range(100, 1_000), *[20_000] * 100], 1_000))
    advice = advise(scenario, "api", Goal(0.99, 8))
    assert 1 <= advice.policy.timeout < 20
    assert "about 100 of the log's good calls (1,000 in all)" in told(advice.notes)
    assert "If a slow request is slow every time, as a large one is, only about 89" in told([advice.warning])


def test_a_fitted_tool_s_slow_calls_are_left_alone_where_the_target_allows():
    advice = advise(saved_fit(*random.Random(0).sample([*range(100, 1_092), *[5_000] * 8], 1_000)), "api", Goal(0.9, 8))
    assert (advice.policy.timeout > 5, advice.warning) == (True, None)


def test_settings_changed_since_the_fit_no_longer_speak_for_the_log():
    scenario = saved_fit(*[100] * 50).changed({("tools", "api", "latency"): 2})
    assert "have been changed since" in told(terminal_notes(scenario.tool("api")))
    assert "good calls" not in told(advise(scenario, "api", Goal(0.99, 5)).notes)


@pytest.mark.parametrize("writers", [[], ["API"]])
def test_the_question_about_writes_stays_until_it_is_answered(writers):
    scenario = saved_fit(100)
    assert "whether a tool writes" in told(terminal_notes(scenario.tool("api")))
    tool = with_writers(scenario, writers).tool("api")
    assert (may_write(tool), tool.writes) == (False, bool(writers))


@pytest.mark.parametrize("doubtful", [{"writes": True}, {"sample": {"calls": 500, "doubts": ["slow_spells"]}}])
def test_slow_calls_are_not_cut_short_where_a_retry_would_not_be_safe_or_quicker(doubtful):
    tool = {"latency_percentiles": {"p89": 0.1, "p90": 20}}
    free, careful = (make_scenario({"story": "custom", "tools": {"api": tool | more}}) for more in ({}, doubtful))
    assert advise(free, "api", Goal(0.99, 5)).policy.timeout < 5
    refused = advise(careful, "api", Goal(0.99, 5))
    assert refused.why.key == "lab.why.slow_uncut" and all(advice.policy.timeout > 20 for advice in refused.nearest)


def advice_page(source):
    from engine.scenario import parse_scenario
    from pages.ui import session
    from pages.ui.lab.advice import advice_tab

    if session.scenario().story != "custom":
        session.set_scenario(parse_scenario(source))
    advice_tab()


def test_the_page_asks_whether_the_tool_writes_before_it_goes_on():
    app = AppTest.from_function(advice_page, args=(dump_scenario(saved_fit(100, 100)),), default_timeout=60).run()
    assert "Does this tool change anything" in app.get("html")[-1].proto.body
    app.button("lab-writes").click().run()
    assert not app.button and "no advice for this tool. Its log has too few calls" in app.get("html")[-1].proto.body
