"""The same tool calls, written in each form of trace file."""

import base64
import json
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from engine.importing import import_bytes, summarise

ORIGIN = datetime(2026, 5, 1, 9, tzinfo=UTC)
ORIGIN_MS = int(ORIGIN.timestamp()) * 1000
TRACE = "ab" * 16


class Made(NamedTuple):
    tool: str
    start_ms: int = 0
    duration_ms: int = 100
    error: str | None = None


def read(content):
    """Import bytes, a text, or data to be written as JSON."""
    if not isinstance(content, bytes | str):
        content = json.dumps(content)
    return import_bytes(content if isinstance(content, bytes) else content.encode())


def figures(content):
    return {tool.name: (len(tool.calls), tool.failures, tool.p50_ms) for tool in summarise(read(content).calls)}


def otlp_span(call, number=1, attributes=(), **fields):
    values = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": call.tool, **dict(attributes)}
    if call.error:
        values["error.type"] = call.error
    return {
        "traceId": TRACE,
        "spanId": f"{number:016x}",
        "name": f"execute_tool {call.tool}",
        "startTimeUnixNano": str((ORIGIN_MS + call.start_ms) * 10**6),
        "endTimeUnixNano": str((ORIGIN_MS + call.start_ms + call.duration_ms) * 10**6),
        "attributes": [
            {"key": key, "value": value if isinstance(value, dict) else {"stringValue": value}}
            for key, value in values.items()
            if value is not None
        ],
        "status": {"code": 2} if call.error else {},
    } | fields


def otlp_document(spans):
    return {"resourceSpans": [{"resource": {}, "scopeSpans": [{"scope": {"name": "test"}, "spans": spans}]}]}


def _otlp_spans(calls):
    return [otlp_span(call, number) for number, call in enumerate(calls, 1)]


def _protobuf_json(span):
    ids = {key: base64.b64encode(bytes.fromhex(span[key])).decode() for key in ("traceId", "spanId")}
    times = {key: int(span[key]) for key in ("startTimeUnixNano", "endTimeUnixNano")}
    return span | ids | times | {"status": {"code": "STATUS_CODE_ERROR" if span["status"] else "STATUS_CODE_OK"}}


def _jaeger_span(call, number):
    tags = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": call.tool}
    fields = [{"key": "event", "value": "exception"}, {"key": "exception.type", "value": call.error}]
    return {
        "traceID": TRACE,
        "spanID": f"{number:016x}",
        "operationName": "run",
        "references": [],
        "startTime": (ORIGIN_MS + call.start_ms) * 1000,
        "duration": call.duration_ms * 1000,
        "tags": [{"key": key, "value": value} for key, value in (tags | {"error": bool(call.error)}).items()],
        "logs": [{"fields": fields}] if call.error else [],
    }


def _iso(milliseconds):
    return (ORIGIN + timedelta(milliseconds=milliseconds)).isoformat().replace("+00:00", "Z")


def flat_span(call, number=1, attributes=(), **fields):
    return {
        "name": "step",
        "context": {"trace_id": TRACE, "span_id": f"{number:016x}"},
        "start_time": _iso(call.start_ms),
        "end_time": _iso(call.start_ms + call.duration_ms),
        "status_code": "ERROR" if call.error else "OK",
        "attributes": {"openinference.span.kind": "TOOL", "tool.name": call.tool, **dict(attributes)},
        "events": [{"name": "exception", "attributes": {"exception.type": call.error}}] if call.error else [],
    } | fields


def _flat_spans(calls):
    return [flat_span(call, number) for number, call in enumerate(calls, 1)]


def _phoenix(span):
    return span | {"span_kind": "TOOL", "attributes": {"tool": {"name": span["attributes"]["tool.name"]}}}


def _console(span):
    return {key: span[key] for key in span if key != "status_code"} | {"status": {"status_code": span["status_code"]}}


def _data_frame(span, call):
    columns = {f"attributes.{key}": value for key, value in span["attributes"].items()}
    times = {"start_time": ORIGIN_MS + call.start_ms, "end_time": ORIGIN_MS + call.start_ms + call.duration_ms}
    kept = {key: span[key] for key in ("name", "status_code", "events")}
    return kept | columns | times | {"context.span_id": span["context"]["span_id"]}


def _javascript(span, call):
    times = {"timestamp": (ORIGIN_MS + call.start_ms) * 1000, "duration": call.duration_ms * 1000}
    kept = {key: span[key] for key in ("name", "attributes", "events")}
    return kept | times | {"traceId": TRACE, "id": span["context"]["span_id"], "status": {"code": 2 * bool(call.error)}}


FORMS = {
    "otlp": lambda calls: otlp_document(_otlp_spans(calls)),
    "otlp list": lambda calls: [otlp_document([span]) for span in _otlp_spans(calls)],
    "otlp lines": lambda calls: "\r\n".join(json.dumps(otlp_document([span])) for span in _otlp_spans(calls)),
    "otlp base64": lambda calls: otlp_document([_protobuf_json(span) for span in _otlp_spans(calls)]),
    "tempo": lambda calls: {"batches": [{"instrumentationLibrarySpans": [{"spans": _otlp_spans(calls)}]}]},
    "jaeger": lambda calls: {"data": [{"spans": [_jaeger_span(call, n) for n, call in enumerate(calls, 1)]}]},
    "flat": _flat_spans,
    "phoenix": lambda calls: {"data": [_phoenix(span) for span in _flat_spans(calls)]},
    "console": lambda calls: "\n".join(json.dumps(_console(span), indent=4) for span in _flat_spans(calls)),
    "data frame": lambda calls: list(map(_data_frame, _flat_spans(calls), calls)),
    "javascript": lambda calls: list(map(_javascript, _flat_spans(calls), calls)),
}
