"""The one way into a trace. Whatever is put there is masked here, before any listener hears of it."""

import dataclasses
import itertools
import math
import threading
from collections.abc import Callable
from typing import Any

from ..resilience import TRANSIENT_ERRORS, GiveUp, requested_wait, snap
from ..text import Message, say
from ..text.masking import redact
from .record import Answer, Report, Trace
from .rows import Layer, Row, RowOutcome, Source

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
        self._most_rows = most_rows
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
            if len(rows) < self._most_rows:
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
            self._most_rows = 0
            trace.rows = [self._cut_off(row) if row.outcome == "running" else row for row in trace.rows]
        self._tell(trace)

    def _cut_off(self, running: Row) -> Row:
        row = dataclasses.replace(running, result=say("run.result.cancelled"))
        row.fail(snap(self.trace.duration - row.start), self.trace.error or "CancelledError", None, transient=False)
        return row

    def _tell(self, event: Trace | Row) -> None:
        if self._listener:
            self._listener(event)
