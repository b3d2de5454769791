"""The decorators that go under all of a function's own. A tool's reports each call, or stands in for its body."""

import contextlib
import errno
import functools
import inspect
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import replace
from types import FrameType
from typing import Any, NoReturn

from . import user_code, values
from .guard import Errors, attempt, attempt_async, is_watched
from .messages import CallEnded, CallStarted, Reply, Request
from .parent import parent
from .patching import Function
from .scope import Lease, RunningCall, Scope, is_sending, scope, within
from .virtual_time import scheduler

# Runs a function's body, given as a callable with no arguments, along with the arguments that it was called with.
Runner = Callable[[Callable[[], Any], tuple[Any, ...], dict[str, Any]], Any]

_ERRORS: Errors = {
    "connection": lambda: ConnectionRefusedError(errno.ECONNREFUSED, "Connection refused"),
    "timeout": lambda: TimeoutError("timed out"),
}
LONGEST_RESULT = 10_000
# An attribute of a function that reports its calls. `functools.wraps` hands it on to the decorators above.
MARK = "_reports_calls_as"
_CURSOR_METHODS = frozenset({"execute", "executemany", "callproc"})
# The gate refuses their statements one by one.
_GUARDED_DRIVERS = ("psycopg", "pymysql", "MySQLdb", "mysql.")

_watching = threading.local()


class Tools:
    """`replayed` tools have I/O that is unknown, and never run again. `known` ones need no copy of their result."""

    replayed: frozenset[str] = frozenset()
    known: frozenset[str] = frozenset()
    writes: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    is_first_run = True
    # Under `--offline`. All files then go to the scratch copy from the start.
    writes_never_act = False


def as_tool(name: str) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        tool = _wrapped(function, functools.partial(_call, name, function), functools.partial(_await, name, function))
        setattr(tool, MARK, name)
        return tool

    return decorate


def as_read(function: Function) -> Function:
    """For a function in `--reads`, whether or not it is a tool."""

    def run(body: Callable[[], Any], *_: object) -> Any:
        with _reading():
            value = body()
        return run_async(lambda: value) if inspect.iscoroutine(value) else value

    async def run_async(body: Callable[[], Any], *_: object) -> Any:
        with _reading():
            return await body()

    return _wrapped(function, run, run_async)


@contextlib.contextmanager
def calling(name: str, arguments: dict[str, Any]) -> Iterator[Callable[[Any], Any]]:
    """Gives a function through which to pass the tool's result."""
    is_new = name not in Tools.known and name not in Tools.replayed
    watching = _watching_drivers if is_new or name in Tools.writes else contextlib.nullcontext
    call = RunningCall(next(parent.ids), (*scope.get().call.tools, name), watching)
    parent.tell(CallStarted(call.id, list(call.tools), arguments, user_code.stack()))

    def ended(value: Any, *, raised: bool = False) -> Any:
        call.is_over = True
        result = values.recorded(value, raised=raised) if is_new else None
        error, text = (type(value).__name__, None) if raised else (None, values.as_json(value)[:LONGEST_RESULT])
        parent.tell(CallEnded(call.id, error, result, sorted(call.changed), text))
        return value

    try:
        with within(replace(scope.get(), call=call, is_background=False)):
            yield ended
    except Exception as error:
        if Tools.writes_never_act and Tools.is_first_run and name in Tools.writes:
            # It could not use what we made up. It returns None, now and whenever it is replayed.
            call.changed.add("call")
            ended(None)
            return
        ended(error, raised=True)
        raise


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    lease = Lease()
    try:
        with within(replace(scope.get(), reading=lease)):
            yield
    finally:
        lease.is_valid = False


