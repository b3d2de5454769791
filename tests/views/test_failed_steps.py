import pytest

from engine.agent import run
from engine.presets import presets
from engine.scenario import make_scenario
from engine.text import LANGUAGES, render
from engine.views import failed_steps


def told(**settings):
    steps = failed_steps(run(make_scenario(settings), listener=None), None)
    return [(step.attempts[0].target, step.recovered, f"{render(step.account, 'en')} {step.errors}") for step in steps]


def test_a_run_without_faults_has_none():
    assert told() == []


def test_what_stayed_failed_comes_before_what_recovered():
    tools = {"run_pandas": {"script": ["connection", "ok"]}, "search_web": {"script": ["quota"]}}
    (who, recovered, story), second = told(tools=tools)
    assert (who, recovered) == ("search_web", False)
    assert "billing" in story and "QuotaError" in story
    assert second == ("run_pandas", True, "It failed once, then worked on a retry. ['ConnectionError']")


def test_a_search_that_worked_when_rephrased_has_recovered():
    ((_, recovered, story),) = told(tools={"search_web": {"script": ["empty"]}})
    assert recovered and "found nothing" in story and "done again" in story


def test_a_write_without_a_reply_is_not_said_to_have_failed():
    ((_, recovered, story),) = told(story="leave", tools={"request_leave": {"script": ["lost_reply"] * 3}})
    assert not recovered and "may or may not" in story


def test_a_crash_names_its_cause_before_what_it_cancelled():
    steps = told(workers={"product_specialist": {"script": ["bug"]}}, defences={"isolate_workers": False})
    assert steps[0][:2] == ("product_specialist", False) and "KeyError" in steps[0][2]
    assert len(steps) > 1 and all("Cancelled" in story for _, _, story in steps[1:])


def test_a_failed_planner_says_what_was_done_instead():
    ((who, _, story),) = told(planner={"script": ["bug"]})
    assert who == "planner" and "every worker" in story


@pytest.mark.parametrize("name", presets())
def test_every_step_with_a_failed_attempt_is_told_in_both_languages(name):
    trace = run(presets()[name].scenario, listener=None)
    steps = failed_steps(trace, None)
    assert {step.step for step in steps} == {row.step for row in trace.rows if row.outcome != "ok"}
    assert all(render(step.account, language) for step in steps for language in LANGUAGES)
