from statistics import mean

import pytest

from engine.inputs import InputError
from engine.storm import (
    OVERLOADS,
    History,
    Second,
    WorkLimit,
    compare_cures,
    effect_sentence,
    grade,
    make_storm,
    outcome_of,
    run_overload,
    storm_figures,
    verdict_sentences,
)
from engine.storm.cures import Budget
from engine.storm.overload import fewest_attempts
from engine.storm.recovery import effect_of
from engine.storm.results import cost_sentence, recovery_sentence
from engine.storm.settings import BudgetSettings
from engine.text import LANGUAGES, render

TRAP = {
    "model": "overload",
    "rate": 84,
    "capacity": 100,
    "seconds": 60,
    "outage": [10, 20],
    "retry": {"attempts": 2, "timeout": 1, "base_delay": 0},
}


def figures(**changes):
    return storm_figures(TRAP | changes)


def verdict(**changes):
    storm = make_storm(TRAP | changes)
    return render(recovery_sentence(storm, outcome_of(storm, run_overload(storm))), "en")


def test_one_retry_keeps_the_service_down_after_the_outage():
    result = figures()
    tail = result["series"][30:]
    assert mean(row["attempts"] for row in tail) == pytest.approx(2 * 84, rel=0.05)
    assert {row["goodput"] for row in tail} == {0}
    assert (result["status"], result["recovered_at"]) == ("not_recovered", None)


def test_without_retries_it_is_back_when_the_backlog_has_drained():
    # 840 queue up and drain at 100 − 84 a second, until the rest fits in the timeout: 20 + 740 / 16.
    assert figures(seconds=120, retry={"attempts": 1, "timeout": 1})["recovered_at"] == pytest.approx(66, abs=10)


def test_nothing_is_served_in_the_outage_and_the_queue_keeps_its_limit():
    series = figures(queue_limit=30)["series"]
    assert [row["second"] for row in series if not row["goodput"]] == list(range(10, 20))
    assert max(row["queue"] for row in series) == 30


def test_a_budget_holds_the_load_of_a_dead_service_to_one():
    dead = {"outage": None, "capacity": 1000, "failure_probability": 1, "retry": {"base_delay": 0}}
    assert figures(**dead)["load"] == pytest.approx(3, abs=0.01)
    held = figures(**dead, budget={"tokens": 10})
    assert held["attempts"] == held["calls"] + 10
    assert held["status"] == "not_recovered"


def test_ten_tenths_buy_a_retry_and_savings_are_capped():
    budget = Budget(BudgetSettings(ratio=0.1, tokens=1))
    assert [budget.spend(), budget.spend()] == [True, False]
    for successes in (10, 100):
        for _ in range(successes):
            budget.earn()
        assert [budget.spend(), budget.spend()] == [True, False]


def test_an_open_breaker_sends_nothing():
    result = figures(breaker={})
    opened = next(phase for phase in result["breaker"] if phase["state"] == "open")
    inside = [row for row in result["series"] if opened["start"] <= row["second"] <= opened["end"] - 1]
    assert inside
    assert all(row["attempts"] == 0 and row["blocked"] for row in inside)
    assert result["breaker"][-1]["state"] == "closed"


def test_cures_meet_the_same_arrivals_and_only_some_help():
    storm = make_storm(TRAP | {"rate": 93, "backoff": {}, "budget": {}, "breaker": {}, "queue_limit": 30})
    uncured, *cured = compare_cures(storm)
    assert len({tuple(row.calls for row in each.history.series) for each in (uncured, *cured)}) == 1
    assert {each.cures: effect_of(each, uncured) for each in cured} == {
        ("backoff",): "no_help",
        ("budget",): "not_yet",
        ("breaker",): "cures",
        ("queue_limit",): "cures",
        storm.cures: "cures",
    }
    for language in LANGUAGES:
        assert all(render(effect_sentence(each, uncured), language) for each in cured)
        assert f"{uncured.history.lost:,}" in render(cost_sentence(uncured), language)


@pytest.mark.parametrize("preset", ["room", "flaky"])
def test_a_cure_with_fewer_successes_never_gets_the_better_sign(preset):
    storm = make_storm(OVERLOADS[preset].to_dict() | {"budget": {}, "breaker": {}, "queue_limit": 100})
    outcomes = sorted(compare_cures(storm), key=lambda outcome: outcome.history.succeeded)
    grades = [grade(storm, outcome) for outcome in outcomes]
    assert grades == sorted(grades, key=["bad", "mixed", "good"].index)
    leads = {outcome.cures: render(verdict_sentences(storm, outcome), "en")[:5] for outcome in outcomes}
    expected = {"room": ("△ 77%", "✓ 91%"), "flaky": ("△ 53%", "△ 75%")}
    assert (leads["budget",], leads["queue_limit",]) == expected[preset]


