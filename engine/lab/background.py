"""Long work in a thread that leaves the interpreter to everybody else."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from ..simulation import Progress, Stopped

T = TypeVar("T")

# Python runs one thread at a time, and a busy one keeps its place for 5 ms whenever another wakes. So jobs queue
# for one seat among themselves, and leave it more often than that.
_SEAT = threading.Lock()
TURN = 0.001
REST = 0.0001


class Job(Generic[T]):
    """Starts at once. If `work` lets Stopped through, that is what `future` holds.

    Work that `only_waits`, such as for another process, keeps nobody else from the seat. Jobs that share a
    `queue` run one after the other.
    """

    def __init__(
        self, work: Callable[[Progress], T], *, only_waits: bool = False, queue: "threading.Lock | None" = None
    ) -> None:
        self._queue = queue or threading.Lock()
        self._seat = threading.Lock() if only_waits else _SEAT
        self.future: Future[T] = Future()
        self.share_done = 0.0
        self.stopped = False
        self._turn_ends = 0.0
        threading.Thread(target=self._run, args=(work,), name="lab", daemon=True).start()

    def stop(self) -> None:
        self.stopped = not self.future.done()

    def _run(self, work: Callable[[Progress], T]) -> None:
        with self._queue, self._seat:
            try:
                self.future.set_result(work(self._report))
            except Exception as error:
                self.future.set_exception(error)

    def _report(self, share: float) -> None:
        self.share_done = share
        if self.stopped:
            raise Stopped
        if time.monotonic() >= self._turn_ends:
            self._seat.release()
            time.sleep(REST)
            self._seat.acquire()
            self._turn_ends = time.monotonic() + TURN
