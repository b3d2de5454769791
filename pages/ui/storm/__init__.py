"""The parts of the Storm page, and what the lessons borrow from it."""

from .lesson_side import storm_lesson_side
from .state import open_in_storm

__all__ = ["open_in_storm", "storm_lesson_side"]