def test_a_service_that_is_overloaded_at_the_end_is_still_graded_by_its_successes():
    storm = make_storm(TRAP | {"seconds": 200, "outage": [185, 190]})
    outcome = outcome_of(storm, run_overload(storm))
    assert (outcome.status, grade(storm, outcome)) == ("not_recovered", "good")
    assert "had still not recovered" in render(verdict_sentences(storm, outcome), "en")


@pytest.mark.parametrize(
    ("changes", "effect"),
    [
        ({"outage": None, "queue_limit": 0}, "harms"),
        ({"outage": None, "budget": {}}, "no_help"),
        ({"budget": {}, "rate": 80, "outage": [5, 25], "seconds": 90}, "not_yet"),
        ({"outage": None, "failure_probability": 0.5, "budget": {}}, "prevents"),
        ({"outage": None, "rate": 150, "queue_limit": 30}, "eases"),
        ({"rate": 40, "outage": [10, 14], "queue_limit": 30}, "helps"),
    ],
)
def test_a_cure_is_judged_by_what_it_did(changes, effect):
    uncured, *_, cured = compare_cures(make_storm(TRAP | changes))
    assert effect_of(cured, uncured) == effect


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"outage": None}, "kept up throughout"),
        ({"outage": [100, 200]}, "kept up throughout"),
        ({"outage": [10, 10]}, "kept up throughout"),
        ({"outage": None, "failure_probability": 0.3, "capacity": 500}, "kept up throughout"),
        ({"outage": [10, 58]}, "too soon to tell"),
        ({"outage": [10, 600]}, "lasts until 600 s and the run only until 60 s"),
        ({"outage": [100, 200]}, "when the run is already over"),
        ({"outage": None, "failure_probability": 0.9, "capacity": 500}, "90% were errors"),
        ({"breaker": {"open_for": 500}}, "breaker is keeping calls from it"),
        ({"outage": [40, 50], "rate": 30}, "queue is shrinking"),
        ({"retry": {"timeout": 30}, "seconds": 30}, "queue is still long"),
        ({"rate": 150, "queue_limit": 30}, "does complete about 100 calls"),
        ({"queue_limit": 30}, "recovered at 20 s, as soon as"),
        ({"budget": {}, "rate": 80, "outage": [5, 25], "seconds": 90}, "queue is shrinking"),
        ({"outage": None, "rate": 130, "retry": {"timeout": 600}}, "New calls alone"),
    ],
)
def test_the_verdict_claims_only_what_the_run_shows(changes, words):
    assert words in verdict(**changes)


@pytest.mark.parametrize(
    "changes", [{"rate": 102, "retry": {}}, {"rate": 107, "queue_limit": 30, "retry": {"attempts": 1}}]
)
def test_more_calls_than_capacity_never_pass_for_health(changes):
    assert {figures(outage=None, seed=seed, **changes)["status"] for seed in range(5)} == {"not_recovered"}


@pytest.mark.parametrize(("seconds", "status"), [(75, "not_recovered"), (200, "recovered")])
def test_a_lull_like_the_last_one_is_not_yet_a_recovery(seconds, status):
    bad = {*range(10, 30), *range(50, 60)}
    series = [Second(at, timeouts=80) if at in bad else Second(at, goodput=80) for at in range(seconds)]
    assert outcome_of(make_storm(TRAP | {"seconds": seconds}), History(series, [])).status == status


def test_retries_that_are_sure_to_be_too_many_are_refused_before_the_run():
    work_limit = WorkLimit()
    with pytest.raises(InputError, match="This needs about"):
        run_overload(make_storm({"model": "overload", "rate": 40_000, "capacity": 10}), work_limit)
    assert work_limit.left == work_limit.limit


@pytest.mark.parametrize("jitter", ["none", "full", "decorrelated"])
@pytest.mark.parametrize("changes", [{}, {"rate": 300, "queue_limit": 5}, {"failure_probability": 1, "capacity": 900}])
def test_the_forecast_of_work_is_never_too_high(changes, jitter):
    storm = make_storm(TRAP | changes | {"retry": {"attempts": 4, "timeout": 1, "jitter": jitter}})
    assert storm.rate * storm.seconds <= fewest_attempts(storm) <= run_overload(storm).attempts


def test_whoever_watches_the_progress_can_end_a_run():
    def enough(share):
        if share > 0.1:
            raise KeyboardInterrupt

    work_limit = WorkLimit(20_000, enough)
    with pytest.raises(KeyboardInterrupt):
        run_overload(make_storm(TRAP), work_limit)
    assert 17_500 < work_limit.left < 18_000


def test_a_run_without_calls_has_no_rates():
    result = figures(rate=1e-9, outage=None)
    assert (result["calls"], result["load"], result["success_rate"]) == (0, None, None)


def test_a_seed_repeats_its_run_and_another_does_not():
    assert figures(seconds=5) == figures(seconds=5)
    assert figures(seconds=5)["series"] != figures(seconds=5, seed=2**53 - 1)["series"]


def test_retries_count_towards_the_limit_on_work():
    with pytest.raises(InputError, match="stopped at the limit of 7,000"):
        run_overload(make_storm(TRAP), WorkLimit(7000))
