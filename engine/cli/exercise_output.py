"""The exercises in the terminal."""

import textwrap
from collections.abc import Iterator

from ..exercises import EXERCISES, Exercise, Mark
from ..own_code import lesson_line, quoted
from ..text import Language, Message, render, say
from ..trace import Trace
from .output import print_table, print_text
from .trace_output import store_run

APP = "http://localhost:8501"
MOST_ATTEMPTS_SHOWN = 8


def print_exercises(language: Language) -> None:
    headings = [render(say(f"exercises.list.{name}"), language) for name in ("name", "mistake")]
    print_table(headings, ((name, render(each.title, language)) for name, each in EXERCISES.items()))
    print_text("\n" + render(say("exercises.list.start", name=next(iter(EXERCISES))), language))


def print_started(exercise: Exercise, language: Language) -> None:
    named = {"name": exercise.name, "file": exercise.file_name}
    paragraphs = (say("exercises.starter.written", **named), exercise.task, say("exercises.starter.mark", **named))
    print_text("\n\n".join(render(each, language) for each in paragraphs))


def print_marks(exercise: Exercise, marks: list[Mark], language: Language) -> None:
    """A miss's run is stored, for its link."""
    print_text(f"{exercise.name}: {render(exercise.title, language)}\n")
    for each in marks:
        print_text(f"{'✕' if each.miss else '✓'} {render(each.title, language)}")
        if each.miss:
            if each.trace:
                store_run(each.trace)
            print_text(textwrap.indent("\n".join(_explanation(each, language)), "    "))
    passed, total = sum(not each.miss for each in marks), len(exercise.trials)
    result = say(
        "exercises.result.passed" if passed == total else "exercises.result.missed", passed=passed, total=total
    )
    print_text("\n" + render(result, language))


def _explanation(mark: Mark, language: Language) -> Iterator[str]:
    yield render(mark.miss, language)
    if trace := mark.trace:
        yield render(say("exercises.result.attempts", attempts=_attempts(trace)), language)
        if trace.answer and trace.answer.prose:
            yield render(say("check.line.answer"), language)
            yield quoted(trace.answer.prose)
        link = f"{APP}/traces?id={trace.trace_id}&lang={language}"
        yield render(say("exercises.result.timeline", link=link), language)
    lesson_id = mark.lesson.partition("-")[2]
    yield f"{render(lesson_line(mark.lesson), language)} {APP}/lessons?lesson={lesson_id}&lang={language}"


def _attempts(trace: Trace) -> tuple[Message | str, ...]:
    shown = (
        say("exercises.result.attempt", sign="✕" if row.error else "✓", tool=row.target, start=round(row.start, 2))
        for row in trace.rows[:MOST_ATTEMPTS_SHOWN]
    )
    return (*shown, "…" * (len(trace.rows) > MOST_ATTEMPTS_SHOWN))
