"""Seeded: every run tries the same examples."""

import csv
import io
import json
import statistics

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from engine.agent import run
from engine.fitting import fit_scenario
from engine.importing import MAX_DEPTH, as_rows, summarise
from engine.importing.files import nested_too_deeply
from engine.inputs import InputError
from engine.scenario import dump_scenario, parse_scenario
from engine.text import render
from tests.support.trace_files import FORMS, Made, figures, flat_span, read

NAMES = st.sampled_from(["search", "재고 조회", "a,b;c", 'say "hi"', "결제|환불", "tool"])
ERRORS = st.sampled_from([None, None, "TimeoutError", "KeyError"])
CALLS = st.lists(st.builds(Made, NAMES, st.integers(0, 10**8), st.integers(0, 10**6), ERRORS), min_size=1, max_size=12)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text('a2.[]{}"\\', max_size=6)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('k"]', max_size=2), inner),
    max_leaves=6,
)


def quick(examples):
    return lambda test: seed(6)(settings(max_examples=examples, deadline=None, database=None)(test))


def expected(calls, scale=1):
    return {
        tool: (
            sum(call.tool == tool for call in calls),
            sum(call.tool == tool and bool(call.error) for call in calls),
            pytest.approx(statistics.median(call.duration_ms for call in calls if call.tool == tool) * scale),
        )
        for tool in {call.tool for call in calls}
    }


def is_read_whole_or_refused(content):
    try:
        imported = read(content)
    except InputError as error:
        return bool(render(error.message, "ko"))
    rows = as_rows(imported.calls)
    json.dumps([(row.args, row.start, row.duration, row.wait) for row in rows], allow_nan=False)
    return len(rows) == len(imported.calls) and bool(fit_scenario(summarise(imported.calls)).scenario.tools)


@quick(80)
@given(CALLS, st.sampled_from(list(FORMS)))
def test_any_calls_in_any_form_are_counted_as_they_were_made(calls, form):
    assert figures(FORMS[form](calls)) == expected(calls)


@quick(120)
@given(
    CALLS,
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
    st.sampled_from([("ok", "error"), ("OK", "Failed"), ("200", "503"), ("성공", "실패")]),
    st.sampled_from(["utf-8", "utf-8-sig", "cp949", "utf-16"]),
    st.sampled_from([[], [["5월 호출"], []]]),
    st.permutations(range(3)),
    st.sampled_from(["\n", "\r\n", "\r\n\r\n"]),
)
def test_however_a_csv_is_saved_no_call_changes(calls, separator, mark, words, encoding, title, order, line_end):
    rows = [[call.tool, words[bool(call.error)], f"{call.duration_ms / 100:.2f}".replace(".", mark)] for call in calls]
    table = [[row[index] for index in order] for row in [["Tool", "Status", "Duration_ms"], *rows]]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(title + table)
    assert figures(text.getvalue().encode(encoding)) == expected(calls, scale=0.01)


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


@quick(300)
@given(st.sampled_from([form for form in FORMS if form not in ("otlp lines", "console")]), st.data())
def test_any_value_in_any_place_is_read_or_refused(form, data):
    document = FORMS[form]([Made("a", error="KeyError")])
    node, key = data.draw(st.sampled_from(list(places(document))))
    node[key] = data.draw(VALUES)
    assert is_read_whole_or_refused(document)


@quick(300)
@given(st.integers(0, 4), st.text("0123456789.,e-+: /'\"\n\r\0²٣ms오후", max_size=10))
def test_any_text_in_any_cell_is_read_or_refused(column, text):
    cells = ["a", "error", "5", "1", "oops"]
    cells[column] = text
    assert is_read_whole_or_refused("tool;status;duration_ms;start;error\n" + ";".join(cells))


@quick(60)
@given(st.lists(st.tuples(st.text(max_size=4), st.sampled_from([1, 99, 101, 400]), st.integers(0, 10**10)), min_size=1))
def test_any_names_and_times_fit_a_scenario_that_can_be_saved_and_run(tools):
    calls = [Made(case(name * repeats), 0, took) for name, repeats, took in tools for case in (str, str.upper)]
    fit = fit_scenario(summarise(read([flat_span(call, number) for number, call in enumerate(calls)]).calls))
    scenario = parse_scenario(dump_scenario(fit.scenario))
    assert {item.id for item in run(scenario, listener=None).items} == set(fit.tools)
    assert sum(tool.count for tool in fit.tools.values()) == len(calls)


def depth(value):
    inner = value.values() if isinstance(value, dict) else value
    return 1 + max(map(depth, inner), default=0) if isinstance(value, dict | list) else 0


@quick(100)
@given(VALUES, st.integers(0, 1))
def test_depth_is_measured_exactly(value, excess):
    around = MAX_DEPTH - depth(value) + excess
    assert nested_too_deeply("[" * around + json.dumps(value) + "]" * around) == bool(excess)
