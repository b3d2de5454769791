"""Imported calls as the rows of a trace, for the shared table and timeline. Their texts are masked here."""

import dataclasses
import statistics
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..resilience import TRANSIENT_FAILURES
from ..text import literal, redact
from ..trace import Row
from .calls import Calls, ImportedCall, shown
from .outcomes import as_text, parsed

LONGEST_NAME, LONGEST_TEXT = 80, 200
MOST_ENTRIES, DEEPEST = 10, 3
LONGEST_PARSED = 100_000

SHORTEST_PAUSE = 0.01
# Below this saving the true scale is still readable, and is worth more.
WORTHWHILE_SHRINKING = 4


def in_order(calls: Calls) -> NDArray[np.intp]:
    """Their places by start, or as in the file if a start is missing."""
    return np.arange(len(calls)) if np.isnan(calls.start).any() else np.argsort(calls.start, kind="stable")


def have_starts(calls: Iterable[ImportedCall]) -> bool:
    return all(call.start is not None for call in calls)


def as_rows(calls: Iterable[ImportedCall], first_step: int = 1) -> list[Row]:
    """Time counts from the first of these calls. Without starts they follow one another."""
    calls = list(calls)
    if placed := have_starts(calls):
        calls.sort(key=lambda call: call.start or 0)
    steps: dict[object, int] = {}
    attempts: Counter[int] = Counter()
    rows: list[Row] = []
    for number, call in enumerate(calls, 1):
        step = steps.setdefault((call.tool, call.call_id) if call.call_id else number, len(steps) + first_step)
        start = (call.start or 0) - (calls[0].start or 0) if placed else rows[-1].end if rows else 0
        rows.append(_row(call, number, step, round(float(start), 6)))
        rows[-1].attempt = attempts[step] = call.attempt or attempts[step] + 1
    return rows


def _row(call: ImportedCall, number: int, step: int, start: float) -> Row:
    row = Row(number, None, step, "tool", call.tool, start=start, duration=(call.duration_ms or 0) / 1000)
    row.worker = shown(call.worker, LONGEST_NAME) if call.worker else None
    row.outcome = "failed" if call.failure else "empty" if call.empty else "ok"
    row.error = shown(call.error, LONGEST_NAME) or None if call.failure else None
    row.transient = call.failure in TRANSIENT_FAILURES
    args, result = digest(call.args), digest(call.result)
    row.args = args if isinstance(args, dict) else {} if args in (None, "") else {"input": args}
    if result not in (None, ""):
        text = as_text(result)
        row.result = literal(shown(text, LONGEST_TEXT))
        # Our own errors' names say it all. Another system's message is often the only clue.
        if call.failure and not call.retry:
            row.note = literal(shown(text, LONGEST_NAME))
    if retry := call.retry:
        row.wait, row.gave_up, row.injected = retry.wait, retry.gave_up, retry.injected
    return row


def digest(value: object) -> Any:
    """A masked copy, small enough for a cell. Data in a text is parsed, so that a secret is also known by its key."""
    return _digest(value if isinstance(value, str) and len(value) > LONGEST_PARSED else parsed(value))


def _digest(value: object, depth: int = 0) -> Any:
    if isinstance(value, str):
        return shown(value, LONGEST_TEXT)
    if isinstance(value, float):
        # A browser's JSON has no NaN or Infinity.
        return value if abs(value) < float("inf") else str(value)
    if not isinstance(value, dict | list):
        return redact(value)
    if depth == DEEPEST:
        return "…"
    more = len(value) > MOST_ENTRIES
    if isinstance(value, list):
        return [_digest(entry, depth + 1) for entry in value[:MOST_ENTRIES]] + ["…"] * more
    entries = {
        shown(key, LONGEST_TEXT): _digest(entry, depth + 1) for key, entry in islice(value.items(), MOST_ENTRIES)
    }
    return redact(entries) | ({"…": "…"} if more else {})


def without_idle_time(rows: list[Row]) -> list[Row] | None:
    """The rows, in order of start, with each pause cut to a typical call's length. None if that gains little.

    To scale, a day's calls would be slivers. Overlaps stay as they are, and so do the waits before retries.
    """
    longest_pause = max(statistics.median(row.duration for row in rows), SHORTEST_PAUSE)
    busy_until = removed = 0.0
    moved = []
    for row in rows:
        removed += max(0, row.start - busy_until - longest_pause)
        busy_until = max(busy_until, row.end + (row.wait or 0))
        moved.append(dataclasses.replace(row, start=round(row.start - removed, 6)))
    return moved if busy_until > WORTHWHILE_SHRINKING * (busy_until - removed) else None
