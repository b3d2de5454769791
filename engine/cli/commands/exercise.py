"""`exercise`: lists the exercises, writes a starter file or a notebook, or marks a student's file or a class's."""

from pathlib import Path
from typing import Annotated

import typer

from ...inputs import InputError
from ...text import render, say
from ..agent_options import Python
from ..output import complain
from .check import LanguageOption

Name = Annotated[
    str | None, typer.Argument(metavar="[NAME]", help="Alone, it writes the starter file into this folder.")
]
Work = Annotated[
    Path | None, typer.Argument(metavar="[FILE|FOLDER]", help="Your solution, or a folder of handed-in files, to mark.")
]
Report = Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a page that plays FILE's trials.")]
Csv = Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write FOLDER's marks, a row for each file.")]
Notebook = Annotated[
    Path | None,
    typer.Option(metavar="FILE.ipynb", help="Write the exercises as one notebook, for Jupyter or Colab."),
]


def command(
    name: Name = None,
    work: Work = None,
    report: Report = None,
    csv: Csv = None,
    notebook: Notebook = None,
    python: Python = None,
    language: LanguageOption = "en",
) -> None:
    """List the coding exercises, start one, or mark solutions. Exit status 1 if FILE misses a trial."""
    from ...exercises import exercise_named, mark, write_notebook, write_starter
    from ..exercise_output import mark_folder, print_exercises, print_marks, print_notebook_written, print_started

    try:
        _refuse_misplaced("--notebook", notebook, ".ipynb", fits=name is None)
        _refuse_misplaced("--csv", csv, ".csv", fits=work is not None and work.is_dir())
        _refuse_misplaced("--report", report, ".html", fits=work is not None and not work.is_dir())
        if notebook:
            write_notebook(notebook, language)
            print_notebook_written(notebook, language)
        elif name is None:
            print_exercises(language)
        elif work is None:
            write_starter(exercise := exercise_named(name), Path(), language)
            print_started(exercise, language)
        elif work.is_dir():
            mark_folder(exercise_named(name), work, csv, python, language)
        else:
            marks = mark(exercise := exercise_named(name), work, python)
            print_marks(exercise, marks, report, language)
            raise typer.Exit(1 if any(each.miss for each in marks) else 0)
    except InputError as error:
        complain(render(error.message, language))
        raise typer.Exit(2) from None


def _refuse_misplaced(flag: str, file: Path | None, suffix: str, *, fits: bool) -> None:
    """The suffix is required so that a slip of the hand cannot write over a solution."""
    if file and not fits:
        raise InputError(say(f"exercises.usage.{flag.removeprefix('--')}"))
    if file and file.suffix.lower() != suffix:
        raise InputError(say("exercises.usage.suffix", flag=flag, suffix=suffix, file=str(file)))
