"""Which lesson a visitor has open, how far they have come in each, and the buttons that move them on.

`?lesson=` and `?step=` hold the place.
"""

import json
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

import streamlit as st

from engine.inputs import quote
from engine.lessons import CHALLENGE_LIST, Course, Lesson, course

from ..links import page_url
from ..markup import caption, notice
from ..persistence import persist
from ..session import t, words
from ..widgets import key_at, mirror_choice

LESSON_PARAMETER = "lesson"

Step = Literal["predict", "watch", "inspect", "notice", "code"]


@dataclass
class Progress:
    """`prediction` is a choice's letter. One who skipped has `committed` without it."""

    lesson: Lesson
    step: Step = "predict"
    committed: bool = False
    prediction: str | None = None

    @property
    def steps(self) -> list[Step]:
        if not self.lesson.sides:
            return ["predict", "code", "notice"]
        steps: list[Step] = ["predict", "watch", "inspect", "notice", "code"]
        left_out = {"inspect": not self.lesson.file.inspect, "code": not self.lesson.file.code}
        return [step for step in steps if not left_out.get(step)]

    def step_named(self, name: str) -> Step:
        """The first one, if this lesson has none such."""
        return next((step for step in self.steps if step == name), "predict")

    def commit(self, letter: str | None) -> None:
        if not self.committed:
            self.committed, self.prediction = True, letter
            self.go_to(self.steps[1])

    def go_to(self, step: Step) -> None:
        self.step = step
        self.open(self.lesson.id)

    def open(self, lesson_id: str) -> None:
        open_place(lesson_id)


@dataclass
class Place:
    """`lesson` is a lesson's or challenge's id, or any name from a link. It is empty at first, and while following."""

    lesson: str = ""
    progress: dict[str, Progress] = field(default_factory=dict)


def place() -> Place:
    mine: Place = st.session_state.setdefault("lesson-place", Place())
    return mine


def open_place(name: str) -> None:
    place().lesson = name


def progress(lesson: Lesson) -> Progress:
    """A lesson whose file was edited starts again."""
    kept = place().progress
    if lesson.id not in kept or kept[lesson.id].lesson.file != lesson.file:
        kept[lesson.id] = Progress(lesson)
    return kept[lesson.id]


def start_again(lesson: Lesson) -> None:
    place().progress.pop(lesson.id, None)


def _checksum(lesson: Lesson) -> int:
    return zlib.crc32(lesson.file.prediction.model_dump_json().encode())


def _dump_progress() -> str:
    begun = (state for state in place().progress.values() if state.committed)
    return json.dumps([(state.lesson.id, _checksum(state.lesson), state.prediction, state.step) for state in begun])


def _load_progress(text: str) -> None:
    lessons = course().lessons
    for name, checksum, letter, step in json.loads(text or "[]"):
        if (lesson := lessons.get(name)) and checksum == _checksum(lesson):
            prediction = letter if letter in lesson.file.prediction.by_letter else None
            place().progress[name] = Progress(lesson, Progress(lesson).step_named(step), True, prediction)


def _load_lesson(name: str) -> None:
    """Named by its id before the page is drawn, or Back would stop at the link's other spelling."""
    lesson = course().find(name)
    place().lesson = lesson.id if lesson else name


def _dump_step() -> str:
    state = place().progress.get(place().lesson)
    return state.step if state and state.step != "predict" else ""


def _load_step(text: str) -> None:
    """A link cannot skip the prediction."""
    if (state := place().progress.get(place().lesson)) and state.committed:
        state.go_to(state.step_named(text))


persist("progress", _dump_progress, _load_progress)
persist(LESSON_PARAMETER, lambda: place().lesson, _load_lesson, address=("lessons",))
persist("step", _dump_step, _load_step, address=("lessons",))


def current_progress(course: Course) -> Progress:
    """In the lesson of the address or, back from another page, the one that was open."""
    found = course.lessons.get(place().lesson)
    with st.container(key="lesson-unknown"):
        if place().lesson and not found:
            notice(t("lessons.unknown", name=quote(place().lesson)), "warning")
    state = progress(found or next(iter(course.lessons.values())))
    if not found:
        state.step = "predict"
    return state


