"""A trace as text, JSON, CSV, OTLP and narration."""

from .answer_text import answer_text, item_line, item_sign, item_text, revelations
from .as_csv import trace_as_csv
from .as_json import JSON_VERSION, trace_as_json
from .causes import causes_of
from .failed_steps import failed_steps
from .guidance import guidance
from .journey import journeys
from .otlp import trace_as_otlp
from .plain import spelled_out, trouble_of
from .row_text import SIGNS, STALE_SIGN, arguments_text, result_text, what_follows
from .timeline import TIMELINE_CSS, timeline_html
from .trace_view import COLUMNS, Callee, TraceView, callee_of, look_of, with_standbys_after_their_tools

__all__ = [
    "COLUMNS",
    "JSON_VERSION",
    "SIGNS",
    "STALE_SIGN",
    "TIMELINE_CSS",
    "Callee",
    "TraceView",
    "answer_text",
    "arguments_text",
    "callee_of",
    "causes_of",
    "failed_steps",
    "guidance",
    "item_line",
    "item_sign",
    "item_text",
    "journeys",
    "look_of",
    "result_text",
    "revelations",
    "spelled_out",
    "timeline_html",
    "trace_as_csv",
    "trace_as_json",
    "trace_as_otlp",
    "trouble_of",
    "what_follows",
    "with_standbys_after_their_tools",
]
