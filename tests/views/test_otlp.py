"""The export is read back with OpenTelemetry's own definitions, which refuse unknown fields and wrong types."""

import base64
import json
from datetime import datetime

import pytest
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status, TracesData

from engine.agent import run
from engine.presets import presets
from engine.scenario import make_scenario
from engine.trace import Row
from engine.views import trace_as_otlp


def spans_of(trace):
    def ids_as_protobuf_writes_them(table):
        ids = table.keys() & {"traceId", "spanId", "parentSpanId"}
        return table | {key: base64.b64encode(bytes.fromhex(table[key])).decode() for key in ids}

    document = json.loads(json.dumps(trace_as_otlp(trace), allow_nan=False), object_hook=ids_as_protobuf_writes_them)
    return list(ParseDict(document, TracesData()).resource_spans[0].scope_spans[0].spans)


def attributes(span):
    return {entry.key: getattr(entry.value, entry.value.WhichOneof("value")) for entry in span.attributes}


@pytest.mark.parametrize("name", presets())
def test_each_attempt_is_one_span_with_its_times_parent_and_status(name):
    trace = run(presets()[name].scenario, listener=None)
    spans = spans_of(trace)
    span_ids = {row.id: span.span_id for row, span in zip(trace.rows, spans, strict=True)}
    assert len(set(span_ids.values())) == len(spans)
    origin = spans[0].start_time_unix_nano
    assert origin / 1e9 == pytest.approx(datetime.fromisoformat(trace.started_at).timestamp(), abs=1e-3)
    for row, span in zip(trace.rows, spans, strict=True):
        assert (span.trace_id.hex(), len(span.span_id)) == (trace.trace_id, 8)
        assert span.parent_span_id == span_ids.get(row.parent, b"")
        assert (span.start_time_unix_nano - origin) / 1e9 == pytest.approx(row.start)
        assert (span.end_time_unix_nano - origin) / 1e9 == pytest.approx(row.end)
        assert (span.status.code == Status.STATUS_CODE_ERROR) == (row.outcome == "failed")
        assert attributes(span).get("error.type") == row.error


def test_tools_and_agents_follow_the_genai_conventions():
    trace = run(make_scenario({"tools": {"search_web": {"script": ["connection", "ok"]}}}), listener=None)
    spans = spans_of(trace)
    failed, worked = (attributes(span) for span in spans if span.name == "execute_tool search_web")
    expected = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "search_web",
        "gen_ai.agent.name": "market_researcher",
        "error.type": "ConnectionError",
        "resilience.attempt": 1,
        "resilience.wait": 0.5,
        "resilience.injected": True,
    }
    assert expected.items() <= failed.items()
    assert json.loads(worked["gen_ai.tool.call.arguments"]) == trace.rows_for("search_web")[1].args
    assert failed["gen_ai.tool.call.id"] == worked["gen_ai.tool.call.id"]
    assert "gen_ai.tool.call.result" in worked.keys() - failed.keys()
    (worker,) = (span for span in spans if span.name == "invoke_agent market_researcher")
    assert attributes(worker)["gen_ai.operation.name"] == "invoke_agent"


def test_a_request_to_a_model_is_a_client_span():
    trace = run(make_scenario({}), listener=None)
    trace.live_model, trace.rows = True, [Row(1, None, 1, "model", "some-model", outcome="ok")]
    (span,) = spans_of(trace)
    assert (span.name, span.kind) == ("chat some-model", Span.SPAN_KIND_CLIENT)
    assert attributes(span)["gen_ai.request.model"] == "some-model"


def test_no_secret_is_exported():
    trace = run(make_scenario({"question": "Market price? password: hunter2!"}), listener=None)
    exported = json.dumps(trace_as_otlp(trace))
    assert "[masked]" in exported and "hunter2" not in exported
