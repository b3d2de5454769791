"""What a policy will do, known without running it."""

from typing import NamedTuple

from .retrying import Policy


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
