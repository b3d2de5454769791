"""The agent: planner → workers → synthesizer. A run is a pure function from scenario and seed to trace."""

from .agent import Agent, run

__all__ = ["Agent", "run"]
