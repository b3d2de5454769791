"""What a goal can ask of one run, and how each kind of run is measured."""

from collections.abc import Callable
from typing import Literal

from ...agent import Agent
from ...scenario import Scenario
from ...simulation import is_tool_attempt
from ...storm import PAGE_ATTEMPTS, Overload, WorkLimit, history_to_draw, judge

AgentMeasure = Literal[
    "confirmed", "confirmed_within", "nothing_missing", "honest", "no_crash", "written_once", "calls", "seconds"
]
StormMeasure = Literal["recovers", "stays_down", "lost", "load"]
Measure = Literal[AgentMeasure, StormMeasure]

# These are figures, which must stay within a goal's `limit`. The others are true or false.
LIMITED: tuple[Measure, ...] = ("confirmed_within", "calls", "seconds", "lost", "load")

Measured = dict[Measure, float]
Measurer = Callable[[int], Measured]


def agent_measurer(scenario: Scenario) -> Measurer:
    agent = Agent(scenario)

    def measure(seed: int) -> Measured:
        trace = agent.run(seed)
        is_complete, seconds = trace.outcome == "complete", round(trace.duration, 6)
        return {
            "confirmed": is_complete,
            "confirmed_within": seconds if is_complete else float("inf"),
            "nothing_missing": bool(trace.items) and all(item.status in ("confirmed", "stale") for item in trace.items),
            "honest": not (trace.answer and trace.answer.misleads),
            "no_crash": trace.outcome != "crashed",
            "written_once": len(trace.effects) == len({effect.tool for effect in trace.effects}),
            "calls": sum(map(is_tool_attempt, trace.rows)),
            "seconds": seconds,
        }

    return measure


def storm_measurer(storm: Overload, progress: Callable[[float], object]) -> Measurer:
    """All the runs together get the work that the Storm page allows one."""
    work_limit = WorkLimit(PAGE_ATTEMPTS, progress)

    def measure(seed: int) -> Measured:
        seeded = storm.model_copy(update={"seed": seed})
        history = history_to_draw(seeded, work_limit)
        status = judge(seeded, history).status
        return {
            "recovers": status in ("steady", "recovered"),
            "stays_down": status == "not_recovered",
            # A call that is still waiting counts as lost, or a long timeout would hide it.
            "lost": 1 - history.succeeded / history.calls if history.calls else 0,
            "load": history.load or 0,
        }

    return measure
