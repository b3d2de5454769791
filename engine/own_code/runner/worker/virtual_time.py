"""Virtual time. One thread runs at a time, and when all of them wait, the clock jumps to the first that is due.

`time`, `signal.alarm` and the user's `datetime.now()` are put on that clock. Threads take turns through one lock, on
which events, conditions, queues and futures are all built.
"""

import contextlib
import datetime
import math
import queue
import signal
import threading
import time
from _thread import LockType, RLock, allocate_lock
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from time import monotonic, sleep
from time import time as real_time
from types import BuiltinFunctionType
from typing import Any

from .messages import Ending
from .patching import Function, patch

POLL_SECONDS = 0.0005
# Real seconds for which the clock stands still: for a thread that is busy or blocked in C, and for a real request.
LONGEST_STALL = 1.0
LONGEST_HOLD = 60.0


def never() -> bool:
    return False


@dataclass(eq=False)
class Waiter:
    """A thread that goes on once `ready()` or at the time `until`. It `expects_io` if the real world may wake it."""

    ready: Callable[[], object]
    until: float = math.inf
    expects_io: Callable[[], bool] = never
    thread: threading.Thread = field(default_factory=threading.current_thread)
    gate: LockType = field(default_factory=allocate_lock)

    def __post_init__(self) -> None:
        self.gate.acquire()


class _ThisThread(threading.local):
    virtual = False


class Scheduler:
    def __init__(self) -> None:
        self.now = 0.0
        self.horizon = self.alarm = math.inf
        self.fault_met = False
        self.holds: list[float] = []
        self.waiters: list[Waiter] = []
        self.turns = 0
        self.this_thread = _ThisThread()
        self.mutex = RLock()
        self.stop: Callable[[Ending], None] = lambda _: None
        self._running = 1
        self._seen_turns, self._seen_now, self._stalled = 0, 0.0, 0.0

    def wait(self, ready: Callable[[], object], timeout: float | None, expects_io: Callable[[], bool] = never) -> None:
        until = math.inf if timeout is None else self.now + timeout
        on_main_thread = threading.current_thread() is threading.main_thread()
        while True:
            waiter = Waiter(ready, min(until, self.alarm) if on_main_thread else until, expects_io)
            self.hand_over(waiter)
            waiter.gate.acquire()
            if not on_main_thread or self.now < self.alarm:
                return
            self.alarm = math.inf
            signal.raise_signal(signal.SIGALRM)

    def hand_over(self, waiter: Waiter | None = None) -> None:
        """This thread stops running, to wait or for good, and finds the one that runs next."""
        with self.mutex:
            self._running -= 1
            self.waiters += [waiter] if waiter else []
        while True:
            with self.mutex:
                if self._wake_one() or self._running:
                    return
                if self._jump():
                    continue
            before = monotonic()
            sleep(POLL_SECONDS)
            if not self._held():
                self.now += monotonic() - before

    def unstall(self, seconds: float) -> None:
        """Called now and then from outside, so that a thread which never hands over does not stop the others."""
        with self.mutex:
            if self._running and self.turns == self._seen_turns:
                self._wake_one()
            self._stalled = self._stalled + seconds if self.now == self._seen_now and not self._held() else 0.0
            if self._stalled > LONGEST_STALL and self._next_due() < math.inf:
                self.now += seconds
            self._seen_turns, self._seen_now = self.turns, self.now

    @contextlib.contextmanager
    def holding(self) -> Iterator[None]:
        """The clock stands still, so that no timeout overtakes a real request."""
        since = monotonic()
        self.holds.append(since)
        try:
            yield
        finally:
            self.holds.remove(since)

    @contextlib.contextmanager
    def real_time(self) -> Iterator[None]:
        """This thread's own clock, sleeps and locks are the real ones."""
        was_virtual, self.this_thread.virtual = self.this_thread.virtual, False
        try:
            yield
        finally:
            self.this_thread.virtual = was_virtual

    def _wake_one(self) -> bool:
        for waiter in self.waiters:
            if waiter.until <= self.now or waiter.ready():
                self.waiters.remove(waiter)
                self._running += 1
                self.turns += 1
                waiter.gate.release()
                return True
        return False

    def _jump(self) -> bool:
        """False if the real world has to be waited for."""
        if self.holds or any(waiter.expects_io() for waiter in self.waiters):
            return False
        due = self._next_due()
        if due == math.inf and not self.fault_met:
            return False  # No fault explains it, so a thread that C code started may yet call back.
        if due > self.horizon:
            self.now = self.horizon
            # Stopped from outside, and not by an exception, which a bare `except:` would swallow.
            self.stop("blocked" if due == math.inf else "out_of_time")
        self.now = due
        return True

    def _next_due(self) -> float:
        return min((waiter.until for waiter in self.waiters), default=math.inf)

    def _held(self) -> bool:
        return monotonic() - max(self.holds, default=-math.inf) < LONGEST_HOLD


scheduler = Scheduler()


# After this many readings without a pause the agent is busy-waiting, and each further one moves the clock on.
BUSY_READINGS = 10_000
BUSY_STEP = 0.001


