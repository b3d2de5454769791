"""Marks a folder of handed-in files. Whatever goes wrong with one of them costs only its own row.

Every file is read before any is run, and each runs in an empty folder of its own. So none can import another, or
change what another is marked on. That guards against accidents, and is no sandbox.
"""

import ast
import os
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..inputs import InputError, decoded
from ..text import Language, Message, redact, render, say, to_csv
from .definitions import Exercise
from .marking import mark_code
from .student_files import SHOP, SUFFIXES, read_solution

MOST_FILES = 2_000
LONGEST_REASON = 1_000

# What tools leave in a folder, besides the names that start with a dot.
_CLUTTER = frozenset({SHOP.name, "__MACOSX", "__pycache__", "site-packages", "venv", "Thumbs.db", "desktop.ini"})


@dataclass(frozen=True)
class Homework:
    """`solutions` has each file's name, with its code or why it has none. `others` are neither code nor notebooks."""

    solutions: list[tuple[str, str | Message]] = field(default_factory=list)
    others: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class MarkedFile:
    """`trials` says of each whether it was passed. `reason` is for the first miss."""

    name: str
    trials: list[bool]
    reason: Message | None


def collect_homework(exercise: Exercise, folder: Path, *, leave_out: Path | None = None) -> Homework:
    """Its subfolders too, since course sites give each student one. Raises InputError."""
    homework = Homework()
    for count, file in enumerate(_files_in(folder), 1):
        if count > MOST_FILES:
            raise InputError(say("exercises.homework.too_many", folder=str(folder), most=MOST_FILES))
        name = _readable_name(file.relative_to(folder))
        if file.suffix.lower() in SUFFIXES:
            homework.solutions.append((name, _code_in(exercise, file)))
        elif not (leave_out and file.resolve() == leave_out.resolve()):
            homework.others.append(name)
    if not homework.solutions:
        raise InputError(say("exercises.homework.empty", folder=str(folder)))
    homework.solutions.sort(key=lambda solution: solution[0].casefold())
    return homework


def mark_homework(exercise: Exercise, homework: Homework, python: str | None = None) -> Iterator[MarkedFile]:
    """One file after another. Raises InputError only if `python` cannot be started, which is no student's fault."""
    for name, code in homework.solutions:
        yield _marked(exercise, name, code, python) if isinstance(code, str) else _unmarked(exercise, name, code)


def marks_as_csv(exercise: Exercise, files: list[MarkedFile], language: Language) -> bytes:
    headings = ["file", "passed", *(render(trial.title, language) for trial in exercise.trials), "reason"]
    rows = (
        [file.name, int(all(file.trials)), *map(int, file.trials), render(file.reason, language)[:LONGEST_REASON]]
        for file in files
    )
    return to_csv(headings, rows)


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(filter(_is_handed_in, subfolders))
        paths = (Path(parent, name) for name in sorted(names) if _is_handed_in(name))
        yield from filter(Path.is_file, paths)


def _is_handed_in(name: str) -> bool:
    return not name.startswith(".") and name not in _CLUTTER


def _readable_name(path: Path) -> str:
    """A zip from Korean Windows keeps its names in that encoding, and a Mac takes Korean syllables apart."""
    name = path.as_posix()
    if not name.isprintable() and (found := decoded(os.fsencode(name))):
        name, _ = found
    return unicodedata.normalize("NFC", name)


def _code_in(exercise: Exercise, file: Path) -> str | Message:
    try:
        code = read_solution(exercise, file)
    except InputError as error:
        return error.message
    # In a folder that was named by mistake, these would be the teacher's own programs.
    return say("exercises.homework.not_run") if SHOP.stem not in code and _is_valid_python(code) else code


def _is_valid_python(code: str) -> bool:
    try:
        ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _marked(exercise: Exercise, name: str, code: str, python: str | None) -> MarkedFile:
    try:
        marks = mark_code(exercise, name, code, python)
    except InputError as error:
        if error.message.key == "check.problem.python":
            raise
        return _unmarked(exercise, name, error.message)
    except Exception as error:  # Even a file that trips up the marking itself must not cost the class its marks.
        return _unmarked(exercise, name, say("exercises.homework.not_marked", error=type(error).__name__))
    passed = [each.title for each in marks if not each.miss]
    misses = (say("exercises.homework.miss", trial=each.title, miss=each.miss) for each in marks if each.miss)
    return MarkedFile(name, [trial.title in passed for trial in exercise.trials], next(misses, None))


def _unmarked(exercise: Exercise, name: str, reason: Message) -> MarkedFile:
    return MarkedFile(name, [False] * len(exercise.trials), redact(reason))
