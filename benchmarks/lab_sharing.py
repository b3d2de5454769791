"""How much other visitors' work slows down while long simulations run in the background."""

import statistics
import sys
import time
from concurrent.futures import wait
from functools import partial

from engine.agent import run
from engine.lab import Job, run_agents
from engine.presets import presets
from engine.simulation import MAX_AGENT_RUNS

from .measure import verdict

SCENARIO = presets()["first-look"].scenario
# A planner whose time varies is beyond the fast path, so the agent plays every run, and the simulations last.
RUN_BY_RUN = SCENARIO.changed({("planner", "latency_spread"): 1})
SIMULATIONS = 8


def click() -> float:
    """Wall seconds for work like a page's: a little Python, then a pause for the network, ten times over."""
    started = time.perf_counter()
    for _ in range(10):
        busy_until = time.thread_time() + 0.003
        while time.thread_time() < busy_until:
            pass
        time.sleep(0.001)
    run(SCENARIO, listener=None)
    return time.perf_counter() - started


def typical_click() -> float:
    return statistics.median(click() for _ in range(30))


def main() -> bool:
    alone = typical_click()
    jobs = [Job(partial(run_agents, [RUN_BY_RUN], MAX_AGENT_RUNS)) for _ in range(SIMULATIONS)]
    beside = typical_click()
    for job in jobs:
        job.stop()
    wait([job.future for job in jobs])
    runs = [len(job.future.result()[0]) for job in jobs]
    print(f"a click: {alone * 1e3:.0f} ms alone, {beside * 1e3:.0f} ms beside simulations that made {runs} runs")
    return verdict(f"a click beside {SIMULATIONS} simulations over one alone", beside / alone, at_most=2)


if __name__ == "__main__":
    sys.exit(not main())
