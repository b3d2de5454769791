"""Exercises: a starter with a beginner's mistake, marked by the engine behind `check`, singly or a class at a time."""

from .definitions import EXERCISES, Exercise, exercise_named
from .homework import MarkedFile, collect_homework, mark_homework, marks_as_csv
from .marking import Mark, mark
from .notebook import add_exercise_magic, write_notebook
from .report import report_html, result_line
from .student_files import write_starter

__all__ = [
    "EXERCISES",
    "Exercise",
    "Mark",
    "MarkedFile",
    "add_exercise_magic",
    "collect_homework",
    "exercise_named",
    "mark",
    "mark_homework",
    "marks_as_csv",
    "report_html",
    "result_line",
    "write_notebook",
    "write_starter",
]
