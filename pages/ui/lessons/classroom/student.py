"""The page for a student: where the teacher is, or wherever they roam."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from engine.classroom import Member, Poll, grouped, shared_classes
from engine.lessons import CHALLENGE_LIST, Course, Lesson, course
from engine.store import StoreError

from ...markup import caption, notice
from ...session import t
from ...stored_runs import visit_id
from ..challenges import Host, is_about_challenges, show_challenges
from ..navigation import current_progress, place_bar, top_bar, way_on
from ..progress import Progress, Step, open_place, place, progress
from ..steps import choice_buttons, closed_choices, show_step
from .alone import show_invitation
from .membership import act, as_news, class_visit, quit_class, record_pass
from .waking import wake_when_changed


@dataclass
class _ClassProgress(Progress):
    """In the class's own lesson, a student who roams may look back but not ahead of the teacher."""

    teachers_step: Step = "predict"
    # The runs have one seed, so a whole hall can watch the same two.
    has_own_runs = False

    @property
    def steps(self) -> list[Step]:
        steps = super().steps
        return steps[: steps.index(self.teachers_step) + 1]

    def go_to(self, step: Step) -> None:
        own = progress(self.lesson)
        own.commit(self.prediction)
        own.go_to(step)


def attend(course: Course, member: Member) -> None:
    if class_visit().invitation not in ("", member.code):
        show_invitation()
        return
    class_visit().invitation = ""
    _class_bar(member)
    if member.roaming:
        _roam(course, member)
    elif member.lesson in course.lessons:
        place().lesson = ""
        _follow(member.code)
    elif member.lesson == CHALLENGE_LIST:
        # Each student chooses from the list, and goes at their own pace.
        here = place().lesson if place().lesson in course.challenges else CHALLENGE_LIST
        show_challenges(course, here, Host(open_place, record_pass))
    elif member.lesson in course.challenges:
        place().lesson = ""
        show_challenges(course, member.lesson, Host(None, record_pass))
    else:
        notice(t("classroom.lesson_missing"), "warning")


@st.fragment
def _follow(code: str) -> None:
    """A fragment, so that the teacher's next step redraws nothing around the lesson."""
    member = class_visit().member
    with suppress(StoreError):  # The page as a whole tells of it.
        member = shared_classes().member(visit_id())
    if not member or member.code != code or member.roaming or not (lesson := course().lessons.get(member.lesson)):
        st.rerun()
    class_visit().member = member
    wake_when_changed(member)
    _show_class_step(_class_progress(lesson, member), member)


def _roam(course: Course, member: Member) -> None:
    if is_about_challenges(course, here := place().lesson):
        with place_bar(course, here, open_place):
            pass
        show_challenges(course, here, Host(open_place, record_pass))
        return
    own = state = current_progress(course)
    if own.lesson.id == member.lesson:
        state = _class_progress(own.lesson, member)
        if own.committed and state.committed and own.step in state.steps:
            state.step = own.step
    with top_bar(course, state):
        pass
    if state is own:
        show_step(own)
    else:
        _show_class_step(state, member)
    if state is own or state.committed:
        way_on(course, state, may_restart=state is own)


def _class_progress(lesson: Lesson, member: Member) -> Progress:
    """One who has not answered stays at the question, since the later steps give the answer away."""
    step = Progress(lesson).step_named(member.step)
    done = member.choice is not None or (lesson.id, member.round) in class_visit().skipped
    return _ClassProgress(lesson, step if done else "predict", done, member.choice, teachers_step=step)


def _show_class_step(state: Progress, member: Member) -> None:
    show_step(state, partial(_ballot, state))
    if member.step != "predict" and not state.committed:
        skip = partial(class_visit().skipped.add, (member.lesson, member.round))
        st.button(t("lessons.skip"), key="lesson-skip", type="tertiary", on_click=skip)


@st.fragment
def _ballot(state: Progress) -> None:
    """A fragment, so that a vote redraws one element."""
    mine = class_visit()
    member = mine.member
    if member is None or mine.news or (member.choice != state.prediction and member.step != "predict"):
        st.rerun()
    if member.choice is None:
        choice_buttons(state.lesson, partial(_vote, member))
        asking = "late" if member.step != "predict" else "again" if member.round > 1 else "first"
        caption(t(f"classroom.asking.{asking}"))
        return
    poll = Poll()
    if member.revealed:
        with as_news():
            poll = shared_classes().poll(member)
    closed_choices(state.lesson, member.choice, poll.tallies, t("classroom.counted"))


def _vote(member: Member, letter: str) -> None:
    with as_news():
        class_visit().member = replace(member, choice=shared_classes().vote(member, letter))


def _switch_roaming(member: Member) -> None:
    act(shared_classes().set_roaming, member, not member.roaming)
    place().lesson = member.lesson


def _class_bar(member: Member) -> None:
    label = t("classroom.follow" if member.roaming else "classroom.roam")
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="class-bar"):
        caption(t("classroom.attending", code=grouped(member.code)))
        st.button(label, key="class-roam", type="tertiary", on_click=_switch_roaming, args=(member,))
        leave = (shared_classes().leave, member)
        st.button(t("classroom.leave"), key="class-leave", type="tertiary", on_click=quit_class, args=leave)
