"""Which of several results confirm an item, when a model calls one tool more than once."""

from engine.agent import ToolCall
from engine.agent.evidence import distinct
from engine.stories import ToolResult
from engine.text import literal, render
from tests.support.scenarios import FakeModel, always, verdict


def result(text, *about):
    return ToolResult(literal(text), about=frozenset(about))


def test_the_latest_on_each_subject_is_listed_unless_another_covers_it():
    old, new, other, both = result("old", "a"), result("new", "a"), result("other", "b"), result("both", "a", "b")
    assert distinct([old, other, new], None) == [new, other]
    assert distinct([new, other, both], None) == [both]
    assert distinct([new, other, both], best=new) == [new, both]


def test_a_fresh_result_beats_a_later_saved_copy():
    lookup = ToolCall("get_product_info", {"name": "Fit 5"})
    faults = always("bug", script=["ok"], saved_copy={})
    trace = FakeModel(["product_specialist"], [lookup, lookup]).run(get_product_info=faults)
    assert verdict(trace, "price") == ("confirmed", None)


def test_no_copy_was_kept_of_a_request_that_finds_nothing():
    lookup = ToolCall("search_docs", {"query": "zeppelins"})
    trace = FakeModel(["policy_officer"], [lookup]).run(search_docs=always("bug", saved_copy={}))
    assert verdict(trace, "battery") == ("unconfirmed", "permanent_error")


def test_what_was_found_on_another_topic_is_shown_under_its_own_name():
    trace = FakeModel(["policy_officer"], [ToolCall("search_docs", {"query": "returns policy"})]).run()
    assert "What it did find (Returns)" in render(trace.item("battery").why, "en")
