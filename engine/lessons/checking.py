"""Holds a lesson to what it says: its claims against the runs, its code against what that prints."""

from collections.abc import Iterator

from ..inputs import InputError, quote
from ..storm import PAGE_ATTEMPTS, Contention, WorkLimit, history_to_draw, make_storm, race_to_draw
from ..text import LANGUAGES, Language, Message, say
from .claims import reading
from .file_format import Snippet
from .lesson import Lesson
from .odds import worker_odds
from .running_code import run_snippet


def failures(lesson: Lesson) -> list[Message]:
    """A sentence for each thing that the lesson says and that is not so."""
    found = [*drawing_failures(lesson), *claim_failures(lesson), *odds_failures(lesson)]
    for language in LANGUAGES:
        if lesson.file.code:
            found += [failure for failure in code_failures(lesson.file.code, language) if failure not in found]
    return found


def drawing_failures(lesson: Lesson) -> Iterator[Message]:
    """A storm that the command line can run may still be too much for the page."""
    for side in lesson.sides:
        if side.is_storm:
            storm, work_limit = make_storm(side.settings), WorkLimit(PAGE_ATTEMPTS)
            try:
                race_to_draw(storm, work_limit) if isinstance(storm, Contention) else history_to_draw(storm, work_limit)
            except InputError as error:
                yield say("lessons.check.not_drawn", side=side.name, problem=error.message)


def claim_failures(lesson: Lesson) -> Iterator[Message]:
    for number, claim in enumerate(lesson.file.claims, 1):
        for side, expected in zip(lesson.sides, (claim.left, claim.right), strict=True):
            try:
                found = reading(claim, side)
            except InputError as error:
                yield say("input.at", key=f"claims[{number}]", problem=error.message)
                break
            if expected and not expected.met_by(found):
                problem = say("lessons.check.untrue", read=claim.read, expected=str(expected), found=quote(found))
                yield say("input.at", key=f"claims[{number}].{side.name}", problem=problem)


def odds_failures(lesson: Lesson) -> Iterator[Message]:
    if not lesson.file.odds_runs:
        return
    try:
        table = worker_odds(lesson.sides[-1], lesson.file.odds_runs)
    except InputError as error:
        yield say("input.at", key="odds_runs", problem=error.message)
        return
    if not all(odds.agrees for odds in table):
        yield say("input.at", key="odds_runs", problem=say("lessons.check.odds_differ"))


def code_failures(snippet: Snippet, language: Language) -> Iterator[Message]:
    """Each of `prints` must come in the output, after the one before it."""
    rest, problem = run_snippet(snippet, language)
    if problem:
        yield say("lessons.check.code", problem=problem, last_line=quote(rest.rpartition("\n")[2]))
        return
    for promised in snippet.prints:
        text = snippet.translated(promised, language)
        if text in rest:
            rest = rest.partition(text)[2]
        else:
            yield say("input.at", key="code.prints", problem=say("lessons.check.not_printed", text=quote(text)))
