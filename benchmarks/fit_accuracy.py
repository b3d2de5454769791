"""The fit and the advice against made-up services whose truth is known. Name some to run only those."""

import sys

from engine.fitting import fit_scenario
from engine.importing import summarise
from engine.lab import Advice, Goal, advise
from engine.simulation import simulate_calls, tool_call
from tests.support.services import CASES, POLICIES, log_of, true_success

from .measure import verdict

GOALS = (Goal(0.9, 10), Goal(0.98, 60))


def measure(name: str) -> bool:
    case = CASES[name]
    scenario = fit_scenario(summarise(log_of(case))).scenario
    call, sample = tool_call(scenario, "api"), scenario.tool("api").sample
    misses = [
        100 * (simulate_calls(call.under(policy), range(100_000)).succeeded.mean() - true_success(case, policy))
        for policy in POLICIES
    ]
    answers = [advise(scenario, "api", goal) for goal in GOALS]
    advised = [each for answer in answers for each in ([answer] if isinstance(answer, Advice) else answer.nearest)]
    excess = [100 * (advice.figures.success.value - true_success(case, advice.policy)) for advice in advised]
    print(f"{name}: doubts {sample and sample.doubts}, points from the truth", *(f"{miss:+.1f}" for miss in misses))
    fit_holds = verdict("the widest miss", max(map(abs, misses)), at_most=2) if case.knowable else True
    return verdict("points promised above the truth", max([0, *excess]), at_most=1) and fit_holds


if __name__ == "__main__":
    results = [measure(name) for name in sys.argv[1:] or CASES]
    sys.exit(not all(results))
