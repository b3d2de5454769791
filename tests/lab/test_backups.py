"""The Lab with a backup or a saved copy."""

import pytest

from engine.lab import (
    Advice,
    Goal,
    advice_as_json,
    advise,
    changes_between,
    compare,
    map_cells,
    odds_of,
    run_agents,
    variants,
)
from engine.lab.advice.outlook import backup_outlook, same_quality
from engine.lab.comparison import Change
from engine.scenario import make_scenario
from engine.simulation import tool_call
from engine.text import render


def api(**settings):
    return make_scenario({"story": "custom", "tools": {"api": settings}})


def test_the_map_multiplies_the_odds_of_both_sources():
    scenario = api(failure_probability=0.7, backup={"failure_probability": 0.5, "retry": {"attempts": 2}})
    for cell in map_cells(tool_call(scenario, "api"), 0):
        assert cell.success == pytest.approx(1 - 0.7**cell.attempts * 0.25, abs=0.015)
        assert cell.exact_success is None


def test_advice_counts_the_backup_and_says_so():
    advice = advise(api(outage=[0, 600], backup={"failure_probability": 0.1}), "api", Goal(0.99, 5))
    assert isinstance(advice, Advice) and advice.policy.attempts == 1
    assert advice.figures.success.value == pytest.approx(0.999, abs=0.0005)
    assert "count the tool's backup" in render(advice.notes[0], "en")


def test_an_impossible_target_says_what_a_backup_would_reach():
    told = advice_as_json(advise(api(outage=[0, 600], failure_probability=0.2), "api", Goal(0.99, 5)), "en")["backup"]
    assert "would meet it: with 2 retries at each source, 99." in told and "shares the outage adds nothing" in told


@pytest.mark.parametrize("settings", [{"latency": 8}, {"failure_probability": 0.2, "failure": "refusal"}])
def test_a_backup_is_not_promised_against_slowness_or_a_refusal(settings):
    assert advise(api(**settings), "api", Goal(0.99, 5)).backup.key == "lab.backup.not_enough"


def test_a_backup_that_shares_the_outage_reaches_nothing():
    result = advise(api(outage=[0, 5], backup={"outage": [0, 5]}), "api", Goal(0.99, 2))
    assert result.backup.key == "lab.backup.falls_short"
    assert all(advice.target.p95 > 4 for advice in result.nearest) and result.nearest


def test_b_gets_a_backup_of_the_same_quality_for_the_tools_that_fail():
    a = make_scenario({"tools": {"run_pandas": {"failure_probability": 0.5, "outage": [0, 600]}}})
    b = a.changed(variants(a)["add_backup"].changes)
    assert changes_between(a, b) == [
        Change(("tools", "run_pandas", "backup"), False, True),
        Change(("tools", "run_pandas", "backup", "failure_probability"), None, 0.5),
    ]
    complete = compare(*run_agents([a, b], 150)).differences["complete"]
    assert (complete.a, complete.b) == (0, pytest.approx(0.875, abs=0.08))


def test_a_saved_copy_is_offered_to_lookups_alone_and_is_told_in_the_verdict():
    down = {"failure_probability": 1}
    a = make_scenario({"story": "leave", "tools": {"get_my_leave": down, "request_leave": down}})
    changes = variants(a)["add_saved_copy"].changes
    assert list(changes) == [("tools", "get_my_leave", "saved_copy")]
    verdict = compare(*run_agents([a, a.changed(changes)], 20)).verdict()
    assert "saved copy more often (by 100 points)" in render(verdict, "en")


def test_the_tool_is_blamed_although_its_saved_copy_answered():
    scenario = api(failure_probability=1, backup={"latency": 12}, saved_copy={})
    odds = odds_of(run_agents([scenario], 5)[0])
    assert odds.costliest_tool == "api"
    assert "its backup gave no result either, as it was working, but" in render(odds.causes[0], "en")


def test_each_item_is_counted_as_fresh_stale_or_missing():
    mix = {"connection": 1, "refusal": 1}
    scenario = api(failure_probability=0.6, failure_mix=mix, retry={"attempts": 1}, saved_copy={})
    odds = odds_of(run_agents([scenario], 300)[0])
    told = odds.as_json()
    shares = [told[key]["api"] for key in ("items", "stale", "missing")]
    assert shares == pytest.approx([0.4, 0.3, 0.3], abs=0.08) and sum(shares) == pytest.approx(1)
    assert [render(heading, "en") for heading in odds.item_table()[0]][-2:] == ["Saved copy", "Missing"]


def test_a_backup_s_waits_level_off_so_that_many_retries_fit():
    scenario = api(failure_probability=0.7, latency=0.01)
    told = backup_outlook(scenario.tool("api"), tool_call(scenario, "api"), Goal(0.995, 12), range(20_000))
    assert (told.key, told.values["reached"].values["count"]) == ("lab.backup.enough", 7)


def test_a_sample_with_no_failure_does_not_show_that_a_backup_brings_certainty():
    scenario = api(failure_probability=0.01)
    told = backup_outlook(scenario.tool("api"), tool_call(scenario, "api"), Goal(1, 10), range(20_000))
    assert (told.key, told.values["reached"].values["success"]) == ("lab.backup.not_enough", "100%")


def test_a_backup_of_the_same_quality_does_not_share_the_tool_s_outages():
    assert same_quality(api(outages={"lasting": 9, "shared": "gateway"}).tool("api")) == {"outages": {"lasting": 9}}
