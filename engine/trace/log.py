"""The log of a run. The `agent` logger and the page's log are the same lines, both derived from the rows."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

from ..text import Message, printable, render, say
from .moments import moments
from .record import Trace
from .rows import Row

SLOW_TOOL_SECONDS = 3
LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR")

logger = logging.getLogger("agent")


class LogLine(NamedTuple):
    time: float
    level: int
    message: Message


def log_event(event: Trace | Row) -> None:
    """A listener for a run, which writes to the `agent` logger."""
    if isinstance(event, Row):
        lines = [_attempt_started(event)] if event.outcome == "running" else list(_attempt_ended(event))
    else:
        lines = [_run_ended(event) if event.answer or event.error else _run_started(event)]
    for line in lines:
        if logger.isEnabledFor(line.level):
            logger.log(line.level, "%s", printable(render(line.message, "en")))


def log_attempt(event: Trace | Row) -> None:
    """A listener for calls that are no run of an agent."""
    if isinstance(event, Row):
        log_event(event)


def log_lines(trace: Trace) -> list[LogLine]:
    """A finished run's log, in order of time."""
    lines = [_run_started(trace)]
    for _, row, is_end in moments(trace.rows):
        lines += _attempt_ended(row) if is_end else [_attempt_started(row)]
    return [*lines, _run_ended(trace)]


def _run_started(trace: Trace) -> LogLine:
    key = "log.run_started" if trace.story_name else "log.own_code_started"
    return LogLine(0, logging.INFO, say(key, story=trace.story_name, seed=str(trace.seed)))


def _run_ended(trace: Trace) -> LogLine:
    outcome = say(f"names.outcome.{trace.outcome}")
    return LogLine(trace.duration, logging.INFO, say("log.run_ended", outcome=outcome, seconds=trace.duration))


def _attempt_started(row: Row) -> LogLine:
    return LogLine(row.start, logging.DEBUG, _about(row, "log.started"))


def _attempt_ended(row: Row) -> Iterator[LogLine]:
    if row.layer == "tool" and row.duration > SLOW_TOOL_SECONDS:
        yield LogLine(row.end, logging.WARNING, _about(row, "log.slow"))
    if row.outcome != "failed":
        yield LogLine(row.end, logging.INFO, _about(row, f"log.{row.outcome}"))
    elif row.gave_up:
        yield LogLine(row.end, logging.ERROR, _about(row, f"log.gave_up.{row.gave_up}"))
    else:
        level = logging.WARNING if row.transient else logging.ERROR
        yield LogLine(row.end, level, _about(row, "log.failed" if row.wait is None else "log.will_retry"))


def _about(row: Row, key: str) -> Message:
    # Arguments and results are left out on purpose: a log is kept longer and read by more people than a trace.
    return say(
        key, step=row.step, target=row.target, attempt=row.attempt, error=row.error, wait=row.wait, seconds=row.duration
    )
