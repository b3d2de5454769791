"""Why a target cannot be met."""

from ...resilience import HANGING_FAILURES, Policy
from ...simulation import SimulatedCall, least_failure
from ...text import Message, say
from ..wording import percent
from .trials import Goal


def beyond_any_time(call: SimulatedCall, target: Goal, most_attempts: int) -> Message:
    """The success rate is out of reach however long the caller waits."""
    if call.unharmed != "ok":
        return say("lab.why.own_answer", failure=say(f"names.failure.{call.unharmed}"))
    faults = call.faults
    patient = call.under(Policy(attempts=most_attempts, max_delay=call.retry_after, timeout=None))
    # The script is met first, and whatever follows its first success is never reached.
    script = faults.script[: faults.script.index("ok")] if "ok" in faults.script else faults.script
    by_chance = [] if "ok" in faults.script else [ending for state in call.states for ending in state]
    kinds = [ending.kind for ending in sorted(by_chance, key=lambda ending: -ending.chance) if ending.kind != "ok"]
    for failure in (*script, *kinds):
        if not patient.retries(failure):
            ceiling = 1 - least_failure(patient)[-1]
            at_best = say("lab.why.ceiling", share=percent(ceiling)) if 0 < ceiling < target.success else None
            return say("lab.why.permanent", failure=say(f"names.failure.{failure}"), ceiling=at_best)
    if not call.can_succeed:
        return say("lab.why.always")
    if target.success == 1:
        return say("lab.why.certainty")
    return say("lab.why.attempts", attempts=most_attempts, success=percent(target.success))


def beyond_the_limit(call: SimulatedCall, target: Goal, *, may_cut: bool) -> Message:
    """The success rate can be had, but not in time. `may_cut`: slow calls were allowed to be cut short and retried."""
    faults, limit = call.faults, target.p95
    if faults.good_latency.median >= limit:
        return say("lab.why.latency", seconds=faults.good_latency.median, limit=limit)
    if faults.outage and faults.outage[0] < call.start + limit and faults.outage[1] > call.start:
        return say("lab.why.outage", seconds=faults.outage[1] - call.start, limit=limit)
    if faults.outages:
        cycle = faults.outages.cycle
        left = cycle.lasting.remaining.at(0.9)
        return say("lab.why.outages", share=percent(cycle.share_down), seconds=left, limit=limit)
    if call.retry_after:
        return say("lab.why.retry_after", seconds=call.retry_after, limit=limit)
    if (slow := faults.good_latency.at(0.95)) > limit:
        return say("lab.why.slow" if may_cut else "lab.why.slow_uncut", seconds=slow, limit=limit)
    return say("lab.why.hangs" if call.endings & HANGING_FAILURES else "lab.why.retries", limit=limit)