def _numbered_title(course: Course, lesson: Lesson) -> str:
    return f"{course.number(lesson)}. {words(lesson.file.title.message)}".replace("`", "")


def place_titles(course: Course) -> dict[str, str]:
    """Everything that can be opened, in order: the lessons, the list of challenges, and each of those."""
    titles = {name: _numbered_title(course, lesson) for name, lesson in course.lessons.items()}
    titles[CHALLENGE_LIST] = t("challenges.overview")
    for number, (name, challenge) in enumerate(course.challenges.items(), 1):
        titles.setdefault(name, t("challenges.numbered", number=number, title=challenge.file.title.message))
    return titles


@contextmanager
def place_bar(course: Course, here: str, open_place: Callable[[str], None]) -> Iterator[None]:
    """What is drawn inside goes after the choice of lesson or challenge."""
    titles = place_titles(course)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="lesson-bar"):
        st.selectbox(
            t("lessons.choose"),
            list(titles),
            format_func=titles.__getitem__,
            label_visibility="collapsed",
            width=300,
            **mirror_choice("lesson-choice", here, open_place),
        )
        for name, distance, side in (("previous", -1, "left"), ("next", 1, "right")):
            other = _neighbour(list(titles), here, distance)
            label, icon = t(f"lessons.{name}"), f":material/chevron_{side}:"
            key = key_at(f"lesson-{name}", here)
            st.button(label, key=key, icon=icon, disabled=not other, on_click=open_place, args=(other,))
        if here in course.lessons:
            label, icon = t("challenges.open"), ":material/flag:"
            st.button(label, key="lesson-challenges", icon=icon, on_click=open_place, args=(CHALLENGE_LIST,))
        yield


@contextmanager
def top_bar(course: Course, state: Progress) -> Iterator[None]:
    """What is drawn inside goes between the choice of lesson and the steps."""
    with place_bar(course, state.lesson.id, state.open):
        yield
        st.space("stretch")
        st.segmented_control(
            t("lessons.steps"),
            state.steps,
            format_func=lambda step: t(f"lessons.step.{step}"),
            required=True,
            disabled=not state.committed,
            label_visibility="collapsed",
            **mirror_choice(f"lesson-step-{'-'.join(state.steps)}", state.step, state.go_to),
        )


def share_button(lesson: Lesson) -> None:
    with st.popover(t("lessons.link"), icon=":material/link:", key="lesson-link"):
        st.code(page_url("lessons", **{LESSON_PARAMETER: lesson.id}), language=None, wrap_lines=True, width=420)
        caption(t("lessons.link_help"))


def file_notes(course: Course) -> None:
    """Behind one small button, since only whoever keeps the files can act on them."""
    if count := len(course.problems) + len(course.notes):
        with st.popover(t("lessons.file_notes", count=count), icon=":material/warning:", key="lesson-files"):
            for problem in course.problems:
                notice(t("lessons.left_out", problem=problem), "warning")
            for note in course.notes:
                notice(words(note))


def way_on(course: Course, state: Progress, *, may_restart: bool = False) -> None:
    """One button leads through all the steps of all the lessons."""
    following = _neighbour(list(course.lessons), state.lesson.id, 1)
    later = state.steps[state.steps.index(state.step) + 1 :]
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-way-on"):
        if not state.committed:
            st.button(
                t("lessons.skip"),
                key=key_at("lesson-skip", state.lesson.id),
                type="tertiary",
                on_click=state.commit,
                args=(None,),
            )
            return
        if later or following:
            st.button(
                t(f"lessons.go.{later[0]}" if later else "lessons.next_lesson"),
                key=key_at("lesson-on", (state.lesson.id, state.step)),
                type="primary",
                icon=":material/arrow_forward:",
                icon_position="right",
                on_click=state.go_to if later else state.open,
                args=(later[0] if later else following,),
            )
        if may_restart and (state.step == "predict" or not later):
            again = t("lessons.again")
            st.button(again, key="lesson-again", type="tertiary", on_click=start_again, args=(state.lesson,))


def _neighbour(names: list[str], here: str, distance: int) -> str | None:
    return dict(enumerate(names)).get(names.index(here) + distance)
