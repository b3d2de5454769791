import dataclasses
import re

import numpy as np
import pytest

from engine.lab import Advice, Goal, advise, applied, evidence_sentences, setting_sentence
from engine.scenario import make_scenario
from engine.simulation import Stopped, run_seeds, simulate_calls, tool_call
from engine.text import LANGUAGES, render


def api(chance=0, retry=None, more=None, **faults):
    tools = {"api": {"failure_probability": chance, **faults}}
    return make_scenario({"story": "custom", "tools": tools, "retry": retry or {}} | (more or {}))


def meets(scenario, policy, target):
    """On luck that the search never used."""
    calls = simulate_calls(tool_call(applied(scenario, "api", policy), "api"), run_seeds(12_345, 300_000))
    samples = (calls.durations, calls.durations[calls.attempts > 1])
    in_time = all(np.quantile(times, 0.95) <= target.p95 for times in samples if len(times))
    return calls.succeeded.mean() >= target.success and in_time


def notes(advice):
    return [note.key.rpartition(".")[2] for note in advice.notes]


@pytest.mark.parametrize(
    ("scenario", "target", "attempts"),
    [
        (api(), Goal(1, 5), 1),
        (api(0.3), Goal(0.99, 5), 4),
        # Two attempts give 99% exactly, which leaves no margin.
        (api(0.1), Goal(0.99, 3), 3),
        (api(0.002), Goal(0.9999, 2), 2),
        (api(0.3, failure="timeout"), Goal(0.99, 3), 4),
        (api(0.1, latency_spread=1), Goal(0.995, 4), 3),
        (api(latency=15), Goal(0.99, 20), 1),
        (api(outage=[0, 8]), Goal(0.99, 15), 2),
        (api(outage=[0, 8]), Goal(0.99, 10), 5),
        (api(0.05, failure="rate_limit", retry_after=60), Goal(0.99, 70), 2),
        (api(script=["connection"] * 4), Goal(1, 10), 5),
        (api(0.4, {"deadline": 4}), Goal(0.99, 10), 6),
        (api(0.2, more={"defences": {"stop_on_permanent": False}}, failure="bug"), Goal(0.99, 5), 3),
    ],
)
def test_advice_has_the_fewest_attempts_and_the_longest_waits_that_hold(scenario, target, attempts):
    advice = advise(scenario, "api", target)
    policy = advice.policy
    assert (policy.attempts, policy.jitter) == (attempts, "equal") and policy.base_delay > 0
    assert meets(scenario, policy, target)
    if attempts > 1:
        delay = 1.2 * policy.base_delay + 0.05 * target.p95
        longer = dataclasses.replace(policy, base_delay=delay, max_delay=8 * delay)
        assert not meets(scenario, longer, target)
    sentences = [setting_sentence(advice), *evidence_sentences(advice)]
    assert all(render(sentence, language) for sentence in sentences for language in LANGUAGES)


@pytest.mark.parametrize(
    ("scenario", "target", "why", "offers"),
    [
        (api(0.2, failure="bug"), Goal(0.99, 5), "permanent", 1),
        (api(0.2, failure="empty"), Goal(0.99, 5), "permanent", 1),
        (api(script=["connection", "quota"]), Goal(0.5, 5), "permanent", 0),
        (api(1), Goal(0.5, 5), "always", 0),
        (api(0.2), Goal(1, 5), "certainty", 1),
        (api(0.95), Goal(0.99, 60), "attempts", 1),
        (api(latency=3), Goal(0.9, 2), "latency", 1),
        (api(outage=[0, 8]), Goal(0.99, 5), "outage", 1),
        (api(0.05, failure="rate_limit", retry_after=60), Goal(0.99, 5), "retry_after", 2),
        (api(0.5, latency=1, failure="timeout"), Goal(0.99, 3), "hangs", 2),
        (api(0.5, latency=1), Goal(0.99, 3), "retries", 2),
    ],
)
def test_an_impossible_target_gets_its_reason_and_the_nearest_that_hold(scenario, target, why, offers):
    result = advise(scenario, "api", target)
    assert (result.why.key, len(result.nearest)) == (f"lab.why.{why}", offers)
    for advice in result.nearest:
        assert advice.target.success == target.success or advice.target.p95 == target.p95
        assert meets(scenario, advice.policy, advice.target)


@pytest.mark.parametrize(
    ("scenario", "target", "attempts"),
    [
        # Only a narrow band of timeouts does it, in the second case together with a deadline.
        (api(0.02, failure="timeout", latency=1, latency_spread=1), Goal(0.95, 6), 2),
        (api(0.1, latency=1, latency_spread=1), Goal(0.95, 6), 2),
        # A long timeout outlasts the outage.
        (api(outage=[0, 8], failure="timeout"), Goal(0.99, 12), 2),
        # There is room for waits of a few milliseconds only.
        (api(0.3, latency=0.002), Goal(0.99, 0.02), 4),
    ],
)
def test_advice_finds_the_settings_that_only_just_fit(scenario, target, attempts):
    policy = advise(scenario, "api", target).policy
    assert policy.attempts == attempts and policy.base_delay > 0 and meets(scenario, policy, target)


def test_the_nearest_time_is_near():
    (slower,) = advise(api(outage=[0, 8]), "api", Goal(0.99, 5)).nearest
    assert 7.3 <= slower.target.p95 <= 8


def test_a_deadline_that_is_in_the_way_is_moved_and_the_advice_says_so():
    scenario, target = api(0.4, {"deadline": 1}), Goal(0.99, 5)
    advice = advise(scenario, "api", target)
    assert notes(advice) == ["deadline_moved"] and meets(scenario, advice.policy, target)


def test_advice_warns_of_a_write_a_tight_timeout_and_an_impatient_worker():
    scenario = api(0.3, more={"workers": {"api_worker": {"retry": {"timeout": 1}}}}, failure="lost_reply", writes=True)
    assert notes(advise(scenario, "api", Goal(0.99, 1.5))) == [
        "tight_timeout",
        "writes",
        "calls_resent",
        "worker_limit",
    ]


def test_the_outage_figures_and_the_worst_case_follow_from_the_waits():
    advice = advise(api(outage=[0, 8]), "api", Goal(0.99, 20))
    assert (advice.policy.base_delay, advice.worst_case) == (19, 19 + 2 * advice.policy.timeout)
    assert [dict(advice.outages)[seconds] for seconds in (5, 20)] == [1, 0]


def test_advice_never_pushes_a_scenario_past_its_limit_of_rows():
    tools = {"api": {"failure_probability": 0.8}} | {name: {"retry": {"attempts": 50}} for name in "ab"}
    workers = {f"{name}_worker": {"retry": {"attempts": 50}} for name in tools}
    scenario = make_scenario({"story": "custom", "tools": tools, "workers": workers})
    result = advise(scenario, "api", Goal(0.99, 60))
    assert not isinstance(result, Advice)
    assert applied(scenario, "api", result.nearest[0].policy).tool_policy("api").attempts == 16


def test_a_search_can_be_stopped():
    def stop(_share):
        raise Stopped

    with pytest.raises(Stopped):
        advise(api(0.3), "api", Goal(0.99, 5), stop)


def test_a_headline_names_the_deadline_and_a_note_says_how_many_calls_it_cuts():
    advice = advise(api(0.1, latency=1, latency_spread=1), "api", Goal(0.95, 6))
    assert "a deadline of 6 s" in render(setting_sentence(advice), "en")
    assert re.fullmatch(r"The deadline of 6 s cuts off [\d.]+% of calls.", render(advice.notes[0], "en"))
