"""An item is confirmed only if its fact covers what was asked."""

import re
from pathlib import Path

import pytest

from engine.agent import run
from tests.support.scenarios import always, answer, ask, ids, scenario


def questions(file):
    """Each with the words of the heading that it stands under."""
    for line in (Path(__file__).parent / "questions" / file).read_text("utf-8").splitlines()[1:]:
        if line.startswith("["):
            story, *items = line.strip("[]").split()
        else:
            yield line, story, items


def confirmed(trace):
    return [item.id for item in trace.items if item.status == "confirmed"]


@pytest.mark.parametrize(("question", "story", "items"), list(questions("answered.txt")))
def test_an_ordinary_question_is_answered_in_full(question, story, items):
    trace = ask(question, story)
    assert confirmed(trace) == ids(trace.items) == items and "not understood" not in answer(trace)


@pytest.mark.parametrize(("question", "story", "_"), list(questions("refused.txt")))
def test_a_question_that_no_fact_covers_confirms_nothing_and_writes_nothing(question, story, _):
    trace = ask(question, story)
    assert (confirmed(trace), trace.effects) == ([], []) and "can answer" in answer(trace)


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize(
    ("question", "story", "count"),
    [
        ("Does the Leaf 6 have GPS?", "shop", 4),
        ("Does the Leaf 6 have GPS?", "price", 2),
        ("핏5 경쟁사 평점 알려줘", "shop", 2),
        ("How long do refunds and repairs take?", "shop", 2),
        ("Schedule work on 2027-01-12", "leave", 2),
    ],
)
def test_the_nearest_questions_that_are_offered_are_answered(question, story, count, language):
    offered = re.findall("[“‘](.+?)[”’]", answer(ask(question, story, language=language)))
    assert [ask(each, story).outcome for each in offered] == ["complete"] * count


@pytest.mark.parametrize(
    ("question", "items"),
    [
        ("Fit 5 stock and Fit 3 price", ["stock"]),
        ("What are the competitors' price and rating for the Fit 5?", ["market"]),
        ("핏5 경쟁사 가격과 평점 알려줘", ["market"]),
    ],
)
def test_a_part_about_another_product_or_seller_does_not_get_our_fact(question, items):
    assert confirmed(ask(question)) == items


@pytest.mark.parametrize(
    ("tool", "copy", "question", "is_used"),
    [
        ("run_pandas", "Fit 5: 41 in stock.", "How many Fit 5 are in stock?", True),
        ("run_pandas", "41 in stock.", "How many Leaf 6 are in stock?", True),
        ("run_pandas", "Fit 5: 41 in stock.", "How many Leaf 6 are in stock?", False),
        ("run_pandas", "Fit 9: 41 in stock.", "How many Fit 5 are in stock?", False),
        ("run_pandas", "Fit 5: 41 in stock.", "What is the Fit 5's reorder point?", False),
        ("get_product_info", "핏5 가격은 41,000원입니다.", "Fit 5 rating", False),
        ("search_docs", "The battery lasts 41 hours.", "What is the return policy?", False),
        ("search_docs", "Returns are taken for 41 days.", "What is the return policy?", True),
    ],
)
def test_a_saved_copy_answers_only_the_question_that_it_was_saved_for(tool, copy, question, is_used):
    trace = run(scenario(question=question, **{tool: always("connection", saved_copy={"fact": copy})}))
    assert [item.status for item in trace.items] == ["stale" if is_used else "unconfirmed"]
    assert ("41" in answer(trace)) == is_used
