"""A trace in words, and as JSON, CSV and OTLP. `player`, which draws it, has a face of its own."""

from .answers import answer_text, item_line, revelations
from .change import change_line
from .formats import JSON_VERSION, trace_as_csv, trace_as_json, trace_as_otlp
from .steps import failed_steps, journeys
from .templates import Templates
from .trace_view import COLUMNS, TraceView, arguments_text, result_text, what_follows

__all__ = [
    "COLUMNS",
    "JSON_VERSION",
    "Templates",
    "TraceView",
    "answer_text",
    "arguments_text",
    "change_line",
    "failed_steps",
    "item_line",
    "journeys",
    "result_text",
    "revelations",
    "trace_as_csv",
    "trace_as_json",
    "trace_as_otlp",
    "what_follows",
]
