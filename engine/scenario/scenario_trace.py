"""The trace of a run of the built-in agent, which can be run again from its scenario."""

from dataclasses import dataclass

from ..text import Language
from ..trace import Trace
from .model import Scenario


@dataclass(slots=True, kw_only=True)
class ScenarioTrace(Trace):
    scenario: Scenario

    @property
    def language(self) -> Language:
        return self.scenario.language

    @property
    def seed(self) -> int:
        return self.scenario.seed

    @property
    def story_name(self) -> str:
        return self.scenario.story


def scenario_of(trace: Trace) -> Scenario | None:
    """None for a trace of somebody's own code."""
    return trace.scenario if isinstance(trace, ScenarioTrace) else None
