"""Traces in the shapes that each library writes them."""

import csv
import io
import json

import pytest

from engine.importing import as_rows, summarise
from engine.importing.outcomes import error_in
from engine.inputs import InputError
from tests.support.trace_files import Made, figures, flat_span, otlp_span, read

TRACEBACK = 'Traceback (most recent call last):\n  File "quota/network.py", line 9, in run\n'
PAUSE = "(Interrupt(value='ok?', id='80'),)"


def message(content, status="success"):
    return {"content": content, "type": "tool", "name": "stock", "tool_call_id": "c1", "status": status}


def times(number, start="start_time", end="end_time"):
    return {start: f"2026-05-01T09:00:0{number}.000Z", end: f"2026-05-01T09:00:0{number}.250Z"}


def exception(error):
    return [{"name": "exception", "attributes": {"exception.type": error[0], "exception.message": error[1]}}]


def otel(number, error, attributes, name="stock"):
    status = {"status_code": "ERROR", "description": error[1]} if error else {"status_code": "UNSET"}
    span = {"name": name, "context": {"trace_id": "t", "span_id": f"s{number}"}, "kind": "SpanKind.INTERNAL"}
    return span | times(number) | {"status": status, "attributes": attributes, "events": error and exception(error)}


def langfuse(number, output, error):
    span = {"id": f"o{number}", "traceId": "t", "type": "TOOL", "name": "stock", "latency": 0.25, "output": output}
    failure = {"level": "ERROR", "statusMessage": error[1]} if error else {"level": "DEFAULT", "statusMessage": None}
    return span | times(number, "startTime", "endTime") | failure


def langsmith(number, output, error):
    run = {"id": f"r{number}", "name": "stock", "run_type": "tool", "tags": ["seq:step:1"], "parent_run_id": "root"}
    told = error and f"{error[0]}({error[1]!r}){TRACEBACK}"
    return run | times(number) | {"error": told, "outputs": {"output": output}, "events": [{"name": "start"}]}


def mlflow(number, output, error):
    return otel(number, error, {"mlflow.spanType": '"TOOL"', "mlflow.spanOutputs": json.dumps(output)})


def openllmetry(number, output, error):
    saved = {"output": {"lc": 1, "type": "constructor", "kwargs": output}, "kwargs": {"color": "green"}}
    attributes = {"span.kind": "tool", "entity.name": "stock", "entity.output": json.dumps(saved)}
    return otel(number, error, {f"traceloop.{key}": value for key, value in attributes.items()}, "stock.tool")


def openinference(number, output, error):
    saved = json.dumps({"type": "tool", "data": output})
    return otel(number, error, {"openinference.span.kind": "TOOL", "output.value": saved})


def openai_agents(number, output, error):
    data = {"type": "function", "name": "stock", "output": str(output)}
    failure = error and {"message": "Error running tool (non-fatal)", "data": {"error": error[1]}}
    span = {"object": "trace.span", "id": f"s{number}", "span_data": data, "error": failure}
    return span | times(number, "started_at", "ended_at")


def strands(number, output, error):
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.status": output["status"] if output else "error",
    }
    span = otel(number, error, attributes, "execute_tool stock")
    choice = {"name": "gen_ai.choice", "attributes": {"message": json.dumps([{"text": output and output["content"]}])}}
    return span | {"events": [choice, *(span["events"] or ())]}


PRODUCERS = {
    langfuse: lambda spans: {"trace": {"id": "t"}, "observations": spans},
    langsmith: lambda spans: {"id": "root", "run_type": "chain", "child_runs": spans} | times(0),
    mlflow: lambda spans: {"info": {}, "data": {"spans": spans}},
    openllmetry: list,
    openinference: list,
    openai_agents: lambda spans: {"data": [{"object": "trace", "id": "t"}, *spans]},
    strands: list,
}
ENDINGS = [
    (message("41 in stock"), None),
    (None, ("TimeoutError", "the depot timed out")),
    (message("permission denied", "error"), None),
    (message('{"error": "rate limit reached"}'), None),
    (message("Error: connection refused"), None),
    (None, ("GraphInterrupt", PAUSE)),
]
KINDS = [None, "timeout", "refusal", "rate_limit", "connection"]


def spans_of(producer):
    return [producer(number, *ending) for number, ending in enumerate(ENDINGS, 1)]


def remarks(imported):
    return {note.key.rpartition(".")[2]: note.values["count"] for note in imported.notes}


@pytest.mark.parametrize("producer", PRODUCERS)
def test_every_producer_gives_the_same_calls(producer):
    imported = read(PRODUCERS[producer](spans_of(producer)))
    assert [(call.tool, call.duration_ms, call.failure) for call in imported.calls] == [
        ("stock", 250, kind) for kind in KINDS
    ]
    assert remarks(imported) == {"guessed": 2, "paused": 1}


