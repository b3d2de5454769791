"""`safe_call`, with a trace. Each call keeps previews of its arguments and result, and becomes an item of the answer.

The scenario, the agent and the store are imported where they are used. They bring in pydantic, which
`from engine import safe_call` must not pay for.
"""

import dataclasses
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import TracebackType
from typing import Any, Self

from ..resilience import ToolError, leaves_of, message_of, raised_to_pause
from ..text import Message, literal, render, say
from ..trace import Answer, Item, Reason, Recorder, Row, Trace, log_attempt, logger, new_trace_id
from .calling import CallResult, ErrorTypes, FailedAttempt, RetryRules, WatchedCall
from .previews import arguments_preview, mcp_error, result_preview, short_text


class Recording:
    """Records your own functions' attempts, and stores them as one run when the block ends, however it ends.

        with Recording("Nightly sync") as recording:
            result = recording.call(fetch_order, "A-17", tries=4)
        print(recording.trace_id)

    Open that id on the Traces page or with `trace ID`. `stored` says whether it can be found there.
    """

    def __init__(self, title: str = "") -> None:
        self.trace_id = new_trace_id()
        self.stored = False
        self._title = str(title).strip()
        self._recorder: Recorder | None = None
        self._items: list[Item] = []
        self._used = False

    def __enter__(self) -> Self:
        from ..scenario import MAX_ROWS

        if self._used:
            raise RuntimeError("a Recording is used once; make a new one for each `with` block")
        title = literal(short_text(self._title)) if self._title else say("traces.recorded.untitled")
        self._recorder = Recorder(Trace(title, self.trace_id), time.monotonic, log_attempt, most_rows=MAX_ROWS)
        self._used = True
        return self

    def call(
        self,
        func: Callable[..., Any],
        /,
        *args: Any,
        tries: int = 3,
        base_delay: float = 0.5,
        transient: ErrorTypes = (),
        **kwargs: Any,
    ) -> CallResult:
        """Takes and returns the same as `safe_call`. Calls may be nested, and may come from several threads."""
        with self._new_call(func, args, kwargs, RetryRules(tries, base_delay, transient)) as call:
            return call.run(args, kwargs)

    async def call_async(
        self,
        func: Callable[..., Any],
        /,
        *args: Any,
        tries: int = 3,
        base_delay: float = 0.5,
        transient: ErrorTypes = (),
        **kwargs: Any,
    ) -> CallResult:
        """Takes and returns the same as `safe_call_async`. Calls may be nested, and may run side by side."""
        with self._new_call(func, args, kwargs, RetryRules(tries, base_delay, transient)) as call:
            return await call.run_async(args, kwargs)

    @contextmanager
    def _new_call(
        self, func: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any], rules: RetryRules
    ) -> Iterator[WatchedCall]:
        if self._recorder is None:
            raise RuntimeError("call this inside `with Recording() as recording:`")
        call = _RecordedCall(func, rules, self._recorder, arguments_preview(func, args, kwargs), self._items)
        outer = _running_call.set(call)
        try:
            yield call
        except BaseException as error:
            if not _is_orderly(error):
                call.stopped()
            raise
        finally:
            _running_call.reset(outer)

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.__exit__(kind, error, traceback)

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        from ..store import StoreError, new_visit, shared_store

        recorder, self._recorder = self._recorder, None
        assert recorder is not None
        if error is not None and not _is_orderly(error):
            recorder.finish(None, error)
        else:
            # Each call is an item, so that the outcome is `complete` only if all of them worked.
            notice = say("traces.recorded.cut_short", count=len(recorder.trace.rows)) if recorder.cut_short else None
            recorder.finish(Answer(sorted(self._items, key=lambda item: item.step or 0), notice=notice))
        try:
            self.stored = shared_store().keep(recorder.trace, visit=new_visit(), source="recorder")
        except StoreError as trouble:
            logger.warning("%s", render(say("traces.not_stored", problem=trouble.message), "en"))


def _is_orderly(error: BaseException) -> bool:
    return raised_to_pause(error) or (isinstance(error, SystemExit) and not error.code)


# The call whose function is running now. A call made from inside it becomes its child.
_running_call: ContextVar["_RecordedCall | None"] = ContextVar("running_call", default=None)


class _RecordedCall(WatchedCall):
    def __init__(
        self, func: Callable[..., Any], rules: RetryRules, recorder: Recorder, args: dict[str, Any], items: list[Item]
    ) -> None:
        outer = _running_call.get()
        super().__init__(func, rules, recorder, args, outer.row if outer and outer.recorder is recorder else None)
        self._items = items

    def succeeded(self, value: object) -> None:
        if text := mcp_error(value):
            why = say("library.cause.returned_error", who=self.row.target, text=text)
            self.recorder.fail(self.row, ToolError(), why, "permanent")
            self._add_unconfirmed("refused", why)
            return
        self.recorder.succeed(self.row, literal(result_preview(value)))
        if self.row.id <= self.recorder.most_rows:
            self._items.append(dataclasses.replace(_item(self.row), status="confirmed", claim=self.row.result))

    def failed(self, failure: FailedAttempt, result: Message | None = None) -> None:
        result = say("run.result.will_retry")
        if isinstance(failure.decision, str):
            result = _why(dataclasses.replace(self.row, gave_up=failure.decision), failure)
            self._add_unconfirmed(_reason(failure), result)
        super().failed(failure, result)

    def stopped(self) -> None:
        """The call was cancelled, in an attempt or in a wait."""
        self._add_unconfirmed("stopped", say("library.cause.stopped", who=self.row.target))

    def _add_unconfirmed(self, reason: Reason, why: Message) -> None:
        # One more than the rows kept, for a recording with a failed call must never look complete.
        if len(self._items) <= self.recorder.most_rows:
            self._items.append(dataclasses.replace(_item(self.row), reason=reason, why=why))


def _item(row: Row) -> Item:
    return Item(f"{row.target}#{row.step}", literal(row.target), "unconfirmed", "", row.target, row.step)


def _why(row: Row, failure: FailedAttempt) -> Message:
    from ..agent import with_ending

    told = say("text.sentences", parts=(_what_happened(row.target, failure), *failure.remarks))
    # "Trying again would not help" is not ours to say of an error that wraps others.
    return told if failure.remarks and row.gave_up in ("permanent", "unknown") else with_ending(told, row)


def _what_happened(who: str, failure: FailedAttempt) -> Message:
    """As in a run, only a ToolError's message is kept: the others are where services echo keys."""
    from ..agent import cause

    error, diagnosis = failure.error, failure.diagnosis
    if diagnosis.detail:
        return say(f"library.cause.{diagnosis.detail}", who=who)
    if diagnosis.status and diagnosis.kind not in ("quota", "rate_limit"):
        return say("library.cause.status", who=who, status=str(diagnosis.status))
    if diagnosis.kind == "refusal":
        return cause(literal(who), ToolError(short_text(" ".join(map(message_of, leaves_of(error))))))
    # An error that the caller named as transient, or raised from one, is not the bug that it looks like.
    if diagnosis.kind == "other" or (diagnosis.kind == "bug" and (failure.retryable or failure.remarks)):
        return say("traces.recorded.failed", who=who, error=type(error).__name__)
    return cause(literal(who), error)


def _reason(failure: FailedAttempt) -> Reason:
    if not failure.diagnosis.safe_to_repeat:
        return "outcome_unknown"
    if failure.diagnosis.kind == "refusal":
        return "refused"
    return "permanent_error" if failure.decision in ("permanent", "unknown") else "gave_up"
