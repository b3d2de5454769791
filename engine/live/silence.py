"""Notices a model's server that has stopped answering, so that not every worker has to wait out its own timeouts."""

import asyncio
import time
from collections.abc import Callable

from ..trace import Row


class SilenceWatch:
    """Calls `give_up` when a request has timed out, and the server then leaves the next ones unanswered too.

    The silence must have lasted 1.5 times `request_seconds`, and the first retry gets at least half of them.
    """

    def __init__(self, request_seconds: float, give_up: Callable[[], None]) -> None:
        self._request_seconds, self._give_up = request_seconds, give_up
        self._open_requests = 0
        self._waiting_since: float | None = None
        self._timed_out = False
        self._timer: asyncio.TimerHandle | None = None

    @property
    def seconds(self) -> int:
        """How long the run has waited for the server since its last reply. 0 if nothing waits for it."""
        return round(time.monotonic() - self._waiting_since) if self._waiting_since else 0

    def hear(self, request: Row) -> None:
        """Call it on the run's loop, as each of the model's rows starts and ends."""
        if request.outcome == "running":
            self._open_requests += 1
            self._waiting_since = self._waiting_since or time.monotonic()
            if self._timed_out and not self._timer:
                grace = max(self._request_seconds / 2, 1.5 * self._request_seconds - self.seconds)
                self._timer = asyncio.get_running_loop().call_later(grace, self._end_grace)
            return
        self._open_requests -= 1
        # Its parent's timeout cancels a request. A 504, which has a note, is a reply.
        self._timed_out = request.error in ("TimeoutError", "CancelledError") and not request.note
        if not self._timed_out:
            self._waiting_since = time.monotonic() if self._open_requests else None
            if self._timer:
                self._timer.cancel()
                self._timer = None

    def _end_grace(self) -> None:
        self._timer = None
        # With no request open, the run is in a wait that its scenario asked for.
        if self._open_requests:
            self._give_up()
