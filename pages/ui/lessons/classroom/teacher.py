"""The page for a teacher, which is the projector's. Every move is the class's move."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from engine.classroom import MOST_ROUNDS, Member, Overview, grouped, shared_classes
from engine.lessons import Course, Lesson
from engine.store import StoreError

from ...markup import caption, notice
from ...session import t, words
from ..challenges import Host, is_about_challenges, show_challenges
from ..navigation import file_notes, place_bar, place_titles, top_bar, way_on
from ..progress import Progress, Step, place
from ..steps import closed_choices, show_step
from .membership import Panel, act, class_visit, quit_class
from .panels import show_code, show_summary


@dataclass(kw_only=True)
class _Lead(Progress):
    teacher: Member

    def go_to(self, step: Step) -> None:
        _lead(self.teacher, self.lesson.id, step)

    def open(self, lesson_id: str) -> None:
        _lead(self.teacher, lesson_id)


def _lead(teacher: Member, name: str, step: Step = "predict") -> None:
    act(shared_classes().lead, teacher, name, step)
    class_visit().panel = place().lesson = ""


def teach(course: Course, teacher: Member) -> None:
    try:
        overview = shared_classes().overview(teacher)
    except StoreError as error:
        notice(words(error.problem), "error")
        return
    lesson = course.lessons.get(teacher.lesson) or next(iter(course.lessons.values()))
    state = _Lead(lesson, Progress(lesson).step_named(teacher.step), committed=True, teacher=teacher)
    class_visit().invitation = ""
    at_challenges = is_about_challenges(course, teacher.lesson)
    with place_bar(course, teacher.lesson, state.open) if at_challenges else top_bar(course, state):
        _class_menu(teacher, overview)
        file_notes(course)
    host = Host(state.open, passes=overview.passes, students=overview.students)
    if panel := class_visit().panel:
        with st.container(key=f"class-panel-{panel}"):
            show_code(teacher, overview) if panel == "invitation" else show_summary(course, overview, host)
            st.button(t("classroom.to_lesson"), key="class-to-lesson", type="primary", on_click=_show, args=("",))
        return
    _offer_linked_lesson(course, teacher)
    if at_challenges:
        show_challenges(course, teacher.lesson, host)
    elif lesson.id == teacher.lesson:
        show_step(state, partial(_poll, lesson, teacher, overview))
        way_on(course, state)


def _offer_linked_lesson(course: Course, teacher: Member) -> None:
    """An address never moves a whole class by itself: it may be an old tab's, or come from Back."""
    titles = place_titles(course)
    is_missing = teacher.lesson not in titles
    linked = next(iter(titles)) if is_missing else place().lesson
    if linked not in titles or linked == teacher.lesson:
        place().lesson = ""
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        notice(t("classroom.lesson_missing") if is_missing else t("classroom.linked", title=titles[linked]))
        lesson = course.lessons.get(linked)
        label = t("classroom.take_there", number=course.number(lesson)) if lesson else t("challenges.take_there")
        st.button(label, key="class-take-there", on_click=_lead, args=(teacher, linked))


def _poll(lesson: Lesson, teacher: Member, overview: Overview) -> None:
    poll, classes = overview.polls[lesson.id], shared_classes()
    closed_choices(lesson, None, poll.tallies)
    with st.container(horizontal=True, vertical_alignment="center", key="class-poll"):
        # One who voted and left is still counted.
        count = t("classroom.answered", answered=poll.answered, students=max(overview.students, poll.answered))
        notice(f"{t(f'classroom.round.{teacher.round}')} · {count}" if teacher.round > 1 else count)
        if teacher.revealed < teacher.round:
            st.button(t("classroom.reveal"), key="class-reveal", on_click=act, args=(classes.reveal, teacher))
        elif teacher.round < MOST_ROUNDS:
            st.button(t("classroom.ask_again"), key="class-ask-again", on_click=act, args=(classes.ask_again, teacher))


def _class_menu(teacher: Member, overview: Overview) -> None:
    label = t("classroom.teaching", code=grouped(teacher.code), count=overview.students)
    menu = st.popover(label, icon=":material/groups:", key="class-teacher-menu", on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(width=300, gap="xsmall"):
        for panel in ("invitation", "summary"):
            st.button(
                t(f"classroom.show.{panel}"), key=f"class-{panel}", width="stretch", on_click=_show, args=(panel,)
            )
        with st.expander(t("classroom.end")):
            caption(t("classroom.end_help"))
            delete = (shared_classes().delete, teacher)
            st.button(t("classroom.delete"), key="class-delete", type="primary", on_click=quit_class, args=delete)


def _show(panel: Panel) -> None:
    class_visit().panel = panel
    st.session_state["class-teacher-menu"] = False
