"""The agent: planner → workers → synthesizer. A run is a pure function from scenario and seed to trace."""

from .agent import Agent, run
from .context import Target
from .figures import unsupported_figures, values_in
from .model import EXCERPTS, Brief, FinalWord, LiveTool, Observation, ToolCall
from .planner import UnusablePlanError
from .scripted import ScriptedModel
from .sentences import cause, with_ending

__all__ = [
    "EXCERPTS",
    "Agent",
    "Brief",
    "FinalWord",
    "LiveTool",
    "Observation",
    "ScriptedModel",
    "Target",
    "ToolCall",
    "UnusablePlanError",
    "cause",
    "run",
    "unsupported_figures",
    "values_in",
    "with_ending",
]
