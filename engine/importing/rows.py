"""A table's rows as calls.

Each row is a call, an attempt in this product's own export, or a span such as Phoenix and Langfuse export, of which
only some are tool calls.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from ..inputs import InputError, quote
from ..resilience import is_pause, kind_of
from ..text import original_text, say
from ..trace import Layer
from .calls import MAX_ATTEMPT, Calls, Imported, ImportedCall, add_retry, is_call, numbered, service_name
from .columns import MOST_HEADINGS_LISTED, PICKABLE, UnreadTableError, word
from .conventions import CONVENTIONS, FIELDS, OTHER_SORTS, Span
from .outcomes import (
    Status,
    as_text,
    error_in,
    leading_name,
    names_error,
    parsed,
    read_status,
    weigh,
    without_traceback,
)
from .spans import Collector
from .tables import Table, is_null
from .times import read_times

ONLY_TOOL = "service"

_STATUS_COLUMNS = ("status", "verdict", "code")
_TEXT_COLUMNS = ("tool", *_STATUS_COLUMNS, "error", "message", "output", "result", "trace_id")
_RETRY_COLUMNS = ("step", "attempt", "wait", "gave_up", "injected")
_OWN_COLUMNS = ("worker", "args", "source", *_RETRY_COLUMNS)
_LAYERS = get_args(Layer)
_ERROR_NAME = re.compile(r"[\w.]{1,60}")

# The field of a span that each known column fills, whatever its heading.
_FILLS = {
    "tool": "name",
    "sort": "span_kind",
    "status": "status",
    "verdict": "success",
    "code": "http.status_code",
    "error": "error",
    "message": "status_message",
    "call_id": "gen_ai.tool.call.id",
}
_FIELD_BY_WORD = {word(key): key for key in (*FIELDS, "span_data")}
# Any log may have a column of this name. It marks spans only if it says "tool" somewhere, and its other rows can be
# something else than tools: beside a column that names a tool in every row, "tool" and "mcp" are sorts of tool.
_VAGUE = ("type", "kind")


def read_table(table: Table) -> Imported:
    """Raises UnreadTableError."""
    try:
        _check_doubled_columns(table)
        calls = _read_spans(table) or _read_calls(table)
    except InputError as error:
        raise UnreadTableError(error.message, table.layout) from None
    return Imported(calls, table.notes, table.layout)


def _check_doubled_columns(table: Table) -> None:
    """A join of two tables repeats headings. That matters only where their cells differ. Raises InputError."""
    for column, places in table.layout.doubled.items():
        if all(table.by_place[place] == table.cells(column) for place in places):
            continue
        labels = table.layout.labels
        headings = tuple(quote(labels[place]) for place in places[:MOST_HEADINGS_LISTED])
        if column in PICKABLE:
            raise InputError(say("importing.csv.twice", headings=headings))
        table.notes.append(say("importing.note.twice", headings=headings))


def _read_calls(table: Table) -> Calls:
    """Raises InputError."""
    _tell_results_from_statuses(table)
    if not (table.has("status") or table.has("error") or table.layout.by_result):
        raise InputError(table.layout.lack(("status",)))
    own_export = table.has("layer") and word(table.layout.heading("tool")) == "target"
    if own_export:
        _keep_tool_rows(table)
    _drop_pauses(table)
    if not table:
        raise InputError(say("importing.csv.no_calls"))
    if table.layout.by_result:
        table.notes.append(say("importing.note.by_result", column=table.layout.heading("output")))
    elif not table.has("status"):
        table.notes.append(say("importing.note.no_status", column=table.layout.heading("error")))
    # Rows that say the same are read once.
    described = filter(table.has, _TEXT_COLUMNS + _OWN_COLUMNS * own_export + ("args",) * table.layout.by_result)
    record = numbered(zip(*map(table.cells, described), strict=True))
    calls = Calls.of(_records(table, record, own_export)).take(record)
    start, duration_ms = read_times(table, may_lack=calls.failed)
    calls = replace(calls, start=start, duration_ms=duration_ms)
    return calls if own_export else replace(calls, call_id=_call_ids(table, calls), attempt=_attempts(table))


def _tell_results_from_statuses(table: Table) -> None:
    """A column named "result" holds either. A wrapper that logs each call's arguments logs what it returned."""
    layout = table.layout
    if word(layout.heading("status")) not in ("result", "결과"):
        return
    cells = Counter(table.cells("status"))
    has_data = any(cell.startswith(("{", "[")) for cell in cells)
    if has_data or (
        table.has("args") and sum(cells[cell] for cell in cells if read_status(cell, "")) <= len(table) / 2
    ):
        layout.columns["output"], layout.by_result = layout.columns.pop("status"), True


