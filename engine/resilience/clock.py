"""Virtual time: an asyncio loop that jumps to the next timer in place of waiting for it."""

import asyncio
import contextlib
import heapq
import itertools
import math
import signal
import threading
from collections import deque
from collections.abc import Callable, Coroutine, Iterator
from contextvars import Context
from typing import Any, TypeVar, TypeVarTuple

T = TypeVar("T")
Args = TypeVarTuple("Args")


class DeadlockError(RuntimeError):
    """Every task waits, and no timer is left to wake one."""


def snap(seconds: float) -> float:
    """Round to a nanosecond, so that 0.1 + 0.2 meets a deadline or an outage's edge at 0.3."""
    return round(seconds * 1e9) / 1e9


def run_in_virtual_time(main: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`, but instant and repeatable. `main` may sleep, and may do no real I/O."""
    with _deferred_ctrl_c() as pressed, _VirtualLoop().running() as loop:
        task = loop.create_task(main)
        while not task.done() and not pressed:
            loop.run_next()
    return task.result()


@contextlib.contextmanager
def _deferred_ctrl_c() -> Iterator[list[int]]:
    """Holds Ctrl-C back to the block's end, since in mid-step it could strand a task. A second press is not held."""
    pressed: list[int] = []
    is_ours = threading.current_thread() is threading.main_thread()
    if not is_ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield pressed
        return

    def note(number: int, frame: object) -> None:
        if pressed:
            raise KeyboardInterrupt
        pressed.append(number)

    signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed:
        raise KeyboardInterrupt


@contextlib.contextmanager
def _in_place_of_running_loop(loop: asyncio.AbstractEventLoop) -> Iterator[None]:
    """A notebook calls us from a task on a loop of its own, and gets both back afterwards."""
    outer_loop = asyncio._get_running_loop()
    outer_task = asyncio.current_task() if outer_loop else None
    # Since Python 3.14 a thread has one current task, where each loop had its own.
    if outer_task:
        asyncio._leave_task(outer_task.get_loop(), outer_task)
    asyncio._set_running_loop(loop)
    try:
        yield
    finally:
        asyncio._set_running_loop(outer_loop)
        if outer_task:
            asyncio._enter_task(outer_task.get_loop(), outer_task)


class _VirtualLoop(asyncio.BaseEventLoop):
    """Only the clock and the timers are replaced. Timers that tie fire in the order in which they were set."""

    _ready: deque[asyncio.Handle]

    def __init__(self) -> None:
        super().__init__()
        self._now = 0.0
        self._timers: list[tuple[float, int, asyncio.TimerHandle]] = []
        self._order = itertools.count()

    def time(self) -> float:
        return self._now

    def call_at(
        self, when: float, callback: Callable[[*Args], object], *args: *Args, context: Context | None = None
    ) -> asyncio.TimerHandle:
        if when == math.inf:  # It never comes due, so the clock must not jump to it.
            return asyncio.TimerHandle(when, callback, args, self, context)
        timer = asyncio.TimerHandle(snap(when), callback, args, self, context)
        heapq.heappush(self._timers, (timer.when(), next(self._order), timer))
        return timer

    def run_next(self) -> None:
        if self._ready:
            when, handle = self._now, self._ready.popleft()
        elif self._timers:
            when, _, handle = heapq.heappop(self._timers)
        else:
            raise DeadlockError("every task is waiting, and nothing is left that could wake one")
        if not handle.cancelled():
            self._now = max(self._now, when)
            handle._run()

    @contextlib.contextmanager
    def running(self) -> Iterator["_VirtualLoop"]:
        """However the block ends, the tasks that are left are cancelled and may clean up."""
        self._thread_id: int | None = threading.get_ident()
        with _in_place_of_running_loop(self):
            try:
                yield self
            finally:
                try:
                    self._cancel_tasks()
                finally:
                    self._thread_id = None
                    self.close()
                    # Timers point back at the loop, and would keep the whole run until the collector came.
                    self._timers.clear()

    def _cancel_tasks(self) -> None:
        tasks = asyncio.all_tasks(self)
        for task in tasks:
            task.cancel()
        for task in tasks:
            while not task.done():
                self.run_next()
