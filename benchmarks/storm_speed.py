"""The storms against SimPy, and how their time and memory grow. Run: python -m benchmarks.storm_speed"""

import sys
import tracemalloc
from functools import partial
from typing import Any

from engine.storm import Contention, Overload, run_contention, run_overload

from .measure import least_cpu, verdict
from .storm_simpy import SimpyOverload, simpy_contention

ROUNDS = 5
TRAP = {"seconds": 60, "outage": [10, 20], "retry": {"attempts": 2, "timeout": 1, "base_delay": 0}}
OVERLOADS: dict[str, dict[str, Any]] = {
    "healthy": {"outage": None},
    "stuck": {},
    "all cures": {"queue_limit": 100, "backoff": {}, "budget": {}, "breaker": {}},
}


def overload(**changes: object) -> Overload:
    return Overload.model_validate(TRAP | changes)


def contention(trials: int) -> Contention:
    retry = {"jitter": "full", "base_delay": 0.01, "max_delay": 2}
    return Contention.model_validate({"clients": 100, "trials": trials, "retry": retry})


def by_simpy(storm: Overload) -> None:
    SimpyOverload(storm).run()


def peak_bytes(storm: Overload) -> int:
    tracemalloc.start()
    run_overload(storm)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main() -> bool:
    few, many = contention(20), contention(200)
    ours, simpy, tenfold = least_cpu(
        partial(run_contention, few), partial(simpy_contention, few), partial(run_contention, many), rounds=ROUNDS
    )
    met = [
        verdict("contention, times as fast as SimPy", simpy / ours, at_least=3),
        verdict("contention, time for ten times the events", tenfold / ours, at_most=12),
    ]
    for name, changes in OVERLOADS.items():
        storm = overload(**changes)
        ours, simpy = least_cpu(partial(run_overload, storm), partial(by_simpy, storm), rounds=ROUNDS)
        print(f"       overload, {name}: {run_overload(storm).attempts / ours:,.0f} attempts a second")
        met.append(verdict(f"overload, {name}, times as fast as SimPy", simpy / ours, at_least=3))

    # Stuck from the first second, so that ten times the seconds are ten times the events.
    short, long = (overload(outage=[0, 10], seconds=seconds) for seconds in (60, 600))
    once, tenfold = least_cpu(partial(run_overload, short), partial(run_overload, long), rounds=ROUNDS)
    met.append(verdict("overload, time for ten times the events", tenfold / once, at_most=12))

    # The same seconds and the same bound on the queue, with ten times the traffic through it.
    light, heavy = (peak_bytes(overload(rate=280 * k, capacity=300 * k, outage=None, queue_limit=100)) for k in (1, 10))
    met.append(verdict("overload, memory for ten times the events", heavy / light, at_most=1.5))
    stuck = overload(seconds=600)
    print(f"       overload, stuck: {peak_bytes(stuck) / run_overload(stuck).series[-1].queue:.0f} bytes a queue entry")
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
