"""The limit on work. An attempt is the unit: each makes at most two events."""

from collections.abc import Callable

from ..inputs import InputError
from ..text import Message, say

MAX_ATTEMPTS = 5_000_000
REPORT_EVERY = 256


class WorkLimit:
    """The attempts that one piece of work, of one or several simulations, may still make.

    `progress` is told the share used, every so often. It may pause the work, or end it by raising.
    """

    __slots__ = ("_progress", "left", "limit")

    def __init__(self, limit: int = MAX_ATTEMPTS, progress: Callable[[float], object] = lambda share: None) -> None:
        self.limit = self.left = limit
        self._progress = progress

    def require(self, attempts: float, advice: Message) -> None:
        """Refuse work that is known to be too much, instead of running it up to the limit."""
        if attempts > self.left:
            needed = round(self.limit - self.left + attempts)
            raise InputError(say("storm.input.too_much", attempts=needed, most=self.limit, advice=advice))

    def spend(self, advice: Message) -> None:
        """Count one attempt."""
        if not self.left % REPORT_EVERY:
            if not self.left:
                raise InputError(say("storm.input.stopped", most=self.limit, advice=advice))
            self._progress(1 - self.left / self.limit)
        self.left -= 1
