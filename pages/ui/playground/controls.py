"""Everything above the run: what the page is for, the starting point, the question and the buttons."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.inputs import InputError
from engine.resilience import new_seed
from engine.stories import story_of

from .. import session
from ..downloads import pack_download
from ..links import scenario_url
from ..live import live_choice
from ..markup import caption, fill, notice
from ..server import Place
from ..session import language, t, words
from ..widgets import mirror, show_refusal
from .assistant_form import form_button
from .redrawing import depend_on, follow, need_whole_drawings
from .sidebar import scenario_file_form
from .stage import Status, run_button, run_now
from .starting_points import (
    can_undo,
    choose_preset,
    choose_situation,
    preset_description,
    undo_button,
    untouched_preset,
)


def detailed_controls() -> Status:
    with _row("ask"):
        follow(untouched_preset, lambda place: place.fill(choose_preset), "marks")
        _question()
        _run_button()
        st.button(t("playground.random_run"), key="new_luck", on_click=_random_run)
        _share()
    show_refusal("question")
    with _row("status"):
        with st.container():
            status = Place()
        undo_button()
    depend_on(can_undo)
    is_opening = session.is_preset(session.OPENING_PRESET)
    return Status(status, preset_description(), t("playground.purpose.detailed") if is_opening else "")


def plain_controls() -> Status:
    st.html(fill("playground/introduction.html", language(), story=session.scenario().story))
    description = choose_situation()
    with _row("status"):
        with st.container(key="situation-status"):
            status = Place()
        undo_button()
        _run_button()
        form_button()
        _share()
    return Status(status, description)


def _run_button() -> None:
    with st.container(width="content"):
        run_button()


def _row(key: str) -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=key)


def _question() -> None:
    scenario = session.scenario()
    story = story_of(scenario)
    usual = words(story.question)

    def ask(question: str) -> None:
        session.change({("question",): None if question.strip() == usual else question})
        session.visit().refusals.pop("question", None)

    # A text box and a menu, because a select box drops typed text unless Enter is pressed, and cannot edit a choice.
    with st.container(horizontal=True, wrap=False, gap=None, key="asking"):
        # No `max_chars`: with it, a paste that is too long vanishes without a word.
        st.text_input(
            t("playground.question"),
            label_visibility="collapsed",
            autocomplete="off",
            **mirror("question", scenario.question or usual, ask, keep_refused=True),
        )
        # A menu reads its options as Markdown, so the visitor's own question cannot be one.
        if scenario.story != "custom":
            st.menu_button(
                t("playground.questions"),
                [words(question) for question in story.questions],
                key="pick-question",
                on_click=lambda: ask(st.session_state["pick-question"]),
            )


def _random_run() -> None:
    if "question" not in session.visit().refusals:
        session.change({("seed",): new_seed(session.scenario().seed)})
        run_now()


def _share() -> None:
    popover = st.popover(t("share.title"), key="share", on_change="rerun")
    if popover.open:
        need_whole_drawings()
        with popover:
            if refusal := session.visit().refusals.get("question"):
                notice(words(refusal), "warning")
                return
            try:
                st.code(scenario_url(), language=None, width=420)
                caption(t("share.plain_help" if session.visit().plain else "share.help"))
                if live_choice() or ((result := session.visit().result) and result.live):
                    caption(t("live.answer.link"))
            except InputError as error:
                notice(words(error.message), "warning")
            pack_download(session.scenario(), session.visit().questions_a_day)
            # The plain view has no sidebar to hold these.
            if session.visit().plain:
                scenario_file_form(session.scenario())
