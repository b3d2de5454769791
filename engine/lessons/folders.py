"""Finds the files of lessons and challenges: those that come with the app, then the teacher's own."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from ..inputs import InputError, name_key, naming, parse_toml, read_file
from ..store import data_folder
from ..text import Message, say
from .challenge import Challenge, is_challenge, parse_challenge
from .lesson import Lesson, parse_lesson

BUNDLED = Path(__file__).parent / "bundled"
FOLDER_VARIABLE = "RESILIENCE_LESSONS_DIR"
# In a link, the list of challenges.
CHALLENGE_LIST = "challenges"

_NUMBERED = re.compile(r"\d+[-_. ]+(.*[^-_. \d].*)")


@dataclass
class Course:
    """`problems` has a sentence for each file that could not be read, `notes` for each that replaces a lesson."""

    lessons: dict[str, Lesson] = field(default_factory=dict)
    challenges: dict[str, Challenge] = field(default_factory=dict)
    problems: list[Message] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)

    def find(self, name: str) -> Lesson | None:
        """By its number in the list, by id, or by file name without `.toml`."""
        by_number = {str(number): lesson for number, lesson in enumerate(self.lessons.values(), 1)}
        return (
            by_number.get(name_key(name).lstrip("0")) or self.lessons.get(name_key(name)) or self.lessons.get(_id(name))
        )

    def number(self, lesson: Lesson) -> int:
        return list(self.lessons).index(lesson.id) + 1


def course() -> Course:
    """With the teacher's folder as it is now. A file there takes the place of a bundled one with the same id."""
    bundled = _bundled()
    found = Course(dict(bundled.lessons), dict(bundled.challenges), list(bundled.problems))
    chosen = os.environ.get(FOLDER_VARIABLE, "").strip()
    own = Path(chosen).expanduser() if chosen else data_folder() / "lessons"
    if chosen or os.path.isdir(own):  # noqa: PTH112 (Path.is_dir raises where the data folder cannot be entered.)
        _add_folder(found, own)
    return found


def files_as_course(paths: Iterable[Path]) -> Course:
    """These files alone, with the problems and notes that they would have in the teacher's folder."""
    found = Course()
    _add_files(found, paths, replaceable={*_bundled().lessons, *_bundled().challenges})
    return found


def load_lesson(path: Path) -> Lesson | Challenge:
    """Raises InputError, which names the file."""
    with naming(path.name):
        return _parsed(_id(path.stem), read_file(path))


@cache
def _bundled() -> Course:
    found = Course()
    _add_folder(found, BUNDLED)
    _add_folder(found, BUNDLED / "challenges")
    return found


@lru_cache(maxsize=256)
def _parsed(name: str, content: bytes) -> Lesson | Challenge:
    if is_challenge(parse_toml(content)):
        return parse_challenge(name, content)
    return parse_lesson(f"lesson-{name}" if name == CHALLENGE_LIST else name, content)


def _add_folder(found: Course, folder: Path) -> None:
    try:
        # Editors and macOS leave hidden files beside the real ones.
        paths = sorted((path for path in folder.iterdir() if not path.name.startswith((".", "~"))), key=_order)
    except OSError as error:
        found.problems.append(say("lessons.input.no_folder", variable=FOLDER_VARIABLE, reason=error.strerror))
        return
    files = (path for path in paths if path.name.lower().endswith((".toml", ".toml.txt")))
    _add_files(found, files, replaceable={*found.lessons, *found.challenges})


def _add_files(found: Course, paths: Iterable[Path], replaceable: Collection[str]) -> None:
    firsts: dict[str, Path] = {}
    for path in paths:
        try:
            if path.name.lower().endswith(".toml.txt"):
                raise InputError(say("lessons.input.txt", file=path.name))
            lesson = load_lesson(path)
            if (first := firsts.setdefault(lesson.id, path)) != path:
                raise InputError(say("lessons.input.same_id", file=path.name, other=first.name, id=lesson.id))
        except InputError as error:
            found.problems.append(error.message)
            continue
        if isinstance(lesson, Challenge):
            found.challenges[lesson.id] = lesson
        else:
            found.lessons[lesson.id] = lesson
        if lesson.id in replaceable and BUNDLED.resolve() not in path.resolve().parents:
            found.notes.append(say("lessons.replaces", file=path.name, id=lesson.id))


def _id(stem: str) -> str:
    """Never a bare number, which in a link means a place in the list."""
    name = name_key(stem)
    if numbered := _NUMBERED.fullmatch(name):
        return numbered[1]
    return f"lesson-{name}" if name.isdecimal() else name


def _order(path: Path) -> str:
    """2 comes before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name_key(path.name))
