"""The answer card and the narration."""

import html
import re
from typing import get_args

import pytest

from engine.agent import run
from engine.packs import report_html
from engine.presets import presets
from engine.resilience import Failure
from engine.scenario import make_scenario
from engine.text import LANGUAGES
from engine.trace import moments, wait_ends
from engine.views import TraceView
from engine.views.player.card import answer_card, highlighted

JARGON = re.compile(r"[A-Z][a-z]+Error|\bms\b|[{}]|[a-z]+_[a-z]+|[a-z][A-Z]|[Ss]ynthesizer")
TROUBLED = [preset.scenario for preset in presets().values()] + [
    make_scenario(
        {layer: {"failure_probability": 1, "failure": failure} for layer in ("planner", "synthesizer")}
        | {
            "tools": {"search_web": {"failure_probability": 1, "failure": failure}},
            "workers": {"data_analyst": {"failure_probability": 1, "failure": failure}},
        }
    )
    for failure in get_args(Failure)
    if failure != "empty"
]
UNLABELLED = [
    make_scenario(
        {
            "story": "custom",
            "tools": {
                "crm.lookupCustomer": {"worker": "front_desk"},
                "get_order": {"worker": "front_desk", "failure_probability": 1, "failure": failure},
                "send_mail": {"writes": True, "script": ["lost_reply"]},
            },
            "workers": {"send_mail_worker": {"script": ["connection"]}},
            "defences": dict.fromkeys(switched_off, False),
        }
    )
    for failure in get_args(Failure)
    for switched_off in (
        [],
        ["describe_failures", "idempotency_keys"],
        ["catch_tool_errors"],
        ["catch_tool_errors", "mark_unconfirmed"],
        ["catch_tool_errors", "isolate_workers"],
    )
]


def preset_run(name):
    return run(presets()[name].scenario, listener=None)


def visible(markup):
    return " ".join(html.unescape(re.sub(r"<style.*?</style>|<[^>]*>", " ", markup, flags=re.DOTALL)).split())


@pytest.mark.parametrize(("language", "mark"), [("en", "Not confirmed"), ("ko", "확인되지 않음")])
def test_the_card_marks_the_one_unconfirmed_item(language, mark):
    card = visible(answer_card(preset_run("first-look"), language))
    assert card.count(mark) == 1
    assert "159,000" in card


def test_facts_come_first_then_recommendations_then_what_was_left_out():
    card = visible(answer_card(preset_run("first-look"), "en"))
    assert card.index("Stock data, step 7") < card.index("Order 27") < card.index("Left out")


def test_sample_results_are_labelled():
    assert '<span class="tag">sample results</span>' in answer_card(preset_run("all-well"), "en")


def test_a_guess_passes_for_a_fact_until_the_reveal():
    as_received, reveal = map(
        visible, answer_card(preset_run("agent-guesses"), "en").split('<section class="answer reveal"')
    )
    assert "99,000" in as_received
    assert "confirmed" not in as_received
    assert "was invented" in reveal


def test_a_crash_shows_what_was_lost():
    card = visible(answer_card(preset_run("crash"), "en"))
    assert card.index("No answer") < card.index("What was lost") < card.index("159,000")


@pytest.mark.parametrize("preset", ["agent-guesses", "looks-fresh"])
def test_the_plain_view_asks_which_line_misleads_and_exactly_one_does(preset):
    assert answer_card(preset_run(preset), "en", plain=True).count('class="right"') == 1
    assert "Can you spot it?" not in answer_card(preset_run(preset), "en")


def test_a_saved_copy_is_a_third_mark_with_its_own_reply():
    card = visible(answer_card(preset_run("saved-copy"), "en", plain=True))
    assert "3 of 4 confirmed, 1 from a saved copy" in card and card.count("◷") == 1
    assert "Our latest information is from 2 hours ago" in card


@pytest.mark.parametrize(
    ("settings", "source"),
    [
        ({"workers": {"market_researcher": {"script": ["bug"]}}}, "Market researcher"),
        ({"tools": {"search_web": {"script": ["bug"], "backup": {"script": ["bug"]}}}}, "Web search (backup)"),
    ],
)
def test_a_source_is_whoever_the_table_shows_at_that_step(settings, source):
    trace = run(make_scenario(settings), listener=None)
    step, view = trace.item("market").step, TraceView(trace, "en")
    assert f"{source}, step {step}" in answer_card(trace, "en")
    assert source in next(view.cells(row) for row in trace.rows if row.step == step)


def test_a_write_done_twice_is_revealed():
    assert "JOB-1, JOB-2" in answer_card(preset_run("booked-twice"), "en")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_plain_view_has_no_jargon_whatever_goes_wrong(language):
    for scenario in TROUBLED + UNLABELLED:
        trace = run(scenario, listener=None)
        view = TraceView(trace, language, plain=True)
        told = [visible(answer_card(trace, language, plain=True)), *map(view.narration, moments(trace.rows))]
        assert JARGON.findall(" ".join([*told, *map(view.result, trace.rows)])) == []


def test_the_plain_view_spells_out_a_tools_name_and_leaves_its_owners_words_alone():
    tools = {"getOrder_PDF": {"fact": "getOrder_PDF says so"}, "crm": {"label": "our_crm"}}
    trace = run(make_scenario({"story": "custom", "tools": tools}), listener=None)
    card = visible(answer_card(trace, "en", plain=True))
    assert "Get order PDF getOrder_PDF says so" in card
    assert "✓ our_crm " in card


def test_the_narration_tells_the_wait():
    trace = preset_run("search-down")
    view = TraceView(trace, "en", plain=True)
    assert "Web search didn't answer. Waiting 1 second, then trying again." in map(view.narration, moments(trace.rows))


def test_a_tool_ends_before_the_worker_that_waited_for_it():
    trace = run(make_scenario({"question": "Fit 5 stock?"}), listener=None)
    assert [moment.row.layer for moment in moments(trace.rows) if moment.is_end] == [
        "planner",
        "tool",
        "worker",
        "synthesizer",
    ]


def test_a_wait_is_drawn_only_until_its_worker_is_cut_off():
    worker = {"retry": {"timeout": 2, "attempts": 1}}
    settings = {"retry": {"base_delay": 20}, "tools": {"search_web": {"failure_probability": 1}}}
    trace = run(make_scenario(settings | {"workers": {"market_researcher": worker}}), listener=None)
    assert list(wait_ends(trace.rows, trace.duration).values()) == [2.5]


def test_only_whole_figures_are_highlighted():
    assert highlighted("15 of 159,000 or 1.15", ["15"]) == [("15", True), (" of 159,000 or 1.15", False)]


def test_a_long_answer_leads_with_its_gaps_and_folds_their_guidance_but_not_on_paper():
    tools = {f"t{number}": {"failure_probability": int(number > 4)} for number in range(8)}
    trace = run(make_scenario({"story": "custom", "assistant": {"name": "Ari"}, "tools": tools}), listener=None)
    card, handout = answer_card(trace, "en", plain=True), report_html(trace, "en", plain=True)
    assert re.findall(r'<li class="(\w+)"', card) == ["doubt"] * 3 + ["fact"] * 5
    assert (card.count('class="folded"'), handout.count('class="folded"')) == (2, 0)
    assert "<h1>Ari: " in handout
