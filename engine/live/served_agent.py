"""The agent that the operator named with `--agent`. Only the command line sets it, and all visitors share it."""

import contextlib
import math
from collections.abc import Iterator
from typing import ClassVar

from ..inputs import InputError
from ..own_code.check import OwnAgent, Played, play_scenario, seed_that_fails, tables_for, trace_of
from ..scenario import MAX_TOOLS, Scenario, make_scenario
from ..text import say
from . import settings
from .run import MODEL_RUNS

OPENING_FAILURE_PROBABILITY = 0.3


class HourlyCapError(InputError):
    pass


class ServedAgent:
    current: ClassVar["ServedAgent | None"] = None

    def __init__(self, agent: OwnAgent) -> None:
        """Plays the first run, so that no visitor's click is what reaches a real write."""
        self.agent, first = agent, agent.first_run()
        agent.replayed_run()
        self.first_trace = trace_of(first, agent.spec, say("check.run.no_fault"))
        self.tools = sorted(agent.tools, key=lambda tool: not first.attempts_of(tool))[:MAX_TOOLS]
        table = {"failure_probability": OPENING_FAILURE_PROBABILITY}
        scenario = make_scenario({"story": "custom", "tools": dict.fromkeys(self.tools, table)})
        self.opening = scenario.changed({("seed",): seed_that_fails(scenario, self.tools[0])})

    @classmethod
    @contextlib.contextmanager
    def serving(cls, agent: OwnAgent) -> Iterator["ServedAgent"]:
        cls.current = cls(agent)
        try:
            yield cls.current
        finally:
            cls.current = None

    @property
    def calls_a_model(self) -> bool:
        return self.agent.knowledge.calls_a_model

    @property
    def runs_are_free(self) -> bool:
        return not (self.calls_a_model or self.agent.first_run().outside)

    def plays(self, scenario: Scenario) -> bool:
        """Other settings, such as a lesson's, are for the built-in agent."""
        return scenario.story == "custom" and bool(tables_for(self.agent, scenario))

    def play(self, scenario: Scenario, seed: int) -> Played:
        was_known = self.calls_a_model
        if was_known:
            _count_model_run()
        played = play_scenario(self.agent, scenario, seed)
        if self.calls_a_model and not was_known:
            MODEL_RUNS.take(settings.runs_per_hour())  # Only a fault led it to its model.
        return played


def _count_model_run() -> None:
    most = settings.runs_per_hour()
    if seconds := MODEL_RUNS.take(most):
        minutes = math.ceil(seconds / 60)
        raise HourlyCapError(say("own_agent.cap.used_up" if most else "own_agent.cap.off", most=most, minutes=minutes))
