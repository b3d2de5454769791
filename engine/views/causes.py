"""What a scenario holds in store for one callee, so that a drawing can show why its attempts went as they did."""

import math
from typing import NamedTuple

from ..resilience import Faults, Luck, Policy
from ..scenario import ROLE_POLICY, scenario_of
from ..trace import Trace
from .trace_view import Callee


class Causes(NamedTuple):
    faults: Faults
    policy: Policy
    luck: Luck

    def outages(self, until: float) -> list[tuple[float, float]]:
        """Those that start before `until`. A system that can never be reached is down throughout."""
        faults = self.faults
        unreachable = faults.failure_probability == 1 and faults.kinds.keys() <= {"connection", "timeout"}
        return [(0, math.inf)] if unreachable and not faults.script else faults.outage_intervals(until, self.luck)

    @property
    def outages_are_partial(self) -> bool:
        """Some attempts get through even then."""
        return bool(self.faults.outages and self.faults.outages.during.failure_probability < 1)


def causes_of(trace: Trace, callee: Callee) -> Causes | None:
    """None where the trace has no scenario, or the scenario does not know the callee."""
    scenario = scenario_of(trace)
    if scenario is None or callee.layer == "model" or callee.source == "saved_copy":
        return None
    if callee.source == "backup" and (backup := scenario.tool(callee.target).backup):
        return Causes(
            backup.faults, scenario.backup_policy(callee.target), Luck(scenario.seed, f"backup:{callee.target}")
        )
    luck = Luck(scenario.seed, f"{callee.layer}:{callee.target}")
    if callee.layer == "tool":
        return Causes(scenario.tool(callee.target).faults, scenario.tool_policy(callee.target), luck)
    role = scenario.worker(callee.target) if callee.layer == "worker" else getattr(scenario, callee.layer)
    return Causes(role.faults, role.retry.over(ROLE_POLICY), luck)
