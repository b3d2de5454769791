"""The nearest that LangGraph's five numbers come to a policy."""

from dataclasses import dataclass, replace

from ..resilience import Policy, WaitRange, snap, wait_ranges
from ..text import Message, say
from .schedules import before_deadline, describe_waits, schedule_of

# LangGraph's only jitter: U(0, 1) seconds, added after its cap.
ADDED_JITTER = 1.0
# A decorrelated wait is drawn up to three times the one before, so on average it grows by half.
DECORRELATED_GROWTH = 1.5


@dataclass(frozen=True)
class Fit:
    arguments: dict[str, float | bool]
    differences: list[Message]


def fit_langgraph(policy: Policy) -> Fit:
    jitter = policy.jitter != "none" and policy.backoff(1) > 0
    added = ADDED_JITTER if jitter else 0
    steady = replace(
        policy,
        jitter="none",
        multiplier=DECORRELATED_GROWTH if policy.jitter == "decorrelated" else policy.multiplier,
        max_delay=max(0, snap(policy.max_delay - added)),
    )
    ranges = [WaitRange(wait.shortest, snap(wait.longest + added)) for wait in wait_ranges(steady)]
    waits = before_deadline(ranges, policy.deadline)

    differences = [say("exports.differs.langgraph_timeout"), say("exports.differs.langgraph_retry_after")]
    if jitter and policy.attempts > 1:
        yours = describe_waits(schedule_of(policy).waits)
        differences.append(say("exports.differs.langgraph_jitter", theirs=describe_waits(waits), yours=yours))
        if policy.max_delay < ADDED_JITTER:
            differences.append(say("exports.differs.langgraph_cap", cap=policy.max_delay))
    if policy.deadline is not None:
        attempts = len(waits) + 1
        differences.append(say("exports.differs.langgraph_deadline", deadline=policy.deadline, attempts=attempts))
    arguments = {
        "max_attempts": len(waits) + 1,
        "initial_interval": steady.base_delay,
        "backoff_factor": steady.multiplier,
        "max_interval": steady.max_delay,
        "jitter": jitter,
    }
    return Fit(arguments, differences)
