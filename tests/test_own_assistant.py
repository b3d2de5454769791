"""The short form, the starting points, and the named situations on somebody's own systems."""

import itertools
from dataclasses import replace

import pytest

from engine.agent import run
from engine.inputs import InputError
from engine.presets import AssistantForm, System, form_of, scenario_from, situations, starters
from engine.presets.own_assistant import SITUATIONS
from engine.scenario import dump_scenario, make_scenario, parse_scenario, scenario_from_token, scenario_token
from engine.stories import guidance
from engine.text import LANGUAGES, render
from tests.support.scenarios import answer, scenario

FORM = AssistantForm(
    "Ari",
    "Is my claim paid?",
    (System("Claims system", "It was paid.", topic="your claim"),),
    "Sorry.",
    "Call.",
    "Desk",
)
CLAIM = starters()["insurance-claim"].scenario


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", starters())
def test_a_starting_point_answers_in_full_and_comes_through_the_form_unchanged(name, language):
    start = starters()[name].scenario.changed({("language",): language})
    trace = run(start)
    assert (trace.outcome, trace.answer.notice) == ("complete", None)
    assert scenario_from(form_of(start), start) == start


def test_a_form_becomes_a_scenario_that_saves_and_shares():
    own = scenario_from(FORM, scenario())
    assert form_of(own) == FORM and "Claims system: It was paid." in answer(run(own))
    assert parse_scenario(dump_scenario(own)) == scenario_from_token(scenario_token(own)) == own


def test_no_file_or_link_holds_a_secret_from_the_form():
    secret = "password=hunter2-blue"
    own = scenario_from(
        AssistantForm(secret, secret, (System(secret, secret, topic=secret),), secret, secret, secret), CLAIM
    )
    assert "hunter2" not in dump_scenario(own) + str(scenario_from_token(scenario_token(own)))


def test_an_edit_keeps_the_faults_and_drops_only_what_it_outdates():
    base = CLAIM.changed({("tools", "claims", "failure_probability"): 1, ("workers", "documents_worker", "latency"): 2})
    policies, claims, _ = form_of(base).systems
    own = scenario_from(replace(form_of(base), systems=(policies, replace(claims, tells="Paid."), System())), base)
    assert list(own.tools) == ["policies", "claims"] and own.tool("policies") == base.tool("policies")
    edited = own.tool("claims")
    assert (edited.failure_probability, edited.fact.ko, edited.guess.as_message()) == (1, "Paid.", None)


def test_a_new_system_may_bear_the_name_that_another_has_in_the_file():
    form = form_of(CLAIM)
    own = scenario_from(replace(form, systems=(System("Claims"), *form.systems)), CLAIM)
    assert [system.name for system in form_of(own).systems][:3] == ["Claims", "Policy records", "Claims system"]


@pytest.mark.parametrize(
    ("systems", "problem"),
    [
        ((System(),), "at least one"),
        ((System("A"), System("", "It left.")), "System 2"),
        ((System("A"), System(" a")), "twice"),
    ],
)
def test_a_form_that_cannot_be_used_says_why(systems, problem):
    with pytest.raises(InputError, match=problem):
        scenario_from(replace(FORM, systems=systems), CLAIM)


@pytest.mark.parametrize("name", starters())
def test_every_situation_plays_on_own_systems_as_its_title_says(name):
    played = situations(starters()[name].scenario)
    assert tuple(played) == tuple(situations()) == SITUATIONS
    gaps = {
        situation: [(item.status, item.reason) for item in run(preset.scenario).items if item.status != "confirmed"]
        for situation, preset in played.items()
        if situation != "first-look"
    }
    assert gaps == {
        "customer-order": [("unconfirmed", "gave_up")],
        "search-down": [("unconfirmed", "gave_up")],
        "agent-guesses": [("invented", "gave_up")],
        "maybe-sent": [("unconfirmed", "outcome_unknown")],
        "saved-copy": [("stale", "gave_up")],
        "all-well": [],
    }
    for preset in played.values():
        assert situations(preset.scenario) == played
        words = " ".join(
            render(text, language) for text in (preset.title, preset.description) for language in LANGUAGES
        )
        assert not {"search", "stock", "leave", "courier's"} & set(words.lower().split())


@pytest.mark.parametrize(("changes", "left_out"), [(False, {"maybe-sent"}), (True, {"saved-copy", "customer-order"})])
def test_a_situation_that_needs_another_kind_of_system_is_left_out(changes, left_out):
    own = scenario_from(replace(FORM, systems=(System("Only", changes=changes),)), CLAIM)
    assert set(SITUATIONS) - set(situations(own)) == left_out


SHAPES = [shape for size in (1, 2, 3) for shape in itertools.product((False, True), repeat=size)]


def assistant(shape, worker=None, **settings):
    tools = {f"System{place}": {"writes": writes, "worker": worker} for place, writes in enumerate(shape)}
    own = {"reply": "Please send your request again in an hour.", "next_step": "Have them ask again."}
    return make_scenario({"story": "custom", "tools": tools, "assistant": own, **settings})


def caption_is_true(name, trace, system):
    rows, gaps = trace.rows_for(system), [item for item in trace.items if item.status != "confirmed"]
    errors, fates = {row.error for row in rows}, [(item.tool, item.status, item.reason) for item in gaps]
    match name:
        case "first-look":
            return len(rows) > 1 and rows[0].outcome == "failed"
        case "customer-order":
            return errors == {"TimeoutError"} and fates == [(system, "unconfirmed", "gave_up")]
        case "search-down":
            return errors == {"ConnectionError"} and fates == [(system, "unconfirmed", "gave_up")]
        case "all-down":
            return gaps == trace.items and not trace.effects
        case "agent-guesses":
            return [item.status for item in gaps] == ["invented"]
        case "maybe-sent":
            return errors == {"TimeoutError"} and fates == [(system, "unconfirmed", "outcome_unknown")]
        case "saved-copy":
            return fates == [(system, "stale", "gave_up")] and gaps[0].age == 7200
    return name == "all-well" and {row.outcome for row in trace.rows} == {"ok"}


@pytest.mark.parametrize("settings", [{}, {"seed": 7, "worker": "clerk", "max_steps": 1}])
@pytest.mark.parametrize("shape", SHAPES)
def test_on_any_assistant_a_caption_is_true_of_its_run_and_a_write_gets_one_reply_that_invites_no_repeat(
    shape, settings
):
    own, all_replies = assistant(shape, **settings), set()
    for name, situation in situations(own).items():
        trace, caption = run(situation.scenario), render(situation.description, "en")
        assert caption_is_true(name, trace, next((tool for tool in own.tools if tool in caption), None)), name
        replies = {render(guidance(trace, item).reply, "en") for item in trace.items if item.status != "confirmed"}
        if trace.effects and replies:
            (reply,) = replies
            assert reply.startswith(("We have completed", "We sent")) and "in an hour" not in reply
        all_replies |= replies
    assert all(shape) or any(reply.endswith("again in an hour.") for reply in all_replies)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_stock_fact_and_guess_do_not_repeat_the_name_beside_them(language):
    trace = run(situations(assistant((False, False)))["agent-guesses"].scenario)
    assert [item.tool in render(item.claim, language) for item in trace.items] == [False, False]
