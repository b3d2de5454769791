"""Finds the spans wherever a JSON file keeps them. If none is a tool call, the file may be a plain list of calls."""

from typing import Any

from ...inputs import InputError, check_version
from ...text import say
from ...views import JSON_VERSION
from ..calls import Imported
from ..options import ReadOptions, UnreadTableError
from ..own_rows import is_call, own_call
from ..spans.collector import MISSHAPEN, Collector
from ..spans.conventions import CHILDREN, CONTAINERS, SPAN_KEYS
from ..tables.reading import read_table
from .documents import documents
from .records import table_of_records

# Spans name their tool in an attribute. A line of a plain log may have a span's id or start beside these.
_PLAIN_KEYS = frozenset({"tool", "tool_name", "toolName"})


def read_json(text: str, options: ReadOptions) -> Imported:
    """Raises InputError."""
    spans = Collector()
    for document in () if options.columns else documents(text):
        _visit(document, spans)
    if spans.tools:
        return spans.finish()
    try:
        return read_table(table_of_records(documents(text), options))
    except UnreadTableError as error:
        if error.layout.is_complete or not (spans.spans or spans.marked):
            raise
        if spans.marked:
            return spans.finish()
        problem = say("importing.file.unmarked", count=spans.spans)
        # Columns can be picked only where the spans themselves are the rows.
        if "duration" in error.layout.missing:
            raise InputError(problem) from None
        raise UnreadTableError(problem, error.layout) from None


def _visit(node: Any, spans: Collector) -> None:
    if type(node) is list:
        for entry in node:
            _visit(entry, spans)
    elif type(node) is not dict:
        spans.remarks["strangers"] += node is not None
    elif "outcome" in node and type(node.get("attempts")) is list:
        _read_own_run(node, spans)
    elif _is_span(node):
        spans.add(node)
        if not CHILDREN.isdisjoint(node):
            _visit([node[key] for key in node if key in CHILDREN], spans)
    elif keys := [key for key in node if key in CONTAINERS]:
        for key in keys:
            # Beside a list of spans, "trace" only describes them.
            if key != "trace" or len(keys) == 1:
                _visit(node[key], spans)
    else:
        # OTLP leaves an empty list of spans out, and OpenAI's agents write an entry for the trace itself.
        spans.remarks["strangers"] += not ("scope" in node or "resource" in node or node.get("object") == "trace")


def _is_span(node: dict[str, Any]) -> bool:
    if type(node.get("spans")) is list:
        return False
    return "attributes" in node or (_PLAIN_KEYS.isdisjoint(node) and not SPAN_KEYS.isdisjoint(node))


def _read_own_run(run: dict[str, Any], spans: Collector) -> None:
    check_version(run.get("version", JSON_VERSION), JSON_VERSION)
    spans.spans += len(run["attempts"])
    spans.marked = True
    for number, row in enumerate(run["attempts"], 1):
        try:
            if is_call(row["layer"], row.get("source")):
                spans.add_call(own_call(row, str(run.get("trace_id", ""))))
        except MISSHAPEN:
            raise InputError(say("importing.file.bad_attempt", number=number)) from None
