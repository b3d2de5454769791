"""Virtual time: an asyncio loop that jumps to the next timer in place of waiting for it."""

import asyncio
import heapq
import itertools
from collections import deque
from collections.abc import Callable, Coroutine
from contextvars import Context
from dataclasses import dataclass
from typing import Any, TypeVar, TypeVarTuple

T = TypeVar("T")
Args = TypeVarTuple("Args")


def snap(seconds: float) -> float:
    """Round to a nanosecond, so that 0.1 + 0.2 meets a deadline or an outage's edge at 0.3."""
    return round(seconds * 1e9) / 1e9


def run_in_virtual_time(main: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`, but instant and repeatable. `main` may sleep, and may do no real I/O."""
    loop = _VirtualLoop()
    # A notebook already runs a loop in this thread; ours borrows the seat and gives it back.
    outer_loop = asyncio._get_running_loop()
    asyncio._set_running_loop(loop)
    try:
        task = asyncio.Task(main, loop=loop)
        while not task.done():
            loop.run_next()
        return task.result()
    finally:
        asyncio._set_running_loop(outer_loop)


@dataclass(slots=True)
class _Callback:
    function: Callable[..., object] | None
    args: tuple[object, ...]
    context: Context | None

    def cancel(self) -> None:
        self.function = None


class _VirtualLoop(asyncio.BaseEventLoop):
    """Only the scheduling is replaced. Timers that tie fire in the order in which they were set."""

    def __init__(self) -> None:
        # The base class's own set-up is for real I/O, and would cost more than many a run.
        self._now = 0.0
        self._due: deque[_Callback] = deque()
        self._timers: list[tuple[float, int, _Callback]] = []
        self._order = itertools.count()
        self._exception_handler = None

    def run_next(self) -> None:
        if self._due:
            callback = self._due.popleft()
        else:
            when, _, callback = heapq.heappop(self._timers)
            if callback.function and when > self._now:
                self._now = when
        if callback.function and callback.context is not None:
            callback.context.run(callback.function, *callback.args)
        elif callback.function:
            callback.function(*callback.args)

    def time(self) -> float:
        return self._now

    def call_soon(self, callback: Callable[[*Args], object], *args: *Args, context: Context | None = None) -> Any:
        self._due.append(entry := _Callback(callback, args, context))
        return entry

    def call_at(
        self, when: float, callback: Callable[[*Args], object], *args: *Args, context: Context | None = None
    ) -> Any:
        entry = _Callback(callback, args, context)
        heapq.heappush(self._timers, (snap(when), next(self._order), entry))
        return entry

    def call_later(
        self, delay: float, callback: Callable[[*Args], object], *args: *Args, context: Context | None = None
    ) -> Any:
        return self.call_at(self._now + delay, callback, *args, context=context)

    def create_task(self, coro: Any, **options: Any) -> Any:
        return asyncio.Task(coro, loop=self)

    def get_debug(self) -> bool:
        return False

    def is_closed(self) -> bool:
        return False

    def __del__(self) -> None:
        """There is nothing to close."""
