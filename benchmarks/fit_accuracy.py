"""The fit and the advice against made-up services whose truth is known. Name some to run only those."""

import sys
from collections.abc import Iterable

from engine.fitting import fit_scenario
from engine.importing import summarise
from engine.lab import Advice, Goal, Impossible, advise, odds_of, run_agents
from engine.resilience import Policy
from engine.scenario import Scenario
from engine.simulation import simulate_calls, tool_call
from tests.support.limited_services import LIMITED, limited_log, true_success_under_limit
from tests.support.services import CASES, GATEWAYS, POLICIES, gateway_log, log_of, true_all_lost, true_success

from .measure import verdict

GOALS = (Goal(0.9, 10), Goal(0.98, 60))


def offered(scenario: Scenario, goals: Iterable[Goal]) -> list[Advice]:
    """All that needs only its retry settings."""
    answers = [advise(scenario, "api", goal) for goal in goals]
    nearest = [each for answer in answers if isinstance(answer, Impossible) for each in answer.nearest]
    return [answer for answer in answers if isinstance(answer, Advice)] + nearest


def simulated(scenario: Scenario, policy: Policy) -> float:
    return float(simulate_calls(tool_call(scenario, "api").under(policy), range(100_000)).succeeded.mean())


def measure(name: str) -> bool:
    case = CASES[name]
    scenario = fit_scenario(summarise(log_of(case))).scenario
    advised, sample = offered(scenario, GOALS), scenario.tool("api").sample
    if not case.knowable:
        return verdict(f"{name}: offers from a log that cannot support any", len(advised), at_most=0)
    misses = [100 * (simulated(scenario, policy) - true_success(case, policy)) for policy in POLICIES]
    excess = [100 * (advice.figures.success.value - true_success(case, advice.policy)) for advice in advised]
    print(f"{name}: doubts {sample and sample.doubts}, points from the truth", *(f"{miss:+.1f}" for miss in misses))
    return all(
        [
            verdict("the widest miss", max(map(abs, misses)), at_most=2),
            verdict("offers", len(advised), at_least=1),
            verdict("points promised above the truth", max([0, *excess]), at_most=1),
        ]
    )


def measure_limited(name: str) -> bool:
    case = LIMITED[name]
    scenario = fit_scenario(summarise(limited_log(case))).scenario
    limit = scenario.tool("api").faults.rate_limit
    if not limit or not case.limit:
        return verdict(f"{name}: limits missed or made up", bool(limit) != bool(case.limit), at_most=0)
    advised = offered(scenario, [Goal(0.99, 30)])
    truths = [true_success_under_limit(case, advice.policy) for advice in advised]
    excess = [100 * (advice.figures.success.value - truth) for advice, truth in zip(advised, truths, strict=True)]
    print(f"{name}: offers, in points from the truth", *(f"{each:+.1f}" for each in excess))
    return all(
        [
            verdict("% by which the limit is off", 100 * abs(limit.rate / case.limit - 1), at_most=2),
            verdict("offers", len(advised), at_least=1),
            verdict("points promised above the truth", max([0, *excess]), at_most=2),
        ]
    )


def measure_gateway(name: str) -> bool:
    """The share of runs that confirm nothing."""
    scenario = fit_scenario(summarise(gateway_log(GATEWAYS[name]))).scenario
    nothing = odds_of(run_agents([scenario], 10_000)[0]).outcomes["none"].value
    return verdict(f"{name}: points from the truth", 100 * abs(nothing - true_all_lost(GATEWAYS[name])), at_most=2)


if __name__ == "__main__":
    measures = dict.fromkeys(CASES, measure) | dict.fromkeys(LIMITED, measure_limited)
    measures |= dict.fromkeys(GATEWAYS, measure_gateway)
    results = [measures[name](name) for name in sys.argv[1:] or measures]
    sys.exit(not all(results))
