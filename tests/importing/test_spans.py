import json

import pytest

from engine.fitting.upload import worst_runs
from engine.importing import MAX_DEPTH, as_rows
from engine.importing.calls import MAX_BYTES
from engine.inputs import InputError
from engine.text import render
from tests.support.trace_files import FORMS, Made, figures, flat_span, otlp_document, otlp_span, read

CALLS = [Made("search", 0, 100), Made("search", 500, 300, "TimeoutError"), Made("재고", 250, 40)]
SEARCH = Made("search")


def notes(content):
    return " ".join(render(note, "en") for note in read(content).notes)


def failure(span):
    return read([span]).calls[0].failure


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(form):
    imported = read(FORMS[form](CALLS))
    assert [(row.target, row.start, row.duration_ms, row.outcome, row.error) for row in as_rows(imported.calls)] == [
        ("search", 0, 100, "ok", None),
        ("재고", 0.25, 40, "ok", None),
        ("search", 0.5, 300, "failed", "TimeoutError"),
    ]
    assert imported.notes == []


@pytest.mark.parametrize("code", [2, 2.0, "2", "STATUS_CODE_ERROR", "Error"])
def test_the_status_error_in_each_spelling(code):
    assert failure(otlp_span(SEARCH, status={"code": code})) == "other"


@pytest.mark.parametrize("key", ["output.value", "gen_ai.tool.call.result", "gcp.vertex.agent.tool_response"])
@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ({"error": "rate limit reached"}, "rate_limit"),
        ({"error": {"code": 503}}, "connection"),
        ({"error": True}, "other"),
        ({"isError": True, "content": [{"text": "timed out"}]}, "timeout"),
        *(({"error": nothing}, None) for nothing in (None, "", " ", {}, [], False)),
        ({"rows": [{"error": "inside the data"}]}, None),
        ([{"error": "not an object"}], None),
        ('the word "error" in prose', None),
    ],
)
def test_an_error_returned_as_a_value_is_a_failure_under_an_ok_span(key, output, expected):
    assert failure(flat_span(SEARCH, attributes={key: json.dumps(output)})) == expected
    assert failure(flat_span(SEARCH, attributes={key: output})) == expected


def test_an_output_in_otlp_s_own_structure():
    output = {"kvlistValue": {"values": [{"key": "error", "value": {"stringValue": "quota used up"}}]}}
    assert failure(otlp_span(SEARCH, attributes={"gen_ai.tool.call.result": output})) == "quota"


def test_an_exception_is_a_failure_unless_the_status_overrules_it():
    raised = Made("search", error="KeyError")
    assert failure(flat_span(raised, status_code="UNSET")) == "bug"
    assert failure(flat_span(raised, status_code="OK")) is None


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (1_780_000_000.5, 1_780_000_000.75),
        (1_780_000_000_000_000, 1_780_000_000_250_000),
        ("1780000000000000000", "1780000000250000000"),
        (0, 0.25),
        (0, 250_000_000),
        ([1_780_000_000, 900_000_000], [1_780_000_001, 150_000_000]),
        ("2026-05-01 09:00:00", "2026-05-01T18:00:00.250000000+09:00"),
    ],
)
def test_a_flat_span_s_times_in_each_unit(start, end):
    assert figures([flat_span(SEARCH, start_time=start, end_time=end)]) == {"search": (1, 0, 250)}


def test_only_tool_spans_are_calls():
    model = otlp_span(Made("search", error="500"), 2, {"gen_ai.operation.name": "chat"}, name="chat")
    request = {"spanId": "03", "name": "GET", "status": {"code": 2}}
    summary = otlp_span(Made("(merged tools)"), 4)
    assert figures(otlp_document([otlp_span(SEARCH), model, request, summary])) == {"search": (1, 0, 100)}


def test_without_a_name_attribute_the_span_s_name_serves():
    assert list(figures([otlp_span(SEARCH, attributes={"gen_ai.tool.name": None})])) == ["search"]
    assert list(figures([flat_span(SEARCH, attributes={"tool.name": None})])) == ["step"]


