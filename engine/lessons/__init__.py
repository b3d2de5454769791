"""Lessons and challenges. Each is a data file, whose runs, code and claims are worked out afresh."""

from .challenge import OFF, Challenge, Control, Picks
from .claims import claim_failures, code_failures, comparison, failures, odds_failures, worker_odds
from .file_format import Words
from .folders import CHALLENGE_LIST, Course, course, files_as_course
from .judging import Judgement, flaws, judge
from .lesson import Lesson, Side
from .running_code import run_snippet

__all__ = [
    "CHALLENGE_LIST",
    "OFF",
    "Challenge",
    "Control",
    "Course",
    "Judgement",
    "Lesson",
    "Picks",
    "Side",
    "Words",
    "claim_failures",
    "code_failures",
    "comparison",
    "course",
    "failures",
    "files_as_course",
    "flaws",
    "judge",
    "odds_failures",
    "run_snippet",
    "worker_odds",
]
