"""The page for a visitor who is in no class, with the ways to start or join one."""

import streamlit as st

from engine.classroom import shared_classes
from engine.inputs import InputError
from engine.lessons import Course, course

from ...markup import caption, notice
from ...session import t, words
from ...stored_runs import visit_id
from ..challenges import Host, forget_tries, is_about_challenges, show_challenges
from ..navigation import current_progress, file_notes, place_bar, share_button, top_bar, way_on
from ..progress import open_place, place
from ..steps import show_step
from .membership import as_news, class_visit, problem_of


def study_alone(course: Course) -> None:
    if class_visit().invitation:
        show_invitation()
        return
    if is_about_challenges(course, here := place().lesson):
        with place_bar(course, here, open_place):
            _class_menu(here)
            file_notes(course)
        show_challenges(course, here, Host(open_place))
        return
    state = current_progress(course)
    with top_bar(course, state):
        share_button(state.lesson)
        _class_menu(state.lesson.id)
        file_notes(course)
    show_step(state)
    way_on(course, state, may_restart=True)


def show_invitation() -> None:
    """A link takes no seat by itself: the browser may yet report the one that it has."""
    with st.container(width=420):
        _join_form(class_visit().invitation)
        dismiss = (class_visit(), "invitation", "")
        st.button(t("classroom.not_now"), key="class-not-now", type="tertiary", on_click=setattr, args=dismiss)


def _class_menu(here: str) -> None:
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