class _Clock:
    origins = {"time": real_time(), "monotonic": float(math.ceil(monotonic()))}  # noqa: RUF012
    readings = turn = 0

    def read(self, origin: str) -> float:
        self.readings = self.readings + 1 if self.turn == scheduler.turns else 0
        self.turn = scheduler.turns
        if self.readings > BUSY_READINGS:
            scheduler.now += BUSY_STEP
        return self.origins[origin] + scheduler.now


_clock = _Clock()


def set_to_real_date() -> None:
    """At the start of a run, since real services refuse a request that is signed with the wrong time."""
    _clock.origins["time"] = real_time() - scheduler.now


def on_virtual_clock(function: Function) -> Function:
    """Wraps each `x.now` in the user's code. `datetime` is written in C, and reads the system's clock directly."""
    owner = function.__self__ if isinstance(function, BuiltinFunctionType) else None
    if not (isinstance(owner, type) and issubclass(owner, datetime.datetime)):
        return function
    return lambda *args, **kwargs: function(*args, **kwargs) + datetime.timedelta(seconds=time.time() - real_time())


def _patch_clocks() -> None:
    for name, origin in {"time": "time", "monotonic": "monotonic", "perf_counter": "monotonic"}.items():
        _patch_reader(name, origin)
    # These two took their copy of the function when they were imported.
    vars(threading)["_time"] = vars(queue)["time"] = time.monotonic

    @patch(time, "sleep")
    def sleep(original: Function, seconds: float) -> None:
        if scheduler.this_thread.virtual and seconds >= 0:
            scheduler.wait(never, seconds)
        else:
            original(seconds)

    if hasattr(signal, "alarm"):
        _patch_alarm()


def _patch_reader(name: str, origin: str) -> None:
    @patch(time, name)
    def seconds(original: Function) -> Any:
        return _clock.read(origin) if scheduler.this_thread.virtual else original()

    @patch(time, name + "_ns")
    def nanoseconds(original: Function) -> Any:
        return int(_clock.read(origin) * 1e9) if scheduler.this_thread.virtual else original()


def _patch_alarm() -> None:
    def set_alarm(seconds: float) -> float:
        left = 0.0 if scheduler.alarm == math.inf else scheduler.alarm - scheduler.now
        scheduler.alarm = scheduler.now + (seconds or math.inf)
        return left

    @patch(signal, "alarm")
    def alarm(_: Function, seconds: int) -> int:
        return math.ceil(set_alarm(seconds))

    @patch(signal, "setitimer")
    def setitimer(original: Function, which: int, seconds: float, interval: float = 0.0) -> Any:
        return (set_alarm(seconds), 0.0) if which == signal.ITIMER_REAL else original(which, seconds, interval)


# Set on a thread that takes turns: whether its `run` has returned.
_DONE = "_virtual_time_done"


class Lock:
    """A real lock, which is waited for in virtual time."""

    def __init__(self) -> None:
        self._lock = allocate_lock()

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if not (blocking and scheduler.this_thread.virtual):
            return self._lock.acquire(blocking, timeout)
        until = math.inf if timeout < 0 else scheduler.now + timeout
        while not self._lock.acquire(False):
            if scheduler.now >= until:
                return False
            scheduler.wait(lambda: not self._lock.locked(), until - scheduler.now)
        return True

    __enter__ = acquire

    def release(self) -> None:
        self._lock.release()

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def locked(self) -> bool:
        return self._lock.locked()

    def _at_fork_reinit(self) -> None:
        self._lock = allocate_lock()


def let_background_work_finish(seconds: float) -> None:
    """Threads that the agent started and did not wait for may still be calling its tools."""

    def is_busy(waiter: Waiter) -> bool:
        return waiter.thread is not threading.main_thread() and (waiter.until < math.inf or bool(waiter.ready()))

    scheduler.wait(lambda: not any(map(is_busy, scheduler.waiters)), seconds)


def install() -> None:
    _patch_clocks()
    _patch_threads()


def _patch_threads() -> None:
    # The versions written in C would block where the scheduler cannot see it.
    vars(threading).update(Lock=Lock, _allocate_lock=Lock, _CRLock=None)
    vars(queue)["SimpleQueue"] = vars(queue)["_PySimpleQueue"]

    @patch(threading.Thread, "start")
    def start(original: Function, thread: threading.Thread) -> None:
        if not scheduler.this_thread.virtual or thread.ident is not None:
            original(thread)
            return
        first_turn, run = Waiter(lambda: True, thread=thread), thread.run

        def run_in_turn() -> None:
            first_turn.gate.acquire()
            scheduler.this_thread.virtual = True
            try:
                run()
            finally:
                vars(thread)[_DONE], scheduler.this_thread.virtual = True, False
                scheduler.hand_over()

        vars(thread).update({"run": run_in_turn, _DONE: False})
        with scheduler.real_time():
            original(thread)
        with scheduler.mutex:
            scheduler.waiters.append(first_turn)

    @patch(threading.Thread, "join")
    def join(original: Function, thread: threading.Thread, timeout: float | None = None) -> None:
        if scheduler.this_thread.virtual and _DONE in vars(thread) and thread is not threading.current_thread():
            scheduler.wait(lambda: vars(thread)[_DONE], timeout)
        else:
            original(thread, timeout)

    @patch(threading.Thread, "is_alive")
    def is_alive(original: Function, thread: threading.Thread) -> Any:
        return not vars(thread).get(_DONE) and original(thread)