@pytest.mark.parametrize("producer", [langfuse, langsmith, openinference])
def test_and_so_does_its_table(producer):
    rows = spans_of(producer)
    if producer is openinference:
        columns = [{f"attributes.{key}": value for key, value in row.pop("attributes").items()} for row in rows]
        rows = [row | more | {"status": row["status"]["status_code"]} for row, more in zip(rows, columns, strict=True)]
    text = io.StringIO()
    cells = ([cell if isinstance(cell, str | None) else json.dumps(cell) for cell in row.values()] for row in rows)
    csv.writer(text).writerows([rows[0], *cells])
    assert [(call.duration_ms, call.failure) for call in read(text.getvalue()).calls] == [(250, kind) for kind in KINDS]


def test_only_the_tool_rows_of_a_table_of_spans_are_calls():
    table = "Name;Span Kind;Status;Latency (ms)\nplan;LLM;ERROR;9\na;TOOL;UNSET;1,5\na;tool;503;2,5\na;TOOL;queued;2"
    assert figures(table) == {"a": (3, 1, 2)}
    assert remarks(read(table)) == {"other_spans": 1, "unclear_status": 1}
    with pytest.raises(InputError, match="no tool calls"):
        read("name,span_kind,status,latency_ms\nplan,LLM,OK,9")


def test_a_column_of_other_types_drops_no_row():
    assert figures("tool,type,status,ms\na,agent,ok,5\na,api,error,5") == {"a": (2, 1, 5)}
    assert figures("tool,type,status,ms\na,tool,ok,5\na,mcp,error,5") == {"a": (2, 1, 5)}


def test_a_strands_call_with_no_verdict_has_paused():
    attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.system": "strands-agents"}
    asked = {"events": [{"name": "gen_ai.tool.message", "attributes": {"content": "{}"}}]}
    imported = read([otel(1, None, attributes) | asked, strands(2, *ENDINGS[0])])
    assert (len(imported.calls), remarks(imported)) == (1, {"paused": 1})


def test_an_openai_call_with_no_output_has_paused_if_it_is_made_again_and_is_in_doubt_otherwise():
    spans = [openai_agents(number, None, None) for number in (1, 2, 3)]
    for span, (order, output) in zip(spans, [(7, None), (7, "refunded"), (8, None)], strict=True):
        span["span_data"] |= {"input": json.dumps({"order": order}), "output": output}
    imported = read(spans)
    assert (len(imported.calls), remarks(imported)) == (2, {"paused": 1, "no_output": 1})


@pytest.mark.parametrize(
    ("output", "guess"),
    [
        ("content='no stock' name='a' tool_call_id='c' status='error'", False),
        ({"content": [{"type": "text", "text": "no"}], "isError": True}, False),
        ("{'error': 'no'}", True),
        ({"success": False, "message": "no"}, True),
        ('"Error: no"', True),
        ("ValueError('no')", True),
        ("An error occurred while running the tool.", True),
        ("오류: 연결 실패", True),
        ({"update": {"messages": [message("no stock", "error")]}}, False),
        ("meta=None content=[TextContent(type='text', text='no')] isError=True", False),
        ({"errors": [{"message": "no"}], "data": None}, True),
        ('{"statusCode": 503, "body": ""}', True),
        ({"error_message": "no"}, True),
        ("Tool execution failed: no", True),
        ({"errors": [{"line": 3}], "file": "a.py"}, None),
        ({"status_code": 200}, None),
        ([message("41 in stock")], None),
        ("Error rates are low", None),
        ("Errors: 0", None),
        ({"order": 7, "status": "failed"}, None),
        ({"error": "None"}, None),
        ("content='fine, no error' name='a' tool_call_id='c'", None),
    ],
)
def test_what_counts_as_a_returned_error_and_when_that_is_a_guess(output, guess):
    reported = error_in(output)
    assert (reported and reported.guess) is guess


def nested(outer, *inner):
    return [otlp_span(outer, 1), {"traceId": "ab" * 16, "spanId": "x", "parentSpanId": f"{1:016x}"}] + [
        otlp_span(call, number, parentSpanId="x") for number, call in enumerate(inner, 2)
    ]


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        (nested(Made("a"), Made("a")), [("a", 1, None)]),
        (nested(Made("a", error="KeyError"), Made("a")), [("a", 1, "KeyError")]),
        (nested(Made("a"), Made("a", error="ReadTimeout"), Made("a", 150)), [("a", 1, "ReadTimeout"), ("a", 2, None)]),
        (nested(Made("a"), Made("b", 5)), [("a", 1, None), ("b", 1, None)]),
        (nested(Made("a"), Made("a", 5), Made("a", 50)), [("a", 1, None)] * 3),
    ],
    ids=["twice", "failed outside", "retried inside", "another tool", "calls itself"],
)
def test_a_span_inside_a_span_of_the_same_tool(spans, expected):
    assert [(row.target, row.attempt, row.error) for row in as_rows(read(spans).calls)] == expected


def test_two_tracers_side_by_side_report_one_call_but_parallel_calls_are_two():
    first, second = [otlp_span(Made("a"), number) for number in (1, 2)], flat_span(Made("a", 1, 98, "KeyError"), 3)
    assert figures(first) == {"a": (2, 0, 100)}
    imported = read([*first, second])
    assert (summarise(imported.calls)[0].kinds, len(imported.calls), remarks(imported)) == (
        {"bug": 1},
        2,
        {"doubles": 1},
    )
