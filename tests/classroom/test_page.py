"""What each kind of visitor is sent. The class as a whole is in tests/browser/test_classroom.py."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from engine.classroom import shared_classes
from engine.classroom.classes import CLASSES_FILE
from engine.store import data_folder

APP = Path(__file__).parents[2] / "app.py"
SHORTER_LESSON = """
title = "Two layers"
setup = "Both retry."
notice = "They multiply."
prediction = { question = "How many calls?", choices = ["Few", "Many"], answer = "B" }
code.source = "print(3 * 3)"
"""


def open_lessons(**parameters):
    app = AppTest.from_file(APP, default_timeout=60).switch_page("pages/lessons.py")
    app.query_params.update(parameters)
    return run(app)


def run(app):
    app.run()
    assert not app.exception
    return app


def press(app, key):
    next(button for button in app.button if button.key.strip() == key).click()
    return run(app)


def text(app):
    return "\n".join(element.proto.body for element in app.get("html") if "<style>" not in element.proto.body)


@pytest.fixture
def teacher():
    shared_classes().start("teacher", "localhost", "two-layers", "predict")
    return shared_classes().member("teacher")


@pytest.fixture
def student(teacher):
    return press(open_lessons(**{"class": teacher.code}), "class-join")


def test_one_who_roams_cannot_pass_the_teacher_in_the_classs_lesson(teacher, student):
    press(press(student, "class-roam"), "predict-A")
    assert run(student).segmented_control[-1].options == ["Predict"]
    shared_classes().lead(teacher, "two-layers", "notice")
    assert "You predicted A" in text(run(student))
    assert student.segmented_control[-1].options == ["Predict", "Watch", "Answer"]


def test_a_latecomer_who_skips_follows_without_a_vote(teacher, student):
    shared_classes().lead(teacher, "two-layers", "notice")
    assert "The answer is" not in text(run(student))
    assert "The answer is D" in text(press(student, "lesson-skip"))
    assert shared_classes().poll(teacher).answered == 0


def test_a_vote_for_a_choice_that_was_then_removed_is_asked_for_again(teacher, student):
    press(student, "predict-C")
    shared_classes().lead(teacher, "two-layers", "notice")
    (data_folder() / "lessons").mkdir()
    (data_folder() / "lessons" / "two-layers.toml").write_text(SHORTER_LESSON, "utf-8")
    assert "Choose one to catch up" in text(run(student))
    assert "Your prediction was right" in text(press(student, "predict-B"))


def test_a_tap_on_choices_that_have_since_been_edited_is_not_counted(teacher, student):
    (data_folder() / "lessons").mkdir()
    (data_folder() / "lessons" / "two-layers.toml").write_text(SHORTER_LESSON, "utf-8")
    assert "Many" in text(press(student, "predict-B"))
    assert shared_classes().poll(teacher).answered == 0


def solve_six_calls():
    app = open_lessons(lesson="challenge-six-calls")
    for control, position in zip(app.segmented_control[-2:], (4, 0), strict=True):
        control.set_value(position)
    assert "✓ Passed" in text(press(app, "challenge-try"))
    app.session_state["class-menu"] = True
    return run(app)


def test_a_pass_from_before_joining_is_counted_once_and_outlasts_starting_again(teacher):
    shared_classes().lead(teacher, "challenge-six-calls", "predict")
    app = solve_six_calls()
    app.text_input("class-code").set_value(teacher.code)
    app.session_state["class-menu"] = True
    press(press(app, "class-join"), "challenge-try")
    assert "✓ Passed" not in text(press(app, "challenge-again"))
    assert shared_classes().overview(teacher).passes == {"challenge-six-calls": 1}


def test_a_teachers_rehearsal_is_not_projected():
    app = solve_six_calls()
    app.session_state["class-menu"] = True
    shown = text(press(press(app, "class-start"), "class-to-lesson"))
    assert "0 of 0 have passed" in shown
    assert "✓ Passed" not in shown


def test_a_student_is_not_shown_the_teachers_broken_files(student):
    (data_folder() / "lessons").mkdir()
    (data_folder() / "lessons" / "broken.toml").write_text("title = oops")
    assert "broken.toml" in text(open_lessons())
    assert "broken.toml" not in text(press(student, "class-roam"))


def test_a_vote_that_cannot_be_stored_is_not_shown_as_counted(student):
    (data_folder() / CLASSES_FILE).write_bytes(b"not a database" * 100)
    shown = text(press(student, "predict-A"))
    assert "file is damaged" in shown
    assert "counted" not in shown
    assert str(data_folder()) not in shown
    assert "damaged" not in text(open_lessons())
