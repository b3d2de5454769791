import pytest

from engine.lab import are_comparable, changes_between, compare, run_agents, variants
from engine.stories import story_of
from engine.text import LANGUAGES, render
from tests.support.scenarios import scenario

FLAKY = scenario(search_web={"failure_probability": 0.5})


def compared(a, b, runs=300):
    return compare(*run_agents([a, b], runs))


def variant(name):
    return FLAKY.changed(variants(FLAKY)[name].changes)


def test_one_more_retry_wins_what_the_closed_form_says():
    comparison = compared(FLAKY, variant("one_more_retry"), 600)
    change = comparison.differences["complete"].change
    assert 0 < change.low < 0.5**3 - 0.5**4 < change.high
    assert render(comparison.verdict(), "en").startswith("B gives more complete answers than A")


def test_b_runs_on_the_luck_of_a_whatever_its_own_seed():
    assert compared(FLAKY, FLAKY.changed({("seed",): 9}), 50).verdict().key == "lab.verdict.identical"


def test_a_difference_of_a_few_runs_is_called_noise():
    comparison = compared(FLAKY, scenario(search_web={"failure_probability": 0.51}))
    assert comparison.differences["complete"].change.value < 0
    assert "may be just noise" in render(comparison.verdict(), "en")


def test_longer_waits_cost_time_and_win_nothing_against_independent_failures():
    verdict = render(compared(FLAKY, variant("double_delay")).verdict(), "en")
    assert verdict.startswith("A and B give equally many complete answers, and B takes")


def test_the_verdict_tells_when_only_honesty_differs():
    verdict = compared(FLAKY, variant("describe_failures")).verdict()
    assert "B misleads" in render(verdict, "en") and "오해를 부르는" in render(verdict, "ko")


@pytest.mark.parametrize(
    ("a", "defence", "words"),
    [
        (scenario(story="leave", request_leave={"script": ["lost_reply"]}), "idempotency_keys", "repeats a write more"),
        (FLAKY.changed({("workers", "data_analyst", "script"): ["bug"]}), "isolate_workers", "crashes or confirms"),
    ],
)
def test_the_verdict_tells_of_harm_that_complete_answers_do_not_show(a, defence, words):
    verdict = compared(a, a.changed(variants(a)[defence].changes), 30).verdict()
    assert "equally many complete answers" in render(verdict, "en") and words in render(verdict, "en")
    assert "100%p" in render(verdict, "ko")


@pytest.mark.parametrize("name", variants(FLAKY))
def test_every_ready_made_change_changes_something_and_has_a_verdict(name):
    assert changes_between(FLAKY, variant(name))
    verdict = compared(FLAKY, variant(name), 5).verdict()
    assert all(render(verdict, language).endswith(".") for language in LANGUAGES)


def test_changes_are_listed_as_they_take_effect_and_in_the_sidebars_words():
    a, b = scenario(), scenario(("mark_stale",), attempts=5, seed=3)
    shown = [change.on_screen(story_of(b)) for change in changes_between(a, b)]
    assert [(render(name, "en"), *values) for name, *values in shown[:2]] == [
        ("Mark a saved copy as old", True, False),
        ("Web search: Retries", 2, 4),
    ]
    assert len(shown) == 1 + len(b.tool_names)


def test_settings_for_other_tools_are_not_compared():
    assert are_comparable(FLAKY, variant("no_retries"))
    assert not are_comparable(FLAKY, scenario(story="price"))
