"""`exercise`: lists the exercises, writes a starter file, or marks a student's."""

from pathlib import Path
from typing import Annotated

import typer

from ...inputs import InputError
from ...text import render
from ..agent_options import Python
from ..output import complain
from .check import LanguageOption

Name = Annotated[
    str | None, typer.Argument(metavar="[NAME]", help="Alone, it writes the starter file into this folder.")
]
File = Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Your solution, to be marked.")]


def command(name: Name = None, file: File = None, python: Python = None, language: LanguageOption = "en") -> None:
    """List the coding exercises, start one, or mark your solution. Exit status 1 if it misses a trial."""
    from ...exercises import exercise_named, mark, write_starter
    from ..exercise_output import print_exercises, print_marks, print_started

    try:
        if name is None:
            print_exercises(language)
        elif file is None:
            write_starter(exercise := exercise_named(name), Path(), language)
            print_started(exercise, language)
        else:
            marks = mark(exercise := exercise_named(name), file, python)
            print_marks(exercise, marks, language)
            raise typer.Exit(1 if any(each.miss for each in marks) else 0)
    except InputError as error:
        complain(render(error.message, language))
        raise typer.Exit(2) from None
