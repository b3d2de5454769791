"""The Lessons page for each kind of visitor.

One who is in no class studies alone. A student is where the teacher is, or roams. The teacher's page is the projector,
and its every move is the class's move.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import segno
import streamlit as st
from streamlit.net_util import get_internal_ip

from engine.classroom import (
    LIFETIME_HOURS,
    MOST_ROUNDS,
    Member,
    Overview,
    Poll,
    grouped,
    most_wrong,
    reachable_url,
    results_as_csv,
    shared_classes,
)
from engine.inputs import InputError
from engine.lessons import CHALLENGE_LIST, Course, Lesson, course
from engine.store import StoreError

from ..downloads import download
from ..links import page_url
from ..markup import caption, notice
from ..session import language, t, words
from ..stored_runs import visit_id
from ..widgets import key_at
from .challenges import Host, forget_tries, is_about_challenges, show_challenges
from .membership import (
    CODE_PARAMETER,
    Panel,
    act,
    as_news,
    class_visit,
    problem_of,
    quit_class,
    record_pass,
    wake_when_changed,
)
from .progress import (
    Progress,
    Step,
    current_progress,
    file_notes,
    open_place,
    place,
    place_bar,
    place_titles,
    progress,
    share_button,
    top_bar,
    way_on,
)
from .steps import choice_buttons, closed_choices, show, show_step


def study_alone(course: Course) -> None:
    if class_visit().invitation:
        _show_invitation()
        return
    if is_about_challenges(course, here := place().lesson):
        with place_bar(course, here, open_place):
            _join_or_start_menu(here)
            file_notes(course)
        show_challenges(course, here, Host(open_place))
        return
    state = current_progress(course)
    with top_bar(course, state):
        share_button(state.lesson)
        _join_or_start_menu(state.lesson.id)
        file_notes(course)
    show_step(state)
    way_on(course, state, may_restart=True)


def _show_invitation() -> None:
    """A link takes no seat by itself: the browser may yet report the one that it has."""
    with st.container(width=420):
        _join_form(class_visit().invitation)
        dismiss = (class_visit(), "invitation", "")
        st.button(t("classroom.not_now"), key="class-not-now", type="tertiary", on_click=setattr, args=dismiss)


def _join_or_start_menu(here: str) -> None:
    menu = st.popover(t("classroom.menu"), icon=":material/groups:", key="class-menu", on_change="rerun")
    if menu.open:
        with menu, st.container(width=320):
            _join_form("")
            caption(t("classroom.start_help"))
            st.button(t("classroom.start"), key="class-start", width="stretch", on_click=_start, args=(here,))


def _join_form(code: str) -> None:
    with st.form("class-join-form", border=False):
        typed = st.text_input(t("classroom.code"), code, placeholder="123 456", autocomplete="off", key="class-code")
        pressed = st.form_submit_button(t("classroom.join"), key="class-join", type="primary", width="stretch")
    if not pressed:
        caption(t("classroom.join_help"))
        return
    try:
        shared_classes().join(visit_id(), _network_address(), typed)
    except InputError as error:
        notice(words(problem_of(error)), "error")
    else:
        class_visit().invitation = ""
        st.rerun()


def _start(here: str) -> None:
    with as_news():
        shared_classes().start(visit_id(), _network_address(), here, "predict")
        class_visit().panel, place().lesson = "invitation", ""
        # The teacher's rehearsal would put the solutions on the projector.
        forget_tries(*course().challenges)


def _network_address() -> str:
    return str(st.context.ip_address or "localhost")


@dataclass
class _ClassProgress(Progress):
    """In the class's own lesson, a student who roams may look back but not ahead of the teacher."""

    teachers_step: Step = "predict"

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
        _show_invitation()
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
        st.button(t("lessons.skip"), key=key_at("lesson-skip", member.lesson), type="tertiary", on_click=skip)


@st.fragment
def _ballot(state: Progress) -> None:
    """A fragment, so that a vote redraws one element."""
    mine = class_visit()
    member = mine.member
    if member is None or mine.news or _was_edited(state.lesson):
        st.rerun()
    if member.choice != state.prediction and member.step != "predict":
        st.rerun()  # A latecomer has voted, and now catches up.
    if member.choice is None:
        choice_buttons(state.lesson, partial(_vote, member, state.lesson))
        asking = "late" if member.step != "predict" else "again" if member.round > 1 else "first"
        caption(t(f"classroom.asking.{asking}"))
        return
    poll = Poll()
    if member.revealed:
        with as_news():
            poll = shared_classes().poll(member)
    closed_choices(state.lesson, member.choice, poll.tallies, t("classroom.counted"))


def _vote(member: Member, lesson: Lesson, letter: str) -> None:
    if _was_edited(lesson):
        return  # The letter may stand for another choice now, so the student is shown the new ones first.
    with as_news():
        class_visit().member = replace(member, choice=shared_classes().vote(member, letter))


def _was_edited(lesson: Lesson) -> bool:
    now = course().lessons.get(lesson.id)
    return now is None or now.file.prediction != lesson.file.prediction


def _set_roaming(roaming: bool) -> None:
    """The bar is not redrawn as the class moves on, so the class's place is looked up at the click."""
    with as_news():
        if member := shared_classes().member(visit_id()):
            shared_classes().set_roaming(member, roaming)
            place().lesson = member.lesson


def _class_bar(member: Member) -> None:
    label = t("classroom.follow" if member.roaming else "classroom.roam")
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="class-bar"):
        caption(t("classroom.attending", code=grouped(member.code)))
        key = key_at("class-roam", member.roaming)
        st.button(label, key=key, type="tertiary", on_click=_set_roaming, args=(not member.roaming,))
        leave = (shared_classes().leave, member)
        st.button(t("classroom.leave"), key="class-leave", type="tertiary", on_click=quit_class, args=leave)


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
            _show_code(teacher, overview) if panel == "invitation" else _show_summary(course, overview, host)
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


def _show_code(teacher: Member, overview: Overview) -> None:
    here = page_url("lessons", **{CODE_PARAMETER: teacher.code})
    url = reachable_url(here, st.get_option("server.address"), get_internal_ip)
    show(
        "classroom.html#invitation",
        code=grouped(teacher.code),
        address=(url or here).partition("?")[0],
        qr_code=url and _qr_code(url),
        students=overview.students,
        hours=LIFETIME_HOURS,
    )


def _show_summary(course: Course, overview: Overview, host: Host) -> None:
    results = most_wrong(overview.polls, course)
    passes = {
        name: host.count(each)
        for name, each in course.challenges.items()
        if name in {*overview.passes, *overview.polls}
    }
    show("classroom.html#summary", results=results, passes=passes, titles=place_titles(course))
    if results:
        download(
            t("classroom.summary.download"), partial(results_as_csv, results, language()), "class.csv", "class-csv"
        )


@lru_cache(maxsize=64)
def _qr_code(url: str) -> str:
    return segno.make_qr(url).svg_data_uri(light="white", omitsize=True)
