"""Exercises: a starter file with a beginner's mistake, marked by the engine behind `check`."""

from .definitions import EXERCISES, Exercise, exercise_named
from .marking import Mark, mark
from .starter_files import write_starter

__all__ = ["EXERCISES", "Exercise", "Mark", "exercise_named", "mark", "write_starter"]
