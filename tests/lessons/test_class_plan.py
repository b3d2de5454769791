import re
from pathlib import Path

import pytest

from engine.exercises import EXERCISES
from engine.lessons import course
from engine.text import catalogue, render

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(
    ("language", "file", "lesson", "challenge"),
    [("en", "teaching.md", "Lesson", "Challenge"), ("ko", "teaching.ko.md", "수업", "도전")],
)
def test_the_plan_fills_50_minutes_with_the_apps_own_titles_buttons_and_answers(language, file, lesson, challenge):
    plan, found = (DOCS / file).read_text("utf-8"), course()
    listed = {lesson: list(found.lessons.values()), challenge: list(found.challenges.values())}

    starts, ends = zip(*re.findall(r"^\| (\d+)–(\d+) ", plan, re.MULTILINE), strict=True)
    assert (*starts, "50") == ("0", *ends)

    activities = re.findall(rf"\d \| ({lesson}|{challenge}) (\d+)(.*)", plan)
    assert len(activities) == 6
    for kind, number, rest in activities:
        each = listed[kind][int(number) - 1]
        assert render(each.file.title.message, language) in rest
        if language == "en":
            continue  # Its answers are in the tables of all lessons and challenges, which have tests of their own.
        answer = rest.split("|")[-2]
        if kind == lesson:
            assert f"**{each.file.prediction.answer}**" in answer
        else:
            figures = [str(control.solution) for control in each.file.controls if control.solution is not True]
            assert re.findall(r"\d+", answer) == figures

    labels = {re.split(r" ?\(", text)[0] for text in catalogue(language).values()}
    assert set(re.findall(r"\*\*(.+?)\*\*", plan)) <= labels | set("ABCD")
    assert set(re.findall(r"`([a-z]+(?:-[a-z]+)+)`", plan)) <= {*EXERCISES, *found.lessons, *found.challenges}
