"""The one way into a trace, and the log that follows from it.

Whatever is put into a trace is masked here, before any listener hears of it. The `agent` logger and the page's log
are the same lines, both derived from the rows.
"""

import dataclasses
import itertools
import logging
import math
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..resilience import TRANSIENT_ERRORS, GiveUp, requested_wait, snap
from ..text import Message, printable, redact, render, say
from .record import Answer, Layer, Report, Row, RowOutcome, Source, Trace, moments

# Hears of the trace as the run starts and as it ends, and of each row as it starts and as it ends.
Listener = Callable[[Trace | Row], None]


class Recorder:
    """Fills `trace`, whose question is masked already, by any clock and from any thread.

    Rows past `most_rows` reach the listener but are not kept, and `cut_short` says so.
    """

    def __init__(
        self,
        trace: Trace,
        clock: Callable[[], float],
        listener: Listener | None = None,
        *,
        most_rows: float = math.inf,
    ) -> None:
        self.trace = trace
        self.cut_short = False
        self._clock, self._origin = clock, clock()
        self._listener = listener
        self.most_rows = most_rows
        self._steps = itertools.count(1)
        self._numbering = threading.Lock()
        self._tell(trace)

    def now(self) -> float:
        return snap(self._clock() - self._origin)

    def next_step(self) -> int:
        return next(self._steps)

    def begin(
        self,
        layer: Layer,
        target: str,
        *,
        step: int,
        parent: Row | None = None,
        args: dict[str, Any] | None = None,
        attempt: int = 1,
        source: Source = "tool",
    ) -> Row:
        target = redact(target)
        parent_id, worker = (parent.id, parent.worker) if parent else (None, None)
        if layer == "worker":
            worker = target
        masked_args = redact(args) if args else {}
        with self._numbering:
            rows = self.trace.rows
            row = Row(len(rows) + 1, parent_id, step, layer, target, worker, masked_args, attempt, self.now())
            row.source = source
            if len(rows) < self.most_rows:
                rows.append(row)
            else:
                self.cut_short = True
        self._tell(row)
        return row

    def succeed(self, row: Row, result: Message | None, outcome: RowOutcome = "ok") -> None:
        row.result, row.duration, row.outcome = redact(result), snap(self.now() - row.start), outcome
        row.note = row.note and redact(row.note)
        self._tell(row)

    def fail(
        self,
        row: Row,
        error: BaseException,
        result: Message | None,
        decision: float | GiveUp | None,
        *,
        transient: bool | None = None,
    ) -> None:
        """Only the error's name is kept: messages are long, and are where services echo keys."""
        row.result, row.note = redact(result), row.note and redact(row.note)
        row.retry_after = requested_wait(error)
        if transient is None:
            transient = isinstance(error, TRANSIENT_ERRORS)
        row.fail(snap(self.now() - row.start), type(error).__name__, decision, transient=transient)
        self._tell(row)

    def report(self, report: Report) -> None:
        self.trace.reports.append(Report(report.worker, redact(report.task), redact(report.text)))

    def finish(self, answer: Answer | None, error: BaseException | None = None) -> None:
        trace = self.trace
        with self._numbering:
            trace.answer, trace.error = redact(answer), None if error is None else type(error).__name__
            trace.duration = self.now()
            # A thread that outlives the run can then neither add a row nor change one.
            self.most_rows = 0
            trace.rows = [self._cut_off(row) if row.outcome == "running" else row for row in trace.rows]
        self._tell(trace)

    def _cut_off(self, running: Row) -> Row:
        row = dataclasses.replace(running, result=say("run.result.cancelled"))
        row.fail(snap(self.trace.duration - row.start), self.trace.error or "CancelledError", None, transient=False)
        return row

    def _tell(self, event: Trace | Row) -> None:
        if self._listener:
            self._listener(event)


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
