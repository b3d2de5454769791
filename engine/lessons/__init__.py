"""Lessons: each is a data file, whose runs, code and claims are worked out afresh. See docs/lessons.md."""

from .checking import failures
from .lesson import Lesson, Side, parse_lesson
from .shelf import Shelf, load_lesson, shelf

__all__ = ["Lesson", "Shelf", "Side", "failures", "load_lesson", "parse_lesson", "shelf"]
