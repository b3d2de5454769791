"""The Lab's single-tool path beside tenacity: calls a second, growth, memory, and the cost of a map."""

import contextlib
import random
import sys
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
import tenacity

from engine.lab import map_cells
from engine.resilience import Faults, Policy
from engine.scenario import FaultSettings
from engine.simulation import MAX_CALLS, SimulatedCall, summarize_many

from .measure import least_cpu, verdict

TENACITY_CALLS = 20_000
CALLS = MAX_CALLS // 10

FITTED = {
    "failure_probability": 0.4,
    "failure_mix": {"connection": 6, "rate_limit": 3, "refusal": 1},
    "failure_latency": {"rate_limit": 0.04, "connection": {"p0": 0.01, "p90": 0.1, "p100": 3}},
    "latency_percentiles": {"p0": 0.01, "p40": 0.02, "p70": 0.03, "p71": 1, "p90": 2, "p99": 4, "p100": 12},
    "outages": {"between": {"p0": 1, "p50": 30, "p90": 90, "p100": 200}, "lasting": {"p0": 1, "p90": 14, "p100": 30}},
}
CASES = {
    "plain": SimulatedCall("api", Faults(failure_probability=0.4), Policy()),
    "full jitter": SimulatedCall("api", Faults(failure_probability=0.5), Policy(attempts=5, jitter="full")),
    "everything on": SimulatedCall(
        "api",
        Faults(failure_probability=0.5, failure="rate_limit", latency_spread=0.8, outage=(2, 3), retry_after=0.6),
        Policy(attempts=5, jitter="decorrelated", timeout=2, deadline=20),
    ),
    "fitted": SimulatedCall("api", FaultSettings.model_validate(FITTED).faults, Policy(attempts=5, jitter="equal")),
}


def with_numpy(call: SimulatedCall, calls: int) -> None:
    """All that `simulate --tool` does, the percentiles included."""
    summarize_many(call, range(calls))


def matching_chance(call: SimulatedCall) -> float:
    """The plain chance of failing that takes as many attempts as the call does with its outages and timeouts."""
    chances = np.linspace(0, 1, 1_001)
    attempts = np.polyval(np.ones(call.policy.attempts), chances)
    return float(np.interp(summarize_many(call, range(CALLS)).attempts_per_call, attempts, chances))


def with_tenacity(policy: Policy, chance: float) -> None:
    """It has no latency, outage or timeout to work out."""
    draw = random.Random(0).random
    wait = tenacity.wait_exponential if policy.jitter == "none" else tenacity.wait_random_exponential
    retrying = tenacity.Retrying(
        stop=tenacity.stop_after_attempt(policy.attempts),
        wait=wait(multiplier=policy.base_delay, max=policy.max_delay),
        retry=tenacity.retry_if_exception_type(ConnectionError),
        sleep=lambda _: None,
        reraise=True,
    )

    def flaky() -> None:
        if draw() < chance:
            raise ConnectionError

    for _ in range(TENACITY_CALLS):
        with contextlib.suppress(ConnectionError):
            retrying(flaky)


def peak_megabytes(call: SimulatedCall) -> float:
    tracemalloc.start()
    with_numpy(call, MAX_CALLS)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def ten_times(work: Callable[[], object]) -> Callable[[], object]:
    """On a busy machine a short timing finds a quiet moment more easily, so both sides are timed equally long."""
    return lambda: [work() for _ in range(10)]


def measure(name: str, call: SimulatedCall) -> bool:
    theirs, ten_of_ours, tenfold, a_map = least_cpu(
        partial(with_tenacity, call.policy, matching_chance(call)),
        ten_times(partial(with_numpy, call, CALLS)),
        partial(with_numpy, call, MAX_CALLS),
        partial(map_cells, call, 0),
        rounds=5,
    )
    ours = ten_of_ours / 10
    print(f"{name}: {ours / CALLS * 1e9:.0f} ns a call, tenacity {theirs / TENACITY_CALLS * 1e6:.1f} µs")
    return all(
        [
            verdict("calls a second over tenacity's", (CALLS / ours) / (TENACITY_CALLS / theirs), at_least=200),
            verdict("time for ten times the calls", tenfold / ours, at_most=11),
            verdict("MB allocated at the peak of ten million calls", peak_megabytes(call), at_most=500),
            verdict("CPU of a 10 × 10 map over 20,000 tenacity calls", a_map / theirs, at_most=1),
        ]
    )


if __name__ == "__main__":
    results = [measure(name, call) for name, call in CASES.items()]
    sys.exit(not all(results))
