"""Why calls fail, where the cause is a setting that the figures alone do not show."""

from ..simulation import NOTICEABLE, SimulatedCall, chance_too_slow
from ..text import Message, say
from .wording import percent


def sources_counted(call: SimulatedCall) -> list[Message]:
    """What the figures make of a tool's other sources."""
    backup = [say("lab.backup.counted", count=call.backup.policy.attempts)] if call.backup else []
    return backup + ([say("lab.backup.copy_not_counted")] if call.keeps_copy else [])


def limits_on(call: SimulatedCall) -> list[Message]:
    """What holds one tool's success rate down, besides the chance of failing."""
    if call.unharmed != "ok":
        return [say("lab.why.own_answer", failure=say(f"names.failure.{call.unharmed}"))]
    policy, told = call.policy, sources_counted(call)
    if (cut := chance_too_slow(call.faults.good_latency, policy.timeout)) >= NOTICEABLE:
        told.append(say("lab.limit.timeout", seconds=policy.timeout, share=percent(cut)))
    if policy.deadline:
        told.append(say("lab.limit.deadline", seconds=policy.deadline))
    if call.retry_after > policy.max_delay:
        told.append(say("lab.limit.retry_after", seconds=call.retry_after, longest=policy.max_delay))
    if final := sorted(call.endings - call.retried - {"ok", "rate_limit"}):
        told.append(say("lab.limit.permanent", failures=tuple(say(f"names.failure.{kind}") for kind in final)))
    if outages := call.faults.outages:
        told.append(
            say("lab.limit.outages", share=percent(outages.cycle.share_down), seconds=outages.cycle.lasting.mean)
        )
    if (outage := call.faults.outage) and outage[1] > call.start:
        told.append(say("lab.limit.outage", start=max(0, outage[0] - call.start), end=outage[1] - call.start))
    return told