def test_a_call_belongs_to_the_nearest_agent_above_it_and_a_loop_of_parents_ends():
    spans = [
        otlp_span(SEARCH, 1, parentSpanId="b"),
        otlp_span(SEARCH, 2, parentSpanId="x"),
        *(
            {"traceId": "ab" * 16, "spanId": own, "parentSpanId": parent, "name": name}
            for own, parent, name in [
                ("b", "c", "chat"),
                ("c", "d", "invoke_agent buyer"),
                ("d", "", "invoke_agent boss"),
                ("x", "y", "loop"),
                ("y", "x", "loop"),
            ]
        ),
    ]
    assert [row.worker for row in as_rows(read(spans).calls)] == ["buyer", None]


def test_traces_with_the_most_failures_come_first():
    spans = [otlp_span(call, traceId=trace) for call, trace in zip(CALLS, "aba", strict=True)]
    assert [(run.id, run.count, run.failures) for run in worst_runs(read(spans).calls)] == [
        ("b", 1, 1),
        ("a", 2, 0),
    ]


def test_what_is_odd_is_counted_and_told():
    spans = [otlp_span(SEARCH), otlp_span(SEARCH, endTimeUnixNano="0"), otlp_span(Made("search", 0, -5), 3), {"a": 1}]
    assert figures(spans) == {"search": (3, 0, 100)}
    assert [note.key.rpartition(".")[2] for note in read(spans).notes] == ["repeats", "strangers", "untimed"]
    assert "2 calls have no end" in notes(spans)


@pytest.mark.parametrize("attributes", [{}, {"gen_ai.tool.call.id": "c1"}])
def test_a_span_that_was_exported_twice_counts_once_with_one_note(attributes):
    imported = read([otlp_span(SEARCH, 1, attributes), otlp_span(Made("b"), 2), otlp_span(SEARCH, 1, attributes)])
    assert (len(imported.calls), [note.key for note in imported.notes]) == (2, ["importing.note.copies"])


@pytest.mark.parametrize("wrapping", ["```json\n%s\n```", "// exported\n%s", "\ufeff%s\n\n"])
def test_json_as_it_is_pasted(wrapping):
    assert figures(wrapping % json.dumps([otlp_span(SEARCH)])) == {"search": (1, 0, 100)}


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (b"", "empty"),
        (b"\x1f\x8b\x08\x00\xff\xfe\x80", "Compressed files are not read"),
        ("Dear diary", "neither a trace"),
        ({"hello": 1}, "form of JSON is not read"),
        ([{"spanId": "1", "name": "GET"}], "no convention that is read"),
        ([{"spanId": "1", "name": "plan", "span_kind": "LLM"}], "no tool calls"),
        (b"PK\x03\x04\x14\x00", "Excel workbooks"),
        (b"\n\x81\x03\n\x1c\n\x1a\x12\x00", "protobuf"),
        ('{"data": []}\n{"data": [,]}', "line 2, column 11"),
        ('{"data": []}\n{"data": [{"na', "breaks off at line 2"),
        ([otlp_span(SEARCH), otlp_span(SEARCH, startTimeUnixNano="soon")], "Span 2, named 'execute_tool search'"),
        ([otlp_span(SEARCH, endTimeUnixNano="1e999999999")], "Span 1"),
        ('{"data": ' + "1" * 5000 + "}", "number too long"),
        ({"version": 2, "outcome": "complete", "attempts": []}, "newer release"),
    ],
)
def test_refusals_name_their_cause(content, told):
    with pytest.raises(InputError, match=told):
        read(content)


def test_size_is_checked_before_anything_is_read():
    with pytest.raises(InputError, match="50 MB"):
        read(b"\xff" * (MAX_BYTES + 1))


@pytest.mark.parametrize("opening", ["[", '{"data":', '[[], "]\\"]\\\\", '])
@pytest.mark.parametrize("depth", [MAX_DEPTH + 1, 300, 100_000])
def test_absurd_nesting_is_refused(opening, depth):
    with pytest.raises(InputError, match="nested more than 100"):
        read(opening * depth)


def test_nesting_up_to_the_limit_is_read_and_brackets_in_text_do_not_count():
    deep = '{"error": ' + "[" * 50_000
    span = json.dumps(flat_span(SEARCH, attributes={"input.value": deep, "output.value": deep}))
    around = MAX_DEPTH - 2
    assert [row.outcome for row in as_rows(read("[" * around + span + "]" * around).calls)] == ["ok"]
