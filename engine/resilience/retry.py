"""The retry loop: a `for`, a `try` and a sleep."""

import asyncio
import itertools
from typing import Protocol, TypeVar

from .errors import TRANSIENT_ERRORS, requested_wait
from .policy import GiveUp, Policy

T = TypeVar("T")


class Attempts(Protocol[T]):
    """One call: the thing to try, its luck, and whoever wants to hear how each try went."""

    async def attempt(self, number: int) -> T: ...
    def jitter_draw(self) -> float: ...
    def succeeded(self, value: T) -> None: ...
    def failed(self, error: BaseException, decision: float | GiveUp | None) -> None: ...


async def retry(call: Attempts[T], policy: Policy, *, stop_on_permanent: bool = True) -> T:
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