def _keep_tool_rows(table: Table) -> None:
    layers = [word(layer) for layer in table.cells("layer")]
    for position, layer in enumerate(layers):
        if layer not in _LAYERS:
            raise InputError(table.at(position, "layer", "layer" if layer else "empty", allowed=_LAYERS))
    table.keep(list(map(is_call, layers, table.cells("source"))))
    if others := len(layers) - len(table):
        table.notes.append(say("importing.note.other_layers", count=others))


def _drop_pauses(table: Table) -> None:
    columns = [table.cells(column) for column in ("status", "error", "message") if table.has(column)]
    if pauses := {cell for cells in columns for cell in set(cells) if is_pause(cell)}:
        wanted = [pauses.isdisjoint(cells) for cells in zip(*columns, strict=True)]
        table.keep(wanted)
        table.notes.append(say("importing.note.paused", count=wanted.count(False)))


def _records(table: Table, record: NDArray[np.int32], own_export: bool) -> list[ImportedCall]:
    records, rows, first = [], Counter[str](), None
    output = "output" if table.has("output") else "result"
    _, positions, counts = np.unique(record, return_index=True, return_counts=True)
    for position, count in zip(positions.tolist(), counts.tolist(), strict=True):
        call, contradicting = _call(table, position)
        if contradicting:
            rows["contradiction"] += count
            first = first or (position, contradicting)
        if not (call.failure or own_export) and (reported := error_in(table.cell(position, output))):
            call.error, call.result = leading_name(reported.text), reported.text
            call.failure = kind_of(call.error, reported.text)
            rows["guessed"] += count * (reported.guess and not table.layout.by_result)
        if table.layout.by_result:
            _add_result(call, table, position)
        if own_export:
            _add_details(call, table, position)
        records.append(call)
    if first:
        table.notes.append(table.at(*first, "contradiction", rows=rows["contradiction"]))
    if rows["guessed"]:
        table.notes.append(say("importing.note.guessed", count=rows["guessed"]))
    return records


def _call(table: Table, position: int) -> tuple[ImportedCall, str | None]:
    """A row without its figures, and the column that speaks of a failure although its status does not."""
    tool, error, message, run = (_text(table, position, name) for name in ("tool", "error", "message", "trace_id"))
    if not (tool or table.layout.one_tool):
        raise InputError(table.at(position, "tool", "empty"))
    error = error if names_error(error) else ""
    statuses = _statuses(table, position) if table.has("status") else {"error": Status("other" if error else None)}
    status = weigh(list(statuses.values()))
    call = ImportedCall(tool or ONLY_TOOL, None, None, run=run, empty=status.empty)
    if not status.failure:
        call.result = error or None
        return call, "error" if error else next((name for name, other in statuses.items() if other.failure), None)
    name, told = (error, "") if not status.error and _ERROR_NAME.fullmatch(error) else (status.error, error)
    if names_error(message):
        told = f"{told}: {message}" if told else message
    cause = without_traceback(told)
    kind = kind_of(name or leading_name(cause), cause)
    call.failure, call.error, call.result = status.failure if kind == "other" else kind, name, told
    return call, None


def _statuses(table: Table, position: int) -> dict[str, Status]:
    """By column. Only the first has to be readable."""
    cells = {column: cell for column in _STATUS_COLUMNS if not is_null(cell := table.cell(position, column))}
    read = {column: read_status(cell, table.layout.heading(column)) for column, cell in cells.items()}
    # A request that got no reply has no HTTP status, which curl and k6 write as zero. Its error says why.
    if not cells.get("status", "").strip("0") and not read.get("status") and names_error(table.cell(position, "error")):
        read["status"] = Status("other")
    if not read.get("status"):
        raise InputError(table.at(position, "status", "status" if table.cell(position, "status") else "empty"))
    return {column: status for column in _STATUS_COLUMNS if (status := read.get(column))}


