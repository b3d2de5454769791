"""What arithmetic can rule out, to spare the search from simulating it."""

import math

from ...resilience import Policy
from ...scenario import MAX_ATTEMPTS
from ...simulation import SimulatedCall, exact_figures, least_failure


class Bounds:
    def __init__(self, call: SimulatedCall) -> None:
        self._call, backup = call.alone, call.backup
        self._least_failure: dict[float | None, list[float]] = {}
        self._tool_down_for = _down_for(call)
        # No call succeeds sooner than this, because it starts in an outage.
        self.down_for = min(self._tool_down_for, _down_for(backup) if backup else math.inf)
        # At best, a backup answers all but this share of the calls that the tool loses.
        self._still_lost = least_failure(backup)[-1] if backup else 1.0
        # Asked sooner than this, it gives up before an outage of its own is over.
        self._backup_from = _down_for(backup) - backup.worst_case() if backup else 0.0

    def best_success(self, policy: Policy) -> float:
        """With only the attempts that can start after that outage and before the deadline."""
        if policy.timeout not in self._least_failure:
            patient = Policy(MAX_ATTEMPTS, max_delay=math.inf, timeout=policy.timeout)
            self._least_failure[policy.timeout] = [1.0, *least_failure(self._call.under(patient))]
        call = self._call.under(policy)
        slow = min(
            policy.timeout or math.inf, max(call.lasts(each).at(0.99) for state in call.states for each in state)
        )
        useful, earliest, latest, last_start = 0, 0.0, 0.0, 0.0
        for number in range(1, policy.attempts + 1):
            useful += latest >= self._tool_down_for and earliest < (policy.deadline or math.inf)
            last_start = min(latest, policy.deadline or math.inf)
            shortest, longest = policy.wait_range(number)
            earliest, latest = earliest + shortest, latest + slow + max(longest, call.retry_after)
        lost = max(self._least_failure[policy.timeout][useful], self._stuck_in_outage(policy, last_start))
        return 1 - lost * (self._still_lost if last_start + slow >= self._backup_from else 1)

    def best_within(self, policy: Policy, p95: float) -> float:
        """With any waits. Of the calls that retry, only one in twenty may wait for an outage to end after `p95`."""
        if not self._call.faults.outages or self._call.faults.script or self._call.faults.outage:
            return 1.0
        retrying = exact_figures(self._call.under(Policy(1, timeout=policy.timeout)))[0].failure
        lost = self._stuck_in_outage(policy, p95) * self._still_lost
        return 1 - lost + (0 if (policy.deadline or math.inf) <= p95 else retrying / 20)

    def _stuck_in_outage(self, policy: Policy, seconds: float) -> float:
        """The chance that a recurring outage is on for the call's first so many seconds, and fails every attempt."""
        if not (outages := self._call.faults.outages) or self._call.faults.script:
            return 0.0
        still_on = outages.cycle.share_down * outages.cycle.lasting.remaining.share_reaching(seconds)
        return still_on * outages.during.failure_probability**policy.attempts


def _down_for(call: SimulatedCall) -> float:
    """What is left of a fixed outage in which the call starts."""
    outage = call.faults.outage
    return max(0.0, outage[1] - call.start) if outage and outage[0] <= call.start and not call.faults.script else 0.0
