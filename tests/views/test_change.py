import pytest

from engine.agent import run
from engine.scenario import make_scenario
from engine.text import render
from engine.views import change_line

LOST_REPLY = {"writes": True, "script": ["lost_reply"], "retry": {"timeout": 1}}


def traced(orders=None, **defences):
    tools = {"orders": {"script": ["connection"] * 3} | (orders or {}), "stock": {}}
    return run(make_scenario({"story": "custom", "tools": tools, "defences": defences}), listener=None)


GAP, PATIENT = traced(), traced({"retry": {"attempts": 4}})
GUESS = traced(describe_failures=False)
CRASH = traced({"script": ["bug"]}, catch_tool_errors=False, isolate_workers=False)


@pytest.mark.parametrize(
    ("before", "after", "line"),
    [
        (GAP, PATIENT, "1 of 2 → 2 of 2 confirmed, 3.9 → 6.2 s"),
        (GAP, GAP, "Still 1 of 2 confirmed, still 3.9 s"),
        (GAP, GUESS, "Still 1 of 2 confirmed, still 3.9 s, now misleading"),
        (GUESS, PATIENT, "1 of 2 → 2 of 2 confirmed, 3.9 → 6.2 s, no longer misleading"),
        (GAP, traced({"saved_copy": {"age": 60}}), "Still 1 of 2 confirmed, still 3.9 s, 0 → 1 from a saved copy"),
        (GUESS, CRASH, f"1 of 2 confirmed → no answer, 3.9 → {CRASH.duration} s"),
        (CRASH, GAP, f"No answer → 1 of 2 confirmed, {CRASH.duration} → 3.9 s"),
        (CRASH, CRASH, f"Still no answer, still {CRASH.duration} s"),
    ],
)
def test_the_line_says_what_was_gained_and_what_it_cost(before, after, line):
    assert render(change_line(before, after), "en") == line


def test_a_second_write_is_told_though_the_answer_looks_the_same():
    line = change_line(traced(LOST_REPLY), traced(LOST_REPLY, idempotency_keys=False))
    assert render(line, "en").endswith("writes 1 → 2")
