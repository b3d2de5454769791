"""The attempts in this product's own exports, which also know about retries."""

from typing import Any, get_args

from ..resilience import GiveUp, kind_of
from ..stories import friendly_name
from ..text import render
from .calls import ImportedCall, Retry
from .limits import MAX_ATTEMPT, MAX_DURATION_MS

_WAYS_TO_GIVE_UP = get_args(GiveUp)


def is_call(layer: str, source: object) -> bool:
    """A saved copy has a tool's row, and asks no service."""
    return layer.strip().lower() == "tool" and source != "saved_copy"


def service_name(tool: str, source: object) -> str:
    """A backup is another service, whose failures are not the tool's."""
    return render(friendly_name(None, "tool", tool, "backup"), "en") if source == "backup" else tool


def own_call(row: dict[str, Any], run: str) -> ImportedCall:
    """From an entry of `attempts` in `run --json`. Raises ValueError, TypeError or KeyError for a broken one."""
    error = str(row.get("error") or "")
    outcome = str(row["outcome"]).strip().lower()
    if outcome not in ("ok", "empty", "failed", "running"):
        raise ValueError(outcome)
    call = ImportedCall(
        service_name(str(row["target"]), row.get("source")),
        _amount(row["start"]),
        _amount(row["duration_ms"]),
        kind_of(error) if outcome == "failed" else None,
        error,
        row.get("result"),
        row.get("args"),
        run,
        str(row.get("worker") or "") or None,
        outcome == "empty",
    )
    add_retry(call, row)
    return call


def add_retry(call: ImportedCall, facts: dict[str, Any]) -> None:
    if facts.get("step") is None or facts.get("attempt") is None:
        return
    wait, gave_up = facts.get("wait"), facts.get("gave_up")
    call.call_id, call.attempt = str(facts["step"]), int(min(_amount(facts["attempt"]), MAX_ATTEMPT))
    call.retry = Retry(
        None if wait is None else _amount(wait),
        gave_up if gave_up in _WAYS_TO_GIVE_UP else None,
        str(facts.get("injected")).lower() == "true",
    )


def _amount(value: Any) -> float:
    if not 0 <= float(value) <= MAX_DURATION_MS:
        raise ValueError(value)
    return float(value)
