"""On whose behalf the running code works. That follows it into tasks, threads, timers, pools and exit handlers."""

import atexit
import concurrent.futures
import contextlib
import functools
import sys
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from . import user_code
from .messages import Client, Place, Sender
from .patching import Function, patch


@dataclass(eq=False)
class RunningCall:
    """One call of a tool. `tools` ends with its name, after those of the tools that it was called from."""

    id: int
    tools: tuple[str, ...]
    # Entered on each thread that works for the call.
    watching: Callable[[], contextlib.AbstractContextManager[None]] = contextlib.nullcontext
    changed: set[Client] = field(default_factory=set)
    is_over: bool = False


@dataclass(eq=False)
class Lease:
    """A permission that ends with the code that it was given to, so that a thread which lives on does not keep it."""

    is_valid: bool = True


OUTSIDE_TOOLS = RunningCall(0, ())


@dataclass(frozen=True, eq=False)
class Scope:
    call: RunningCall = OUTSIDE_TOOLS
    # Inside a function in `--reads`.
    reading: Lease | None = None
    # Inside a request that the gate has let out. Its sockets are open, and a client beneath another is not asked again.
    sending: Lease | None = None
    # On a thread that a library started for its own purposes.
    is_background: bool = False
    # The user's lines that started this task, and the packages that it was started through.
    origin: tuple[Place, ...] = ()
    started_in: frozenset[str] = frozenset()


class _ThisThread(threading.local):
    origin: tuple[Place, ...] = ()


scope: ContextVar[Scope] = ContextVar("scope", default=Scope())  # noqa: B039
_this_thread = _ThisThread()
_at_exit: list[tuple[Function, Callable[[], object]]] = []


@contextlib.contextmanager
def within(new: Scope) -> Iterator[None]:
    token = scope.set(new)
    try:
        with new.call.watching():
            yield
    finally:
        scope.reset(token)


@contextlib.contextmanager
def sending() -> Iterator[None]:
    lease = Lease()
    token = scope.set(replace(scope.get(), sending=lease))
    try:
        yield
    finally:
        lease.is_valid = False
        scope.reset(token)


def is_sending() -> bool:
    lease = scope.get().sending
    return lease is not None and lease.is_valid


def sender() -> Sender:
    now, stack = scope.get(), user_code.stack()
    # What is left running after a request, such as a search's slower engines, is the client's own business too.
    is_background = not stack and (now.is_background or now.sending is not None)
    call = OUTSIDE_TOOLS if is_background and now.call.is_over else now.call
    reads = now.reading is not None and now.reading.is_valid
    return Sender(call.id, list(call.tools), reads, is_background, list(_lines(stack)))


def install() -> None:
    @patch(concurrent.futures.ThreadPoolExecutor, "submit")
    def submit(original: Function, pool: object, function: Function, /, *args: Any, **kwargs: Any) -> Any:
        return original(pool, _carried(function, scope.get()), *args, **kwargs)

    @patch(threading.Thread, "start")
    def start(original: Function, thread: threading.Thread) -> None:
        is_background = scope.get().is_background or not user_code.is_called_by_user(sys._getframe())
        vars(thread)["run"] = _carried(thread.run, replace(scope.get(), is_background=is_background))
        original(thread)

    @patch(atexit, "register")
    def register(_: Function, function: Function, /, *args: Any, **kwargs: Any) -> Function:
        if user_code.is_users(sys._getframe(1).f_code.co_filename):
            _at_exit.append((function, functools.partial(_carried(function, scope.get()), *args, **kwargs)))
        return function

    @patch(atexit, "unregister")
    def unregister(_: Function, function: Function) -> None:
        _at_exit[:] = [entry for entry in _at_exit if entry[0] != function]


def run_exit_handlers() -> None:
    """Those of the user, as each run ends. The libraries' own are never run, since the process may be needed again."""
    while _at_exit:
        with contextlib.suppress(Exception, SystemExit):
            _at_exit.pop()[1]()


def follow_tasks(base_events: Any) -> None:
    """`gather(client.post(…))` sends with none of the user's lines on its stack."""

    def schedule(original: Function, *args: Any, **kwargs: Any) -> Any:
        started_in = scope.get().started_in.union(user_code.libraries())
        token = scope.set(replace(scope.get(), origin=_lines(user_code.stack()), started_in=started_in))
        try:
            return original(*args, **kwargs)
        finally:
            scope.reset(token)

    for name in ("create_task", "call_later"):
        patch(base_events.BaseEventLoop, name)(schedule)


def _lines(stack: list[Place]) -> tuple[Place, ...]:
    """The lines that started this task, if its `stack` has only those that run the event loop, or none."""
    origin = _this_thread.origin or scope.get().origin
    return origin if origin[: len(stack)] == tuple(stack) else tuple(stack)


def _carried(function: Function, carried: Scope) -> Function:
    origin = _lines(user_code.stack())

    def run(*args: Any, **kwargs: Any) -> Any:
        _this_thread.origin = origin
        with within(carried):
            return function(*args, **kwargs)

    return run
