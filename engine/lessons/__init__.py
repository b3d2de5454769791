"""Lessons and challenges. Each is a data file, whose runs, code and claims are worked out afresh."""

from .challenge import OFF, Challenge, Control, Picks, parse_challenge
from .claims import claim_failures, code_failures, comparison, failures, odds_failures, worker_odds
from .file_format import Words
from .folders import CHALLENGE_LIST, Course, course, files_as_course, load_lesson
from .judging import Judgement, flaws, judge
from .lesson import Lesson, Side, parse_lesson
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
    "load_lesson",
    "odds_failures",
    "parse_challenge",
    "parse_lesson",
    "run_snippet",
    "worker_odds",
]
