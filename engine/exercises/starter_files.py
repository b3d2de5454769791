"""Writes an exercise's starter file, and the pretend services that it imports."""

import contextlib
import textwrap
from pathlib import Path

from ..inputs import InputError
from ..text import Language, render, say
from .definitions import Exercise

SHOP = Path(__file__).with_name("practice_shop.py")
# Korean letters are twice as wide.
_WIDTHS = {"en": 98, "ko": 58}


def starter(exercise: Exercise, language: Language) -> str:
    """The task stands at the top, as comments."""
    command = say("exercises.starter.mark", name=exercise.name, file=exercise.file_name)
    paragraphs = (render(each, language) for each in (exercise.title, exercise.task, say("exercises.starter.rules")))
    task = "\n\n".join([*(textwrap.fill(each, _WIDTHS[language]) for each in paragraphs), render(command, language)])
    comments = "\n".join(f"# {line}".rstrip() for line in task.splitlines())
    code = (SHOP.parent / "starters" / f"{exercise.name}.txt").read_text("utf-8")
    return f'{comments}\n\n{code}\n\nif __name__ == "__main__":\n    print(answer())\n'


def write_starter(exercise: Exercise, folder: Path, language: Language) -> None:
    """Never over a file that is there. Raises InputError."""
    try:
        with contextlib.suppress(FileExistsError):
            _create(folder / SHOP.name, SHOP.read_text("utf-8"))
        _create(folder / exercise.file_name, starter(exercise, language))
    except FileExistsError:
        raise InputError(say("exercises.problem.exists", name=exercise.name, file=exercise.file_name)) from None
    except OSError as error:
        raise InputError(say("output.unwritable", path=exercise.file_name, reason=error.strerror)) from None


def _create(path: Path, text: str) -> None:
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
