"""Lessons: each is a data file, whose runs, code and claims are worked out afresh. See docs/lessons.md."""

from .checking import claim_failures, code_failures, failures, odds_failures
from .comparison import comparison
from .course import CHALLENGE_LIST, Course, course, files_as_course, load_lesson
from .file_format import Words
from .lesson import Lesson, Side, parse_lesson
from .odds import worker_odds
from .running_code import run_snippet

__all__ = [
    "CHALLENGE_LIST",
    "Course",
    "Lesson",
    "Side",
    "Words",
    "claim_failures",
    "code_failures",
    "comparison",
    "course",
    "failures",
    "files_as_course",
    "load_lesson",
    "odds_failures",
    "parse_lesson",
    "run_snippet",
    "worker_odds",
]
