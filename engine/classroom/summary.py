"""What a class got wrong."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from ..lessons import Course, Lesson
from ..text import Language, render, to_csv
from .classes import Poll


class Result(NamedTuple):
    """`tallies` has the votes by letter, for each round."""

    lesson: Lesson
    tallies: tuple[Counter[str], ...]

    def wrong(self, tally: Counter[str]) -> int:
        return tally.total() - tally[self.lesson.file.prediction.answer]

    @property
    def share_wrong(self) -> float:
        """In the first vote, before any discussion."""
        first = next(filter(None, self.tallies))
        return self.wrong(first) / first.total()


def most_wrong(polls: Mapping[str, Poll], course: Course) -> list[Result]:
    """The lessons that were voted on, with the largest share of wrong votes first."""
    voted = (name for name in course.lessons if name in polls and any(polls[name].tallies))
    results = (Result(course.lessons[name], polls[name].tallies) for name in voted)
    return sorted(results, key=lambda result: result.share_wrong, reverse=True)


def results_as_csv(results: list[Result], language: Language) -> bytes:
    """Counts only: a row for each choice in each round."""
    rows = []
    for lesson, tallies in results:
        title, prediction = render(lesson.file.title.message, language), lesson.file.prediction
        for number, tally in enumerate(tallies, 1):
            for letter, choice in prediction.by_letter.items():
                text = render(choice.message, language)
                rows.append((lesson.id, title, number, letter, text, int(letter == prediction.answer), tally[letter]))
    return to_csv(["lesson", "title", "round", "choice", "text", "correct", "votes"], rows)
