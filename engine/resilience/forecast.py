"""What a policy will do, known without running it."""

from typing import NamedTuple

from .clock import snap
from .faults import HANG_WITHOUT_TIMEOUT, HANGING_FAILURES, TRANSIENT_FAILURES, Faults
from .policy import Policy


class WaitRange(NamedTuple):
    shortest: float
    longest: float


def wait_ranges(policy: Policy) -> list[WaitRange]:
    """The least and the most that each wait can be if every attempt fails, deadline and Retry-After aside."""
    ranges: list[WaitRange] = []
    for attempt in range(1, policy.attempts):
        previous = ranges[-1].longest if ranges else None
        ranges.append(WaitRange(policy.wait(attempt, 0, previous), policy.wait(attempt, 1, previous)))
    return ranges


def chance_of_failing(faults: Faults, policy: Policy, *, stop_on_permanent: bool = True) -> float | None:
    """The exact chance that a first call ends without a result, or None where timing makes it inexact."""
    timing_matters = policy.deadline is not None and policy.jitter != "none"
    latency_varies = faults.latency_spread and faults.latency and policy.time_allowed(0) is not None
    if faults.outage or timing_matters or latency_varies:
        return None

    all_failed, elapsed = 1.0, 0.0
    for attempt in range(1, policy.attempts + 1):
        failure, chance = faults.failure, faults.failure_probability
        if attempt <= len(faults.script):
            entry = faults.script[attempt - 1]
            failure, chance = (failure, 0.0) if entry == "ok" else (entry, 1.0)
        allowed = policy.time_allowed(elapsed)
        if allowed is not None and snap(faults.latency) >= snap(allowed):
            failure, chance = "timeout", 1.0
        all_failed *= chance
        hang = policy.timeout or HANG_WITHOUT_TIMEOUT
        elapsed += hang if failure in HANGING_FAILURES else faults.latency
        decision = policy.decide(
            attempt,
            retryable=failure in TRANSIENT_FAILURES or (failure != "empty" and not stop_on_permanent),
            elapsed=elapsed,
            retry_after=faults.retry_after if failure == "rate_limit" else None,
        )
        if isinstance(decision, str):
            break
        elapsed += decision
    return all_failed
