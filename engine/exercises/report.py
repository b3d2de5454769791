"""A marked exercise as HTML: a page that plays every trial, or a notebook cell's output."""

from pathlib import Path

from ..library import play
from ..own_code import lesson_line
from ..text import Language, Message, render, say
from .definitions import Exercise
from .marking import Mark


def result_line(exercise: Exercise, marks: list[Mark]) -> Message:
    passed, total = sum(not each.miss for each in marks), len(exercise.trials)
    return say("exercises.result.passed" if passed == total else "exercises.result.missed", passed=passed, total=total)


def report_html(exercise: Exercise, marks: list[Mark], language: Language) -> str:
    """One page that needs no server. The missed trials play first."""
    from ..views.player import embedded_player, page_with_players

    title = f"{exercise.name}: {render(exercise.title, language)}"
    watched = sorted(marks, key=lambda each: not each.miss)

    def body(on_paper: bool) -> str:
        players = [(each, embedded_player(each.trace, language, on_paper=on_paper)) for each in watched if each.trace]
        return _fill(exercise, marks, language, players, title)

    return page_with_players(title, body, language)


def cell_html(exercise: Exercise, marks: list[Mark], language: Language) -> str:
    """It plays the first missed trial. After a pass, the last trial."""
    watched = next((each for each in marks if each.miss), marks[-1])
    players = [(watched, play(watched.trace, language=language)._repr_html_())] if watched.trace else []
    return _fill(exercise, marks, language, players)


def _fill(
    exercise: Exercise, marks: list[Mark], language: Language, players: list[tuple[Mark, str]], title: str = ""
) -> str:
    from ..views import Templates  # Marking in a terminal does not wait for the views.

    result = result_line(exercise, marks)
    return Templates(Path(__file__).parent).fill(
        "report.html", language, title=title, result=result, marks=marks, players=players, lesson_line=lesson_line
    )