def _call_ids(table: Table, calls: Calls) -> NDArray[np.int32]:
    if not table.has("call_id"):
        return calls.call_id
    ids = table.cells("call_id")
    runs = table.cells("trace_id") if table.has("trace_id") else None
    return numbered(each and (run, each) for run, each in zip(runs, ids, strict=True)) if runs else numbered(ids)


def _attempts(table: Table) -> NDArray[np.int32]:
    """From 1, also where the file counts from 0."""
    if not table.has("attempt"):
        return np.zeros(len(table), np.int32)
    numbers, _ = table.amounts("attempt")
    first = 0 if (numbers == 0).any() else 1
    return np.asarray(np.nan_to_num(numbers + 1 - first).clip(0, MAX_ATTEMPT), np.int32)


def _add_result(call: ImportedCall, table: Table, position: int) -> None:
    call.args, call.result = table.cell(position, "args"), table.cell(position, "output")
    # The cause may stand under another key than the error's.
    if call.failure == "other":
        call.failure = kind_of("", as_text(parsed(call.result)))


def _add_details(call: ImportedCall, table: Table, position: int) -> None:
    worker, call.args, call.result = (_text(table, position, column) for column in ("worker", "args", "result"))
    call.tool, call.worker = service_name(call.tool, table.cell(position, "source")), worker or None
    facts = {name: cell.replace(",", ".") for name in _RETRY_COLUMNS if (cell := table.cell(position, name))}
    try:
        add_retry(call, facts)
    except ValueError:
        raise InputError(say("importing.csv.bad_retry", row=str(table.row_numbers[position]))) from None


def _text(table: Table, position: int, column: str) -> str:
    return original_text(table.cell(position, column)).strip()


def _read_spans(table: Table) -> Calls | None:
    """None if the rows are not spans. Raises InputError."""
    fields = [_FIELD_BY_WORD.get(word(heading), "") for heading in table.layout.header]
    if not _may_be_spans(table, fields):
        return None
    spans, notes = Collector(), list(table.notes)
    starts, durations = read_times(table, may_lack=True)
    for span, start, duration in zip(_spans(table, fields), starts.tolist(), durations.tolist(), strict=True):
        spans.add(span, (None if math.isnan(start) else start, None if math.isnan(duration) else duration))
    if not spans.marked:
        table.notes = notes
        return None
    others = spans.spans - len(spans.tools)
    imported = spans.finish()
    if others:
        table.notes.append(say("importing.note.other_spans", count=others))
    table.notes += imported.notes
    return imported.calls


def _may_be_spans(table: Table, fields: list[str]) -> bool:
    heading = word(table.layout.heading("sort"))
    sorts = {word(cell) for cell in set(table.cells("sort"))} if heading else set()
    only_tools = word(table.layout.heading("tool")).startswith(("tool", "도구")) and all(table.cells("tool"))
    has_tools, has_others = "tool" in sorts, not OTHER_SORTS.isdisjoint(sorts)
    if (has_tools and (has_others or not only_tools)) if heading in _VAGUE else (has_tools or has_others):
        return True
    marks = (FIELDS.get(key) in (*CONVENTIONS, "tool") and "." in key for key in fields)
    return any(marks) or "attributes" in fields or any(name.startswith("execute_tool ") for name in table.cells("tool"))


def _spans(table: Table, fields: list[str]) -> Iterator[Span]:
    filled = {key: column for column, key in _FILLS.items() if table.has(column)}
    statuses = {key: table.layout.heading(filled[key]) for key in ("status", "success") if key in filled}
    columns = {key: cells for key, cells in zip(fields, table.by_place, strict=True) if key}
    columns |= {key: table.cells(column) for key, column in filled.items()}
    for cells in zip(*columns.values(), strict=True):
        # Some exports write every cell as JSON, so that a text has quotes of its own.
        span = {key: parsed(cell) if cell[0] == '"' else cell for key, cell in zip(columns, cells, strict=True) if cell}
        for key, heading in statuses.items():
            if status := read_status(str(span.get(key, "")), heading):
                span[key] = status.error or "error" if status.failure else span[key] if status.unset else "ok"
        yield span
