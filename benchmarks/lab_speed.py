"""The Lab's single-tool path beside tenacity: calls a second, growth, memory, and the cost of a map."""

import contextlib
import random
import sys
import tracemalloc
from functools import partial

import tenacity

from engine.lab.call_summary import summarize_calls
from engine.lab.fast_path import simulate_calls
from engine.lab.limits import MAX_CALLS
from engine.lab.settings_map import settings_map
from engine.lab.tool_call import ToolCall
from engine.resilience.faults import Faults
from engine.resilience.policy import Policy

from .measure import least_cpu, verdict

TENACITY_CALLS = 20_000
CALLS = MAX_CALLS // 10

CASES = {
    "plain": ToolCall("api", Faults(failure_probability=0.4), Policy()),
    "full jitter": ToolCall("api", Faults(failure_probability=0.5), Policy(attempts=5, jitter="full")),
    "everything on": ToolCall(
        "api",
        Faults(failure_probability=0.5, failure="rate_limit", latency_spread=0.8, outage=(2, 3), retry_after=0.6),
        Policy(attempts=5, jitter="decorrelated", timeout=2, deadline=20),
    ),
}


def with_numpy(call: ToolCall, calls: int) -> None:
    """All that `simulate --tool` does, the percentiles included."""
    summarize_calls(simulate_calls(call, range(calls)))


def with_tenacity(call: ToolCall) -> None:
    """The same chance of failing and as many attempts. It has no latency, outage or timeout to work out."""
    policy, chance, draw = call.policy, call.faults.failure_probability, random.Random(0).random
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


def peak_megabytes(call: ToolCall) -> float:
    tracemalloc.start()
    with_numpy(call, MAX_CALLS)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure(name: str, call: ToolCall) -> bool:
    theirs, ours, tenfold, a_map = least_cpu(
        partial(with_tenacity, call),
        partial(with_numpy, call, CALLS),
        partial(with_numpy, call, MAX_CALLS),
        partial(settings_map, call, 0),
        rounds=5,
    )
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
