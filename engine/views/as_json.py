"""A trace as `run --json` prints it; docs/command-line.md describes each key."""

from typing import Any

from ..text import Language, render
from ..trace import Answer, Item, Recommendation, Row, Trace
from .answer_text import answer_text, item_text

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
