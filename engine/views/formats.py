"""A trace for other programs: as the JSON that `run --json` prints, as CSV, and as OTLP.

The CSV has the JSON's rows under the same names. The OTLP has a span for each attempt, under OpenTelemetry's GenAI
conventions, and what those have no name for goes under `resilience.`.
"""

import json
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from typing import Any

from ..stories import friendly_name
from ..text import Language, printable_json, render, to_csv
from ..trace import Answer, Item, Recommendation, Row, Trace
from .answers import answer_text, item_text

JSON_VERSION = 1


def trace_as_json(trace: Trace, language: Language | None = None) -> dict[str, Any]:
    language = language or trace.language
    answer = trace.answer or Answer()
    return {
        "version": JSON_VERSION,
        "trace_id": trace.trace_id,
        "started_at": trace.started_at,
        "seed": trace.seed,
        "question": render(trace.question, language),
        "duration": trace.duration,
        "outcome": trace.outcome,
        "error": trace.error,
        "plan": trace.plan,
        "reports": [
            {"worker": report.worker, "task": render(report.task, language), "text": render(report.text, language)}
            for report in trace.reports
        ],
        "fallbacks": trace.fallbacks,
        "attempts": [row_as_json(row, language) for row in trace.rows],
        "items": [_item_as_json(item, language) for item in answer.items],
        "recommendations": [_recommendation_as_json(each, language) for each in answer.recommendations],
        "omitted": [_recommendation_as_json(each, language) for each in answer.omitted],
        "effects": [{"tool": effect.tool, "id": effect.id} for effect in trace.effects],
        "unsupported": answer.unsupported,
        "answer": answer_text(trace.answer, language) if trace.answer else None,
    }


def row_as_json(row: Row, language: Language) -> dict[str, Any]:
    return {
        "id": row.id,
        "parent": row.parent,
        "step": row.step,
        "layer": row.layer,
        "target": row.target,
        "worker": row.worker,
        "args": row.args,
        "attempt": row.attempt,
        "start": row.start,
        "duration_ms": row.duration_ms,
        "outcome": row.outcome,
        "error": row.error,
        "injected": row.injected,
        "wait": row.wait,
        "gave_up": row.gave_up,
        "result": render(row.result, language),
        "note": render(row.note, language) or None,
        "source": row.source if row.layer == "tool" else None,
    }


def _item_as_json(item: Item, language: Language) -> dict[str, Any]:
    return {
        "id": item.id,
        "status": item.status,
        "text": render(item_text(item), language),
        "worker": item.worker,
        "step": item.step,
        "reason": item.reason,
        # Runs stored before there were backups name no source.
        "source": item.source or ("tool" if item.status == "confirmed" else None),
        "links": [{"title": link.title, "url": link.url} for link in item.links],
    }


def _recommendation_as_json(recommendation: Recommendation, language: Language) -> dict[str, str]:
    return {"id": recommendation.id, "text": render(recommendation.text, language)}


def trace_as_csv(trace: Trace, language: Language) -> bytes:
    records = [
        row_as_json(row, language) | {"args": printable_json(row.args, indent=None), "trace_id": trace.trace_id}
        for row in trace.rows
    ]
    return to_csv(list(records[0]) if records else [], (record.values() for record in records))


SERVICE = "resilience-playground"
KIND_INTERNAL, KIND_CLIENT = 1, 3
STATUS_ERROR = 2

Attributes = Mapping[str, str | bool | int | float | None]


def trace_as_otlp(trace: Trace, language: Language | None = None) -> dict[str, Any]:
    language = language or trace.language
    since_epoch = datetime.fromisoformat(trace.started_at) - datetime.fromtimestamp(0, UTC)
    origin = since_epoch // timedelta(microseconds=1) * 1000
    spans = [_span(trace, row, origin, language) for row in trace.rows]
    # A span of its own for the run would not be an attempt, so the resource describes it.
    run = {
        "service.name": SERVICE,
        "resilience.question": render(trace.question, language),
        "resilience.run.outcome": trace.outcome,
        "resilience.run.error": trace.error,
    }
    scope = {"scope": {"name": SERVICE}, "spans": spans}
    return {"resourceSpans": [{"resource": {"attributes": _key_values(run)}, "scopeSpans": [scope]}]}


def _span(trace: Trace, row: Row, origin: int, language: Language) -> dict[str, Any]:
    result = render(row.result, language)
    convention = _convention(trace, row, result)
    start = origin + round(row.start * 1e9)
    span: dict[str, Any] = {
        # OTLP departs from protobuf's usual JSON in two ways: ids are hexadecimal, and enums are numbers.
        "traceId": trace.trace_id,
        "spanId": _span_id(trace, row.id),
        "name": f"{convention['gen_ai.operation.name']} {row.target}",
        "kind": KIND_CLIENT if row.layer == "model" else KIND_INTERNAL,
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start + round(row.duration * 1e9)),
        "attributes": _key_values({**convention, "error.type": row.error, **_retry_facts(row)}),
    }
    if row.parent is not None:
        span["parentSpanId"] = _span_id(trace, row.parent)
    # Success is left unset: OpenTelemetry keeps the status Ok for someone who overrules an error.
    if row.outcome == "failed":
        span["status"] = {"code": STATUS_ERROR, "message": result}
    return span


def _convention(trace: Trace, row: Row, result: str) -> Attributes:
    if row.layer == "tool":
        return {
            "gen_ai.operation.name": "execute_tool",
            # A backup is another service, whose failures are not the tool's.
            "gen_ai.tool.name": render(friendly_name(None, "tool", row.target, row.source), "en"),
            "gen_ai.tool.type": "function",
            "gen_ai.tool.call.id": f"step-{row.step}",
            "gen_ai.tool.call.arguments": json.dumps(row.args, ensure_ascii=False),
            "gen_ai.tool.call.result": None if row.outcome == "failed" else result,
            "gen_ai.agent.name": row.worker,
        }
    provider = {"gen_ai.provider.name": "openai" if trace.live_model else "scripted"}
    if row.layer == "model":
        return {"gen_ai.operation.name": "chat", "gen_ai.request.model": row.target, **provider}
    return {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": row.target, **provider}


def _retry_facts(row: Row) -> Attributes:
    return {
        "resilience.layer": row.layer,
        "resilience.source": None if row.source == "tool" else row.source,
        "resilience.step": row.step,
        "resilience.attempt": row.attempt,
        "resilience.outcome": row.outcome,
        "resilience.injected": row.injected,
        "resilience.wait": None if row.wait is None else float(row.wait),
        "resilience.gave_up": row.gave_up,
    }


def _span_id(trace: Trace, row_id: int) -> str:
    """The same at every export, so that a collector which is sent a run twice can tell."""
    return blake2b(f"{trace.trace_id}/{row_id}".encode(), digest_size=8).hexdigest()


def _key_values(attributes: Attributes) -> list[dict[str, Any]]:
    return [{"key": key, "value": _any_value(value)} for key, value in attributes.items() if value is not None]


def _any_value(value: str | bool | int | float) -> dict[str, object]:
    if isinstance(value, bool):
        return {"boolValue": value}
    if isinstance(value, int):
        return {"intValue": str(value)}
    return {"doubleValue" if isinstance(value, float) else "stringValue": value}