def _wrapped(function: Function, run: Runner, run_async: Runner) -> Function:
    """A function of the same kind. A generator is run to its end at once, so that its reader is not taken for it."""

    def ordinary(*args: Any, **kwargs: Any) -> Any:
        return run(lambda: function(*args, **kwargs), args, kwargs)

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        return await run_async(lambda: function(*args, **kwargs), args, kwargs)

    def generator(*args: Any, **kwargs: Any) -> Iterator[Any]:
        yield from run(lambda: list(function(*args, **kwargs)), args, kwargs)

    async def async_generator(*args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        async def collect() -> list[Any]:
            return [entry async for entry in function(*args, **kwargs)]

        for entry in await run_async(collect, args, kwargs):
            yield entry

    if inspect.isasyncgenfunction(function):
        return functools.wraps(function)(async_generator)
    if inspect.isgeneratorfunction(function):
        return functools.wraps(function)(generator)
    return functools.wraps(function)(coroutine if inspect.iscoroutinefunction(function) else ordinary)


def _call(name: str, function: Function, body: Callable[[], Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if not _is_new_call(name):
        return body()
    arguments = values.arguments(function, args, kwargs)
    with calling(name, arguments) as ended:
        if name in Tools.replayed:
            return ended(_result(attempt(_request(name, arguments), _ERRORS, _never_sent)))
        value = body()
        # As in `def track(): return client.get(…)`, where the request is sent only once it is awaited.
        return _await_within(scope.get(), value, ended) if inspect.iscoroutine(value) else ended(value)


async def _await(
    name: str, function: Function, body: Callable[[], Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    if not _is_new_call(name):
        return await body()
    arguments = values.arguments(function, args, kwargs)
    with calling(name, arguments) as ended:
        if name in Tools.replayed:
            return ended(_result(await attempt_async(_request(name, arguments), _ERRORS, _never_sent)))
        return ended(await body())


async def _await_within(tools_scope: Scope, pending: Awaitable[Any], ended: Callable[[Any], Any]) -> Any:
    with within(tools_scope):
        return ended(await pending)


def _is_new_call(name: str) -> bool:
    """A tool may call itself, or a method of the same name."""
    return is_watched() and name not in scope.get().call.tools


def _request(name: str, arguments: dict[str, Any]) -> Request:
    return Request("call", "CALL", name, values.as_body(arguments))


def _result(reply: Reply) -> Any:
    if reply.status == 403:
        raise PermissionError("403 Forbidden")
    if reply.status == 429:
        error = ConnectionError("429 Too Many Requests")
        vars(error)["retry_after"] = next(
            (float(value) for name, value in reply.headers if name == "Retry-After"), None
        )
        raise error
    return values.replayed(reply)


def _never_sent() -> NoReturn:
    raise AssertionError("the parent has a reply for every call of a replayed tool")


@contextlib.contextmanager
def _watching_drivers() -> Iterator[None]:
    """A database driver in C sends on no socket that Python sees, so its cursor is known by the DB-API's names."""
    _watching.calls = getattr(_watching, "calls", 0) + 1
    sys.setprofile(_note_cursor)
    try:
        yield
    finally:
        _watching.calls -= 1
        if not _watching.calls:
            sys.setprofile(None)


def _note_cursor(frame: FrameType, event: str, function: Any) -> None:
    if event == "c_call" and function.__name__ in _CURSOR_METHODS:
        kind = type(getattr(function, "__self__", None))
    elif event == "call" and frame.f_code.co_name in _CURSOR_METHODS:
        kind = type(frame.f_locals.get("self"))
    else:
        return
    # SQLite's statements are seen one by one, which tells a query from a change.
    if hasattr(kind, "fetchone") and "sqlite" not in kind.__module__.lower() and not is_sending():
        call = scope.get().call
        call.changed.add("sql")
        may_not_act = (Tools.writes_never_act or not Tools.is_first_run) and not Tools.writes.isdisjoint(call.tools)
        if may_not_act and not kind.__module__.startswith(_GUARDED_DRIVERS):
            scheduler.stop("held_back")  # An exception from here would also end the watching.
