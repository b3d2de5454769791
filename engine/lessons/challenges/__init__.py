"""Challenges: a broken set-up, a few controls, and goals that are judged over many seeds. See docs/challenges.md."""

from .challenge import Challenge, Picks, is_challenge, parse_challenge
from .file_format import OFF, Control
from .judging import Verdict, flaws, judge

__all__ = ["OFF", "Challenge", "Control", "Picks", "Verdict", "flaws", "is_challenge", "judge", "parse_challenge"]
