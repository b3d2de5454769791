"""`lessons`: checks the files of lessons and challenges before a class does."""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ...lessons import course, failures, files_as_course, flaws
from ...text import render
from ..output import complain, print_text


def command(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help="Default: all of them.")] = None,
) -> None:
    """Check that lessons say what is so, and that challenges are fair. Exit status 1 if not."""
    found = files_as_course(files) if files else course()
    all_true = True
    lessons = ((each.id, each.file.title, failures(each)) for each in found.lessons.values())
    challenges = ((each.id, each.file.title, flaws(each)) for each in found.challenges.values())
    for name, title, untrue in chain(lessons, challenges):
        all_true &= not untrue
        print_text(f"{'✕' if untrue else '✓'} {name}: {render(title.message, 'en')}")
        for failure in untrue:
            print_text(f"    {render(failure, 'en')}")
    for note in found.notes:
        print_text(render(note, "en"))
    for problem in found.problems:
        complain(render(problem, "en"))
    raise typer.Exit(2 if found.problems else 0 if all_true else 1)
