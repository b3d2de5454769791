"""A student's files: the starter that they are given, and the code in the .py file or notebook that they hand in."""

import contextlib
import json
import textwrap
from pathlib import Path

from ..inputs import InputError, decoded, read_file
from ..text import Language, render, say
from .definitions import Exercise, exercise_named

SHOP = Path(__file__).with_name("practice_shop.py")
SUFFIXES = (".py", ".ipynb")
# The first line of an exercise's cell in a notebook, before the exercise's name.
MAGIC = "%%exercise"
# A notebook holds its cells' players too.
MOST_MEGABYTES = 20

# Korean letters are twice as wide.
_WIDTHS = {"en": 98, "ko": 58}


def starter_code(exercise: Exercise) -> str:
    return (SHOP.parent / "starters" / f"{exercise.name}.txt").read_text("utf-8")


def starter(exercise: Exercise, language: Language) -> str:
    """The task stands at the top, as comments."""
    command = say("exercises.starter.mark", name=exercise.name, file=exercise.file_name)
    paragraphs = (render(each, language) for each in (exercise.title, exercise.task, say("exercises.starter.rules")))
    task = "\n\n".join([*(textwrap.fill(each, _WIDTHS[language]) for each in paragraphs), render(command, language)])
    comments = "\n".join(f"# {line}".rstrip() for line in task.splitlines())
    return f'{comments}\n\n{starter_code(exercise)}\n\nif __name__ == "__main__":\n    print(answer())\n'


def write_starter(exercise: Exercise, folder: Path, language: Language) -> None:
    """With the pretend services that it imports. Raises InputError."""
    with contextlib.suppress(FileExistsError):
        create(folder / SHOP.name, SHOP.read_text("utf-8"))
    try:
        create(folder / exercise.file_name, starter(exercise, language))
    except FileExistsError:
        raise InputError(say("exercises.problem.exists", name=exercise.name, file=exercise.file_name)) from None


def create(path: Path, text: str) -> None:
    """Never over a file that is there, which may hold a student's work. Raises FileExistsError or InputError."""
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise
    except OSError as error:
        raise InputError(say("output.unwritable", path=str(path), reason=error.strerror)) from None


def read_solution(exercise: Exercise, file: Path) -> str:
    """A .py file's code, or that of the exercise's cell in a notebook. Raises InputError."""
    content = read_file(file, MOST_MEGABYTES * 2**20)
    if len(content) > MOST_MEGABYTES * 2**20:
        raise InputError(say("exercises.problem.too_large", file=file.name, megabytes=MOST_MEGABYTES))
    text, encoding = decoded(content) or ("", None)
    if encoding is None or "\0" in text:
        raise InputError(say("exercises.problem.not_text", file=file.name))
    return _cell_of(exercise, text, file.name) if file.suffix.lower() == ".ipynb" else text


def _cell_of(exercise: Exercise, notebook: str, name: str) -> str:
    """Of several, the last, as the latest try. The magic's line is left empty, which keeps the lines' numbers."""
    try:
        cells = ["".join(cell["source"]) for cell in json.loads(notebook)["cells"] if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(say("exercises.problem.not_a_notebook", file=name)) from None
    for cell in reversed(cells):
        first_line, _, code = cell.lstrip().partition("\n")
        with contextlib.suppress(InputError):
            if first_line.startswith(MAGIC) and exercise_named(first_line.removeprefix(MAGIC).strip()) is exercise:
                return "\n" + code
    raise InputError(say("exercises.problem.no_cell", file=name, line=f"{MAGIC} {exercise.name}"))
