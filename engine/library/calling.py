"""`safe_call`: the agent's retry rules for your own functions, ordinary or async, on the real clock.

`RetryRules` judges each failure, with the same `Policy` as the agent. `WatchedCall` makes the attempts, and each is a
row of a recorder.
"""

import asyncio
import inspect
import math
import time
from collections.abc import AsyncGenerator, Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn, TypedDict, TypeVar

from ..resilience import Diagnosis, GiveUp, Policy, diagnose, leaves_of, message_of, raised_to_pause
from ..text import Message, redact, render, say
from ..trace import Recorder, Row, Trace, log_attempt

LONGEST_WAIT = 86_400
SHORTEST_CAP = 30

ErrorTypes = type[Exception] | Iterable[type[Exception]]
T = TypeVar("T")


class CallResult(TypedDict):
    ok: bool
    value: Any
    error: str | None
    error_type: str | None
    attempts: int


def safe_call(
    func: Callable[..., Any],
    /,
    *args: Any,
    tries: int = 3,
    base_delay: float = 0.5,
    transient: ErrorTypes = (),
    **kwargs: Any,
) -> CallResult:
    """Call `func(*args, **kwargs)` up to `tries` times, and return what happened in place of raising.

    The n-th wait is base_delay × 2^(n−1) seconds, or longer if the server asks. An error is retried if waiting can
    cure it and sending the request again can do no harm, as with a bare ConnectionError, TimeoutError or
    RateLimitError. A POST that may have gone through is not, whatever its error's class, unless that class is named in
    `transient`. KeyboardInterrupt, SystemExit and a framework's pause pass through.
    """
    return _logged_call(func, RetryRules(tries, base_delay, transient)).run(args, kwargs)


async def safe_call_async(
    func: Callable[..., Any],
    /,
    *args: Any,
    tries: int = 3,
    base_delay: float = 0.5,
    transient: ErrorTypes = (),
    **kwargs: Any,
) -> CallResult:
    """`safe_call` for an async function. It waits with `asyncio.sleep`, and a cancellation passes through."""
    return await _logged_call(func, RetryRules(tries, base_delay, transient)).run_async(args, kwargs)


@dataclass(frozen=True, slots=True)
class FailedAttempt:
    error: Exception
    diagnosis: Diagnosis
    retryable: bool
    decision: float | GiveUp

    @property
    def remarks(self) -> list[Message]:
        """What the error's own message does not say."""
        remarks = []
        if causes := dict.fromkeys(type(cause).__name__ for cause in _causes_of(self.error)):
            remarks.append(say("library.remark.caused_by", errors=tuple(causes)))
        if not self.diagnosis.safe_to_repeat:
            remarks.append(say("library.remark.may_have_gone_through"))
        if self.diagnosis.detail == "no_results":
            remarks.append(say("library.remark.may_be_a_block"))
        return remarks


class RetryRules:
    """Waits that keep doubling. The cap is the last of them, so it only ever stops an outlandish Retry-After."""

    def __init__(self, tries: int, base_delay: float, transient: ErrorTypes) -> None:
        if not isinstance(tries, int) or tries < 1:
            raise ValueError(f"tries must be a whole number from 1, not {tries!r}")
        if not 0 <= base_delay < math.inf:
            raise ValueError(f"base_delay must be a number of seconds from 0, not {base_delay!r}")
        named = (transient,) if isinstance(transient, type) else tuple(transient)
        if not all(isinstance(kind, type) and issubclass(kind, Exception) for kind in named):
            raise TypeError(f"transient must name exception classes, not {transient!r}")
        cap = max(SHORTEST_CAP, Policy(base_delay=base_delay, max_delay=LONGEST_WAIT).backoff(tries - 1))
        self._policy = Policy(attempts=tries, base_delay=base_delay, max_delay=cap, timeout=None)
        self._always_retried = named

    def judge(self, error: Exception, attempt: int) -> FailedAttempt:
        diagnosis = diagnose(error)
        retryable = isinstance(error, self._always_retried) or all(map(self._is_retried, leaves_of(error)))
        if not retryable:
            return FailedAttempt(error, diagnosis, retryable, _why_not_retried(diagnosis))
        asked = max(diagnose(each).retry_after or 0 for each in (error, *_causes_of(error)))
        decision = self._policy.decide(attempt, retry_after=asked)
        return FailedAttempt(error, diagnosis, retryable, decision)

    def _is_retried(self, error: BaseException) -> bool:
        diagnosis = diagnose(error)
        return isinstance(error, self._always_retried) or (diagnosis.transient and diagnosis.safe_to_repeat)


def _why_not_retried(diagnosis: Diagnosis) -> GiveUp:
    if diagnosis.transient or not diagnosis.safe_to_repeat or diagnosis.detail == "no_results":
        return "uncertain"
    return "unknown" if diagnosis.kind == "other" else "permanent"


def _causes_of(error: Exception) -> list[BaseException]:
    """A group's errors, or the transient one that the caller's own was raised from."""
    if isinstance(error, ExceptionGroup):
        return leaves_of(error)
    seen: list[BaseException] = [error]
    while not diagnose(seen[-1]).transient:
        cause = seen[-1].__cause__
        # A client's own causes have been weighed already.
        if cause is None or diagnose(seen[-1]).detail or any(cause is each for each in seen):
            return []
        seen.append(cause)
    return seen[1:][-1:]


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
                    value = _started(self._unspent(value))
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
                    value = _started(self._unspent(value))
                elif inspect.isasyncgen(value):
                    value = await _started_async(self._unspent(value))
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


def _logged_call(func: Callable[..., Any], rules: RetryRules) -> WatchedCall:
    return WatchedCall(func, rules, Recorder(Trace(say("text.nothing")), time.monotonic, log_attempt))


def _name_of(func: Callable[..., Any]) -> str:
    """A proxy, such as XML-RPC's, may answer any attribute with another proxy or with an error."""
    with suppress(Exception):
        name = _name_of(func.func) if isinstance(func, partial) else func.__name__
        if isinstance(name, str):
            return name
    return type(func).__name__


def _started(generator: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    """A generator does nothing until it is asked for an item, so an attempt has to ask for the first."""
    try:
        return _StartedGenerator(next(generator), generator)
    except StopIteration:
        return generator


async def _started_async(generator: AsyncGenerator[Any, Any]) -> AsyncGenerator[Any, Any]:
    try:
        return _StartedAsyncGenerator(await anext(generator), generator)
    except StopAsyncIteration:
        return generator


class _StartedGenerator(Generator[Any, Any, Any]):
    """Unlike `itertools.chain`, it passes on `close`, which is what lets go of a stream's connection."""

    def __init__(self, first: object, rest: Generator[Any, Any, Any]) -> None:
        self._fetched, self._rest = [first], rest

    def send(self, value: Any) -> Any:
        return self._fetched.pop() if self._fetched else self._rest.send(value)

    def throw(self, *error: Any) -> Any:
        self._fetched.clear()
        return self._rest.throw(*error)


class _StartedAsyncGenerator(AsyncGenerator[Any, Any]):
    def __init__(self, first: object, rest: AsyncGenerator[Any, Any]) -> None:
        self._fetched, self._rest = [first], rest

    async def asend(self, value: Any) -> Any:
        return self._fetched.pop() if self._fetched else await self._rest.asend(value)

    async def athrow(self, *error: Any) -> Any:
        self._fetched.clear()
        return await self._rest.athrow(*error)

    async def aclose(self) -> None:
        self._fetched.clear()
        await self._rest.aclose()
