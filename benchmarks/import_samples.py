"""Large files in each form. Every span is a tool call, so the importer can skip none."""

import json
import random
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

TOOLS = 20
FAILING = 0.1
CALLS_A_TRACE = 10
ORIGIN_US = 1_780_000_000_000_000


class Sample(NamedTuple):
    trace: str
    span: str
    tool: str
    start_us: int
    took_us: int
    args: str
    error: str | None


def samples(count: int, tools: int = TOOLS, calls_a_trace: int = CALLS_A_TRACE) -> Iterator[Sample]:
    luck = random.Random(0)
    for number in range(count):
        yield Sample(
            f"{number // calls_a_trace + 1:032x}",
            f"{number + 1:016x}",
            f"tool_{luck.randrange(tools)}",
            ORIGIN_US + 50_000 * number,
            round(luck.lognormvariate(12, 0.6)),
            json.dumps({"order": number}),
            f"order {number}: the service did not answer and timed out" if luck.random() < FAILING else None,
        )


def otlp(count: int, tools: int = TOOLS, calls_a_trace: int = CALLS_A_TRACE) -> str:
    spans = [
        {
            "traceId": call.trace,
            "spanId": call.span,
            "name": f"execute_tool {call.tool}",
            "startTimeUnixNano": str(1000 * call.start_us),
            "endTimeUnixNano": str(1000 * (call.start_us + call.took_us)),
            "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in _gen_ai(call).items()],
            "status": {"code": 2, "message": call.error} if call.error else {},
        }
        for call in samples(count, tools, calls_a_trace)
    ]
    return _compact({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})


def jaeger(count: int) -> str:
    spans = [
        {
            "traceID": call.trace,
            "spanID": call.span,
            "operationName": f"execute_tool {call.tool}",
            "startTime": call.start_us,
            "duration": call.took_us,
            "tags": [
                {"key": key, "value": value}
                for key, value in (_gen_ai(call) | ({"error": True} if call.error else {})).items()
            ],
        }
        for call in samples(count)
    ]
    return _compact({"data": [{"spans": spans}]})


def flat(count: int) -> str:
    return _compact(
        [
            {
                "name": call.tool,
                "context": {"trace_id": call.trace, "span_id": call.span},
                "start_time": _iso(call.start_us),
                "end_time": _iso(call.start_us + call.took_us),
                "status_code": "ERROR" if call.error else "OK",
                "status_message": call.error or "",
                "attributes": {"openinference.span.kind": "TOOL", "tool.name": call.tool, "input.value": call.args},
            }
            for call in samples(count)
        ]
    )


def bare(count: int) -> str:
    """With no ids or arguments, `json.load` has least to do and the importer hardly less than before."""
    return _compact(
        [
            {
                "start_time": _iso(call.start_us),
                "end_time": _iso(call.start_us + call.took_us),
                "status_code": "ERROR" if call.error else "OK",
                "attributes": {"openinference.span.kind": "TOOL", "tool.name": call.tool},
            }
            for call in samples(count)
        ]
    )


def csv(count: int) -> str:
    rows = (
        f"{call.tool},{'error' if call.error else 'ok'},{call.took_us / 1000},{_iso(call.start_us)},{call.error or ''}"
        for call in samples(count)
    )
    return "\n".join(["tool,status,duration_ms,start,error", *rows])


JSON_FORMS: dict[str, Callable[[int], str]] = {
    "OTLP": otlp,
    "OTLP, a trace for each call and a tool for ten": lambda count: otlp(count, tools=count // 10, calls_a_trace=1),
    "Jaeger": jaeger,
    "flat": flat,
    "flat and bare": bare,
}


def _gen_ai(call: Sample) -> dict[str, Any]:
    return {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": call.tool,
        "gen_ai.tool.call.arguments": call.args,
    }


def _iso(microseconds: int) -> str:
    return datetime.fromtimestamp(microseconds / 1e6, UTC).isoformat()


def _compact(data: object) -> str:
    return json.dumps(data, separators=(",", ":"))
