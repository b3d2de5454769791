"""`exercise`: lists the exercises, writes a starter file or a notebook, or marks a student's file or a class's."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ...exercises import (
    EXERCISES,
    Exercise,
    Mark,
    MarkedFile,
    collect_homework,
    exercise_named,
    mark,
    mark_homework,
    marks_as_csv,
    report_html,
    result_line,
    write_notebook,
    write_starter,
)
from ...inputs import InputError
from ...own_code import lesson_line, quoted
from ...text import Language, Message, render, say
from ...trace import Trace
from ..options import LanguageOption, Python
from ..output import complain, print_messages, print_or_save, print_table, print_text
from ..trace_output import store_run

APP = "http://localhost:8501"
MOST_ATTEMPTS_SHOWN = 8
LONGEST_REASON_SHOWN = 160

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
    try:
        _refuse_misplaced("--notebook", notebook, ".ipynb", fits=name is None)
        _refuse_misplaced("--csv", csv, ".csv", fits=work is not None and work.is_dir())
        _refuse_misplaced("--report", report, ".html", fits=work is not None and not work.is_dir())
        if notebook:
            write_notebook(notebook, language)
            print_messages(language, say("exercises.notebook.written", file=str(notebook)))
        elif name is None:
            _print_exercises(language)
        elif work is None:
            write_starter(exercise := exercise_named(name), Path(), language)
            _print_started(exercise, language)
        elif work.is_dir():
            _mark_folder(exercise_named(name), work, csv, python, language)
        else:
            marks = mark(exercise := exercise_named(name), work, python)
            _print_marks(exercise, marks, report, language)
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


def _print_exercises(language: Language) -> None:
    headings = [render(say(f"exercises.list.{name}"), language) for name in ("name", "mistake")]
    print_table(headings, ((name, render(each.title, language)) for name, each in EXERCISES.items()))
    print_text("\n" + render(say("exercises.list.start", name=next(iter(EXERCISES))), language))


def _print_started(exercise: Exercise, language: Language) -> None:
    named = {"name": exercise.name, "file": exercise.file_name}
    paragraphs = (say("exercises.starter.written", **named), exercise.task, say("exercises.starter.mark", **named))
    print_text("\n\n".join(render(each, language) for each in paragraphs))


def _print_marks(exercise: Exercise, marks: list[Mark], report: Path | None, language: Language) -> None:
    """A miss is watched in the `report`. Without one its run is stored, and linked to in the app."""
    print_text(f"{exercise.name}: {render(exercise.title, language)}\n")
    for each in marks:
        print_text(f"{'✕' if each.miss else '✓'} {render(each.title, language)}")
        if each.miss:
            if each.trace and not report:
                store_run(each.trace)
            print_text(textwrap.indent("\n".join(_explanation(each, language, has_links=not report)), "    "))
    print_text("\n" + render(result_line(exercise, marks), language))
    if report:
        print_or_save(report_html(exercise, marks, language), report, made_from=None)
        print_messages(language, say("exercises.result.report", file=str(report)))
    elif any(each.miss for each in marks):
        print_messages(language, say("exercises.result.links"))


def _mark_folder(exercise: Exercise, folder: Path, csv: Path | None, python: str | None, language: Language) -> None:
    """Prints each file's mark as it comes, and then saves them all."""
    homework = collect_homework(exercise, folder, leave_out=csv)
    total, marked = len(homework.solutions), list[MarkedFile]()
    if csv:
        _save(csv, b"", "ab")  # A file that Excel has open is reported now, and not after all the marking.
    warning = say("exercises.homework.warning", count=total, folder=str(folder.resolve()))
    print_text(render(warning, language) + "\n", flush=True)
    for file in mark_homework(exercise, homework, python):
        marked.append(file)
        reason = textwrap.shorten(render(file.reason, language), LONGEST_REASON_SHOWN, placeholder="…")
        line = f"{len(marked):>{len(str(total))}}/{total} {'✕' if file.reason else '✓'} {file.name}  {reason}"
        print_text(line.rstrip(), flush=True)
    lines = [say("exercises.homework.result", passed=sum(not file.reason for file in marked), total=total)]
    if homework.others:
        lines.append(say("exercises.homework.others", files=tuple(homework.others)))
    if csv:
        _save(csv, marks_as_csv(exercise, marked, language), "wb")
        lines.append(say("exercises.homework.written", file=str(csv)))
    print_text("\n" + "\n".join(render(line, language) for line in lines))


def _save(file: Path, content: bytes, mode: str) -> None:
    try:
        with file.open(mode) as opened:
            opened.write(content)
    except OSError as error:
        raise InputError(say("output.unwritable", path=str(file), reason=error.strerror)) from None


def _explanation(mark: Mark, language: Language, *, has_links: bool) -> Iterator[str]:
    yield render(mark.miss, language)
    if trace := mark.trace:
        yield render(say("exercises.result.attempts", attempts=_attempts(trace)), language)
        if trace.answer and trace.answer.prose:
            yield render(say("check.line.answer"), language)
            yield quoted(trace.answer.prose)
        if has_links:
            link = f"{APP}/traces?id={trace.trace_id}&lang={language}"
            yield render(say("exercises.result.timeline", link=link), language)
    lesson, lesson_id = render(lesson_line(mark.lesson), language), mark.lesson.partition("-")[2]
    yield f"{lesson} {APP}/lessons?lesson={lesson_id}&lang={language}" if has_links else lesson


def _attempts(trace: Trace) -> tuple[Message | str, ...]:
    shown = (
        say("exercises.result.attempt", sign="✕" if row.error else "✓", tool=row.target, start=round(row.start, 2))
        for row in trace.rows[:MOST_ATTEMPTS_SHOWN]
    )
    return (*shown, "…" * (len(trace.rows) > MOST_ATTEMPTS_SHOWN))
