"""What a traced run costs beside tenacity making the same tool calls, and how long the largest run takes."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from functools import partial

import tenacity

from engine.agent import Agent, run
from engine.scenario import MAX_ATTEMPTS, MAX_TOOLS, Scenario, ScenarioTrace, make_scenario

from .measure import least_cpu, verdict

RUNS = 500
FLAKY = {"failure_probability": 0.5}
SHOP = make_scenario({"tools": dict.fromkeys(["search_web", "run_pandas", "search_docs", "get_product_info"], FLAKY)})

# A tool's real work, and whether each attempt at it failed in the agent's run.
Replay = tuple[Callable[[], object], list[bool]]


def largest_scenario() -> Scenario:
    """Fifty tools that always fail, and workers that start again: 5,914 rows of the 6,000 allowed."""
    tools = {f"tool_{number}": {"failure_probability": 1, "latency_spread": 1} for number in range(MAX_TOOLS)}
    workers = {f"{name}_worker": {"retry": {"attempts": 3}} for name in list(tools)[:14]}
    broken = {"failure_probability": 1, "retry": {"attempts": MAX_ATTEMPTS}}
    retry = {"attempts": MAX_ATTEMPTS, "jitter": "full"}
    return make_scenario(
        {"story": "custom", "tools": tools, "workers": workers, "planner": broken, "synthesizer": broken}
        | {"retry": retry, "defences": {"catch_tool_errors": False}}
    )


def replays(trace: ScenarioTrace) -> Iterator[Replay]:
    for tool in Agent(trace.scenario).story.tools.values():
        rows = trace.rows_for(tool.name)
        work = partial(tool.function, tool.arguments.model_validate(rows[0].args))
        yield work, [row.outcome == "failed" for row in rows]


def with_tenacity(calls: list[Replay]) -> None:
    retrying = tenacity.Retrying(
        stop=tenacity.stop_after_attempt(3),
        wait=tenacity.wait_exponential(multiplier=0.5, max=30),
        retry=tenacity.retry_if_exception_type(ConnectionError),
        sleep=lambda _: None,
        reraise=True,
    )
    for work, failures in calls:
        with contextlib.suppress(ConnectionError):
            retrying(attempt, work, iter(failures))


def attempt(work: Callable[[], object], failures: Iterator[bool]) -> object:
    if next(failures):
        raise ConnectionError
    return work()


def with_agent(scenarios: list[Scenario]) -> None:
    for scenario in scenarios:
        run(scenario, listener=None)


def main() -> bool:
    scenarios = [SHOP.changed({("seed",): seed}) for seed in range(RUNS)]
    calls = [call for scenario in scenarios for call in replays(run(scenario, listener=None))]
    ours, theirs = least_cpu(partial(with_agent, scenarios), partial(with_tenacity, calls))
    print(f"a run: {ours / RUNS * 1e6:.0f} µs; its tool calls under tenacity: {theirs / RUNS * 1e6:.0f} µs")
    largest = largest_scenario()
    (seconds,) = least_cpu(partial(with_agent, [largest]), rounds=3)
    rows = len(run(largest, listener=None).rows)
    return all(
        [
            verdict("CPU of a traced run over tenacity's", ours / theirs, at_most=8),
            verdict(f"seconds for the largest run ({rows:,} rows)", seconds, at_most=1),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
