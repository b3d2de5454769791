"""The parts of the Storm page, and what the lessons borrow from it."""

from .contention import contention_results
from .controls import storm_sidebar, toolbar
from .lesson_side import storm_lesson_side
from .overload import overload_results
from .state import current as current_storm
from .state import open_in_storm

__all__ = [
    "contention_results",
    "current_storm",
    "open_in_storm",
    "overload_results",
    "storm_lesson_side",
    "storm_sidebar",
    "toolbar",
]
