"""One server, first in first out, with an outage."""

import math
from collections import deque


class Service:
    """Every attempt takes the same time and none leaves the queue, so its end is known as it arrives."""

    def __init__(self, capacity: float, outage: tuple[float, float] | None, queue_limit: int | None) -> None:
        self._service_time = 1 / capacity
        self._down_from, self._down_until = outage or (math.inf, math.inf)
        self._queue_limit = math.inf if queue_limit is None else queue_limit
        self._free_at = 0.0
        self._starts: deque[float] = deque()

    def accept(self, now: float) -> float | None:
        """When this attempt will have been served, or None if the queue is full."""
        start = max(now, self._free_at)
        if self._down_from <= start < self._down_until:
            start = self._down_until
        if start > now:
            if self.queue_length(now) >= self._queue_limit:
                return None
            self._starts.append(start)
        self._free_at = start + self._service_time
        if start < self._down_from <= self._free_at:
            # The outage pauses the attempt in hand.
            self._free_at += self._down_until - self._down_from
        return self._free_at

    def queue_length(self, now: float) -> int:
        """The attempts that wait, without the one being served."""
        starts = self._starts
        while starts and starts[0] <= now:
            starts.popleft()
        return len(starts)
