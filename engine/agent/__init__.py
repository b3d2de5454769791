"""The agent: planner → workers → synthesizer. A run is a pure function from scenario and seed to trace."""

from .agent import Agent, UnusablePlanError, run
from .context import Target, cause, with_ending
from .figures import unsupported_figures, values_in
from .model import EXCERPTS, Brief, FinalWord, LiveTool, Observation, ToolCall
from .writes import jobs_by_tool, wrote_twice

__all__ = [
    "EXCERPTS",
    "Agent",
    "Brief",
    "FinalWord",
    "LiveTool",
    "Observation",
    "Target",
    "ToolCall",
    "UnusablePlanError",
    "cause",
    "jobs_by_tool",
    "run",
    "unsupported_figures",
    "values_in",
    "with_ending",
    "wrote_twice",
]
