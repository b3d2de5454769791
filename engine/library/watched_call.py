"""One call of a user's function, ordinary or async, on the real clock. Each attempt is a row of a recorder."""

import asyncio
import inspect
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn, TypedDict, TypeVar

from ..resilience import message_of, raised_to_pause
from ..text import Message, render, say
from ..text.masking import redact
from ..trace import Recorder, Row
from .generators import start, start_async
from .retry_rules import FailedAttempt, RetryRules

T = TypeVar("T")


class CallResult(TypedDict):
    ok: bool
    value: Any
    error: str | None
    error_type: str | None
    attempts: int


class WatchedCall:
    """It looks at no argument or result. A recording's call does, by overriding the last two methods."""

    def __init__(
        self,
        func: Callable[..., Any],
        rules: RetryRules,
        recorder: Recorder,
        shown_args: dict[str, Any] | None = None,
        parent: Row | None = None,
    ) -> None:
        self.recorder, self._func, self._rules = recorder, func, rules
        self._begin_row = partial(
            recorder.begin, "tool", _name_of(func), step=recorder.next_step(), parent=parent, args=shown_args
        )
        self._attempt = 0
        self._generator: object = None
        self._last: FailedAttempt | None = None
        self.row: Row

    def run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> CallResult:
        while True:
            self._begin()
            try:
                value = self._func(*args, **kwargs)
                if inspect.isgenerator(value):
                    value = start(self._unspent(value))
            except BaseException as error:
                failure = self._judge(error)
            else:
                self._refuse_async(value)
                return self._success(value)
            if isinstance(failure.decision, str):
                return self._giving_up(failure)
            time.sleep(failure.decision)

    async def run_async(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> CallResult:
        while True:
            self._begin()
            try:
                value = self._func(*args, **kwargs)
                if inspect.isawaitable(value):
                    value = await value
                if inspect.isgenerator(value):
                    value = start(self._unspent(value))
                elif inspect.isasyncgen(value):
                    value = await start_async(self._unspent(value))
            except BaseException as error:
                failure = self._judge(error)
            else:
                return self._success(value)
            if isinstance(failure.decision, str):
                return self._giving_up(failure)
            await asyncio.sleep(failure.decision)

    def _begin(self) -> None:
        self._attempt += 1
        self.row = self._begin_row(attempt=self._attempt)

    def _unspent(self, generator: T) -> T:
        """A generator that has raised is empty. Handed over again, it would pass for a success with no items."""
        if self._last and generator is self._generator:
            raise self._last.error
        self._generator = generator
        return generator

    def _judge(self, error: BaseException) -> FailedAttempt:
        """Raises the error again if it is not the function's failure."""
        if raised_to_pause(error):
            self.recorder.succeed(self.row, say("library.result.paused", error=type(error).__name__))
            raise error
        if not isinstance(error, Exception):
            self._stop(error)
        self._last = self._rules.judge(error, self._attempt)
        self.failed(self._last)
        return self._last

    def _refuse_async(self, value: object) -> None:
        """Its work has not begun. What came back is checked, since a lambda can hide an async function."""
        if inspect.iscoroutine(value):
            value.close()
        elif not inspect.isasyncgen(value):
            return
        self._stop(TypeError("this function is async: await safe_call_async(...) or recording.call_async(...)"))

    def _stop(self, error: BaseException) -> NoReturn:
        self.recorder.fail(self.row, error, say("run.result.cancelled"), None, transient=False)
        raise error

    def _success(self, value: object) -> CallResult:
        self.succeeded(value)
        return CallResult(ok=True, value=value, error=None, error_type=None, attempts=self._attempt)

    def _giving_up(self, failure: FailedAttempt) -> CallResult:
        remarks = " ".join(render(remark, "en") for remark in failure.remarks)
        text = redact(message_of(failure.error))
        text = f"{text} ({remarks})".lstrip() if remarks else text
        return CallResult(ok=False, value=None, error=text, error_type=self.row.error, attempts=self._attempt)

    def succeeded(self, value: object) -> None:
        self.recorder.succeed(self.row, None)

    def failed(self, failure: FailedAttempt, result: Message | None = None) -> None:
        self.recorder.fail(self.row, failure.error, result, failure.decision, transient=failure.retryable)


def _name_of(func: Callable[..., Any]) -> str:
    """A proxy, such as XML-RPC's, may answer any attribute with another proxy or with an error."""
    with suppress(Exception):
        name = _name_of(func.func) if isinstance(func, partial) else func.__name__
        if isinstance(name, str):
            return name
    return type(func).__name__
