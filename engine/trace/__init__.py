"""What a run leaves behind, and the ways to read it."""

from .log import LEVELS, log_attempt, log_event, log_lines, logger
from .moments import Moment, moments, wait_ends
from .record import NOT_ASKED, Answer, Effect, Item, Link, Outcome, Reason, Recommendation, Report, Trace, new_trace_id
from .recorder import Listener, Recorder
from .rows import Layer, Row, Source

__all__ = [
    "LEVELS",
    "NOT_ASKED",
    "Answer",
    "Effect",
    "Item",
    "Layer",
    "Link",
    "Listener",
    "Moment",
    "Outcome",
    "Reason",
    "Recommendation",
    "Recorder",
    "Report",
    "Row",
    "Source",
    "Trace",
    "log_attempt",
    "log_event",
    "log_lines",
    "logger",
    "moments",
    "new_trace_id",
    "wait_ends",
]
