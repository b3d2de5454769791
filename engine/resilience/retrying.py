"""Retrying: one decision (wait how long, or give up why), and one loop (a `for`, a `try` and a sleep)."""

import asyncio
import itertools
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypeVar

from .clock import snap
from .errors import TRANSIENT_ERRORS, requested_wait

Jitter = Literal["none", "full", "equal", "decorrelated"]
GiveUp = Literal["attempts", "deadline", "retry_after", "permanent", "uncertain", "unknown"]


@dataclass(frozen=True, slots=True)
class Policy:
    """How one call is retried. It keeps no state and reads no clock. Times are seconds."""

    attempts: int = 3
    base_delay: float = 0.5
    multiplier: float = 2
    max_delay: float = 30
    jitter: Jitter = "none"
    timeout: float | None = 10
    deadline: float | None = None

    def backoff(self, attempt: int) -> float:
        """The wait after failed attempt n, before jitter: min(max_delay, base_delay × multiplier^(n−1))."""
        try:
            return min(self.max_delay, self.base_delay * float(self.multiplier) ** (attempt - 1))
        except OverflowError:
            return self.max_delay if self.base_delay else 0.0

    def wait_range(self, attempt: int, previous_wait: float | None = None) -> tuple[float, float]:
        """The range from which the wait after this attempt is drawn, before `max_delay` caps it."""
        if self.jitter == "decorrelated":
            return self.base_delay, 3 * (self.base_delay if previous_wait is None else previous_wait)
        backoff = self.backoff(attempt)
        if self.jitter == "full":
            return 0.0, backoff
        if self.jitter == "equal":
            return backoff / 2, backoff
        return backoff, backoff

    def wait(self, attempt: int, draw: float = 0.0, previous_wait: float | None = None) -> float:
        """The wait after this attempt, for a `draw` between 0 and 1."""
        low, high = self.wait_range(attempt, previous_wait)
        return min(self.max_delay, snap(low + draw * (high - low)))

    def decide(
        self,
        attempt: int,
        *,
        retryable: bool = True,
        elapsed: float = 0.0,
        draw: float = 0.0,
        previous_wait: float | None = None,
        retry_after: float | None = None,
    ) -> float | GiveUp:
        """After a failed attempt, `elapsed` seconds into the call: the wait, or the reason to give up."""
        if not retryable:
            return "permanent"
        if self._reaches_deadline(elapsed):
            return "deadline"
        if attempt >= self.attempts:
            return "attempts"
        if retry_after is not None and retry_after > self.max_delay:
            return "retry_after"
        wait = max(self.wait(attempt, draw, previous_wait), retry_after or 0.0)
        return "deadline" if self._reaches_deadline(elapsed + wait) else wait

    def time_allowed(self, elapsed: float) -> float | None:
        """How long an attempt that starts `elapsed` seconds into the call may run."""
        if self.deadline is None:
            return self.timeout
        left = self.deadline - elapsed
        return left if self.timeout is None else min(self.timeout, left)

    def _reaches_deadline(self, elapsed: float) -> bool:
        return self.deadline is not None and snap(elapsed) >= snap(self.deadline)


T = TypeVar("T")


class Retriable(Protocol[T]):
    """One call: the thing to try, its luck, and whoever wants to hear how each try went."""

    async def attempt(self, number: int) -> T: ...
    def jitter_draw(self) -> float: ...
    def succeeded(self, value: T) -> None: ...
    def failed(self, error: BaseException, decision: float | GiveUp | None) -> None: ...


async def retry(call: Retriable[T], policy: Policy, *, stop_on_permanent: bool = True) -> T:
    """Return the first success, or raise the last error."""
    clock = asyncio.get_running_loop().time
    started = clock()
    wait = None
    for number in itertools.count(1):
        try:
            async with asyncio.timeout(policy.time_allowed(clock() - started)):
                value = await call.attempt(number)
        except asyncio.CancelledError as cancellation:
            # Whoever cancelled wants the call to end, so this is never retried.
            call.failed(cancellation, None)
            raise
        except Exception as error:
            decision = policy.decide(
                number,
                retryable=isinstance(error, TRANSIENT_ERRORS) or not stop_on_permanent,
                elapsed=clock() - started,
                draw=call.jitter_draw(),
                previous_wait=wait,
                retry_after=requested_wait(error),
            )
            call.failed(error, decision)
            if isinstance(decision, str):
                raise
            wait = decision
            await asyncio.sleep(wait)
        else:
            call.succeeded(value)
            break
    return value


class WaitRange(NamedTuple):
    shortest: float
    longest: float


def wait_ranges(policy: Policy, retry_after: float = 0.0) -> list[WaitRange]:
    """The least and the most that each wait can be if every attempt fails, the deadline aside.

    `retry_after` is a wait that the service may ask for, and need not.
    """
    ranges: list[WaitRange] = []
    for attempt in range(1, policy.attempts):
        previous = ranges[-1].longest if ranges else None
        longest = max(policy.wait(attempt, 1, previous), min(retry_after, policy.max_delay))
        ranges.append(WaitRange(policy.wait(attempt, 0, previous), longest))
    return ranges
