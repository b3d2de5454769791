"""A trace's rows as CSV, under the names that they have in its JSON."""

from ..text import Language, printable_json, to_csv
from ..trace import Trace
from .as_json import row_as_json


def trace_as_csv(trace: Trace, language: Language) -> bytes:
    records = [
        row_as_json(row, language) | {"args": printable_json(row.args, indent=None), "trace_id": trace.trace_id}
        for row in trace.rows
    ]
    return to_csv(list(records[0]) if records else [], (record.values() for record in records))
