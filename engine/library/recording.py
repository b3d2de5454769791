"""`safe_call`, with a trace."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import Any, Self

from ..resilience import raised_to_pause
from ..text import literal, render, say
from ..trace import Answer, Item, Recorder, Trace, log_attempt, logger, new_trace_id
from .previews import arguments_preview, short_text
from .retry_rules import ErrorTypes, RetryRules
from .watched_call import CallResult, WatchedCall

# The methods import what they need: it brings in pydantic, which `from engine import safe_call` must not pay for.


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
        from .recorded_call import RecordedCall, running_call

        if self._recorder is None:
            raise RuntimeError("call this inside `with Recording() as recording:`")
        call = RecordedCall(func, rules, self._recorder, arguments_preview(func, args, kwargs), self._items)
        outer = running_call.set(call)
        try:
            yield call
        except BaseException as error:
            if not _is_orderly(error):
                call.stopped()
            raise
        finally:
            running_call.reset(outer)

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
