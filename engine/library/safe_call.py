"""The agent's retry rules for your own functions."""

import time
from collections.abc import Callable
from typing import Any

from ..text import say
from ..trace import Recorder, Trace, log_attempt
from .retry_rules import ErrorTypes, RetryRules
from .watched_call import CallResult, WatchedCall


def safe_call(
    func: Callable[..., Any],
    /,
    *args: Any,
    tries: int = 3,
    base_delay: float = 0.5,
    transient: ErrorTypes = (),
    **kwargs: Any,
) -> CallResult:
    """Call `func(*args, **kwargs)` up to `tries` times, and return what happened in place of raising.

    The n-th wait is base_delay × 2^(n−1) seconds, or longer if the server asks. Retried are ConnectionError,
    TimeoutError, RateLimitError, the classes named in `transient`, and an HTTP client's passing error where sending
    the request again can do no harm. KeyboardInterrupt, SystemExit and a framework's pause pass through.
    """
    return _logged_call(func, RetryRules(tries, base_delay, transient)).run(args, kwargs)


async def safe_call_async(
    func: Callable[..., Any],
    /,
    *args: Any,
    tries: int = 3,
    base_delay: float = 0.5,
    transient: ErrorTypes = (),
    **kwargs: Any,
) -> CallResult:
    """`safe_call` for an async function. It waits with `asyncio.sleep`, and a cancellation passes through."""
    return await _logged_call(func, RetryRules(tries, base_delay, transient)).run_async(args, kwargs)


def _logged_call(func: Callable[..., Any], rules: RetryRules) -> WatchedCall:
    return WatchedCall(func, rules, Recorder(Trace(say("text.nothing")), time.monotonic, log_attempt))
