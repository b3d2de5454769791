"""A thread on the real clock. It ends a run that gets nowhere, and the worker once its parent has gone."""

import _thread
import contextlib
import math
import os
import select
import signal
import sys
from time import monotonic, process_time, sleep
from typing import NoReturn

from .parent import parent
from .real_io import kill_children
from .virtual_time import scheduler

TICK = 0.1
# The limit is on CPU seconds. A run that uses none, being blocked in C, gets this many times as long.
IDLE_FACTOR = 6

_WORKER = os.getpid()


class Watchdog:
    def __init__(self) -> None:
        self.limit = math.inf
        self.has_forked = False

    def start(self) -> None:
        """Again in each forked run, since threads do not survive a fork."""
        _thread.start_new_thread(self._watch, ())

    def leave(self) -> NoReturn:
        """Ends this process and all that it started."""
        kill_children()
        if os.getpid() == _WORKER and hasattr(os, "killpg"):
            if self.has_forked:
                sleep(3 * TICK)  # The run ends its own children first, which may be in another group.
            with contextlib.suppress(OSError):
                os.killpg(_WORKER, signal.SIGKILL)
        os._exit(0)

    def _watch(self) -> None:
        seen, cpu, wall = -1, 0.0, 0.0
        while not _parent_has_gone():
            if self.limit == math.inf or parent.questions_asked != seen or scheduler.holds:
                seen, cpu, wall = parent.questions_asked, process_time(), monotonic()
            if process_time() - cpu > self.limit or monotonic() - wall > IDLE_FACTOR * self.limit:
                scheduler.stop("stuck")
            if self.limit < math.inf:
                scheduler.unstall(TICK)
        self.leave()


def _parent_has_gone() -> bool:
    """Takes one tick to say no."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        sleep(TICK)
        try:
            _winapi.PeekNamedPipe(msvcrt.get_osfhandle(parent.incoming.fileno()))
        except OSError:
            return True
        return False
    hang_up = select.poll()
    hang_up.register(parent.incoming, select.POLLHUP)
    return bool(hang_up.poll(TICK * 1000))


watchdog = Watchdog()
