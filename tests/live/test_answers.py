"""What the answer says when a live model does something other than what the script would."""

import json

import pytest

from engine.live import LiveRun
from engine.packs import report_html
from engine.text import render
from engine.views import answer_text, item_line
from tests.support.live_services import call, model, once, quick, says
from tests.support.loopback import Response

WORKERS = {"search_docs": "policy_officer", "get_product_info": "product_specialist", "search_web": "market_researcher"}


def looked_up(llm, question, tool, *subjects, search=False):
    """The answer's one line, when the model calls `tool` once for each subject."""
    calls = [call(tool, {"name" if tool == "get_product_info" else "query": subject}) for subject in subjects]
    llm.reply = model(planner=says(json.dumps([WORKERS[tool]])), worker=once(says(None, calls)))
    (item,) = LiveRun(quick("shop", question=question), model=True, search=search).result(30).items
    assert render(item_line(item), "ko")
    return item.status, render(item_line(item), "en")


@pytest.mark.parametrize("question", ["Any second thoughts allowed?", "I regret my Fit 5. Any way out?"])
def test_a_fact_is_labelled_by_what_the_tool_returned(llm, question):
    status, line = looked_up(llm, question, "search_docs", "returns policy")
    assert (status, line[:26]) == ("confirmed", "Returns: An unused product")


@pytest.mark.parametrize(
    ("question", "is_checked"), [("Does the Leaf 6 have GPS?", False), ("How long does the Leaf 6 last?", True)]
)
def test_the_answer_says_when_only_the_model_has_read_the_question(llm, question, is_checked):
    lookup = call("search_docs", {"query": "Leaf 6 battery"})
    llm.reply = model(planner=says('["policy_officer"]'), worker=once(says(None, [lookup])))
    text = answer_text(LiveRun(quick("shop", question=question), model=True).result(30).answer, "en")
    assert ("nothing has checked that these facts answer your question" not in text) == is_checked


@pytest.mark.parametrize("question", ["How long does the Fit 5 battery last?", "Which battery lasts longest?"])
def test_another_topic_does_not_confirm_the_one_asked_about(llm, question):
    status, line = looked_up(llm, question, "search_docs", "Fit 5 returns policy")
    assert status == "unconfirmed"
    assert "What it did find (Returns): An unused product" in line


def test_two_calls_can_cover_a_question_between_them(llm):
    question = "What are the battery life and the warranty of the Fit 5?"
    status, line = looked_up(llm, question, "search_docs", "Fit 5 battery", "warranty", "Fit 5 battery")
    assert (status, line.partition(":")[0]) == ("confirmed", "Battery life, Warranty")
    assert (line.count("7 days"), line.count("12 months")) == (1, 1)


@pytest.mark.parametrize(
    ("question", "products", "status", "said"),
    [
        ("Our price for the Fit 5 and the Fit 3?", ["Fit 5", "Fit 3"], "confirmed", "4.8. Fit 3 smartwatch: 89,000"),
        ("Our price for the Fit 5 and the Fit 3?", ["Fit 5"], "confirmed", "also names Fit 3, for which nothing"),
        ("Our price for the Fit 5?", ["Fit 5", "Fit 3"], "confirmed", "4.8. Not asked about, but looked up (Fit 3)"),
        ("Our price for the Fit 5?", ["Fit 3"], "unconfirmed", "Not asked about, but looked up (Fit 3)"),
        ("Our price for the Fit 9?", ["Fit 5"], "unconfirmed", "Not asked about, but looked up (Fit 5)"),
        ("핏 5 프로 판매가는?", ["Fit 5"], "unconfirmed", "Not asked about, but looked up (Fit 5)"),
        ("Our price for the Galaxy Watch?", ["Fit 5"], "unconfirmed", "Not asked about, but looked up (Fit 5)"),
        ("Our price for a cheap watch?", ["Fit 3", "Fit 5"], "confirmed", "does not name Fit 3 and Fit 5"),
    ],
)
def test_each_product_is_listed_and_held_against_the_question(llm, question, products, status, said):
    found_status, line = looked_up(llm, question, "get_product_info", *products)
    assert found_status == status
    assert said in line
    assert all(f"{product} smartwatch" in line for product in products)


@pytest.mark.parametrize(
    ("starts", "reason", "said"),
    [
        ([], "not_looked_up", "never sent this request"),
        (["2026-12-01"], "wrong_write", "did not send the request that was asked for"),
        (["2026-11-10", "2026-12-01"], None, "JOB-2"),
    ],
)
def test_every_write_is_listed_and_held_against_the_question(llm, starts, reason, said):
    llm.reply = model(worker=once(says(None, [call("request_leave", {"start": day, "days": 1}) for day in starts])))
    item = LiveRun(quick("leave"), model=True).result(30).item("request")
    line = render(item_line(item), "en")
    assert (item.status, item.reason) == ("unconfirmed" if reason else "confirmed", reason)
    assert all(words in line for words in (said, *starts))


def test_the_model_s_bold_marks_are_not_shown(llm):
    llm.reply = model(synthesizer=says("It costs **159,000 won**, or 2 * 3 times less."))
    assert LiveRun(quick(), model=True).result(30).answer.prose == "It costs 159,000 won, or 2 * 3 times less."


def test_a_live_search_names_its_product(llm, web):
    _, line = looked_up(llm, "What is the market price of the Fit 5?", "search_web", "Fit 5 price", search=True)
    assert line.startswith("Market prices: Fit 5: The search found 4 pages.")


def test_what_the_plan_skips_of_the_question_is_not_looked_up(llm):
    llm.reply = model(planner=says('["policy_officer"]'))
    trace = LiveRun(quick("shop"), model=True).result(30)
    assert trace.outcome == "partial"
    assert {item.id for item in trace.items if item.reason == "not_looked_up"} == {"market", "stock", "price"}


@pytest.mark.parametrize("plan", ["{}", "```json\n[]\n```", '{"tasks": []}'])
def test_an_empty_plan_is_no_failure(llm, plan):
    llm.reply = model(planner=says(plan))
    trace = LiveRun(quick("shop", question="Will it rain?"), model=True).result(30)
    assert ({row.outcome for row in trace.rows}, trace.fallbacks, trace.items) == ({"ok"}, [], [])
    assert answer_text(trace.answer, "en").startswith("The model found nothing in this question")


@pytest.mark.parametrize(("response", "why"), [(Response(status=401), "OPENAI_API_KEY"), (says(""), "not be used")])
def test_the_answer_says_why_the_synthesizer_failed(llm, response, why):
    llm.reply = model(synthesizer=response)
    trace = LiveRun(quick(), model=True).result(30)
    assert trace.outcome == "complete"
    assert why in render(trace.answer.notice, "en")


def test_a_live_run_s_report_does_not_promise_to_repeat_it(llm):
    report = report_html(LiveRun(quick(), model=True).result(30), "en")
    assert "cannot be repeated exactly" in report
    assert "repeat this run" not in report
