"""The plain view's short form, in which an organisation describes its own assistant."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from engine.inputs import InputError, checked_text
from engine.lab import FREQUENCIES, frequency_words
from engine.presets import System, presets, starters
from engine.scenario import MAX_TEXT_LENGTH, MAX_TOOLS
from engine.text import redact_wording

from .. import session
from ..markup import caption, notice
from ..session import t, words
from ..widgets import mirror, mirror_choice, show_refusal
from . import assistant_draft as draft
from .starting_points import own_scenario

KEY = "ours"
WIDTH = 1260


def form_button() -> None:
    label = t("ours.edit" if own_scenario() else "ours.open")
    st.button(label, key="open-ours", icon=":material/edit:", on_click=draft.set_open, args=(True,))


def show_assistant_form() -> None:
    form = draft.form()
    with st.container(width=WIDTH, gap="xsmall", key="assistant-form"):
        st.subheader(t("ours.title"), anchor=False)
        _starters()
        with st.container(horizontal=True, gap="xsmall"):
            _text("name", form.name, draft.edit, width=260)
            _text("question", form.question, draft.edit)

        _heading("systems")
        for place, system in enumerate(form.systems):
            _system(place, system)
        is_full = len(form.systems) >= MAX_TOOLS
        st.button(
            t("ours.add"),
            key="add-system",
            type="tertiary",
            icon=":material/add:",
            disabled=is_full,
            on_click=draft.add_system,
        )

        _heading("wording")
        with st.container(horizontal=True, gap="xsmall"):
            for name in ("reply", "next_step"):
                _text(name, getattr(form, name), draft.edit, box=partial(st.text_area, height=90))
            _text("contact", form.contact, draft.edit, width=260)
        _buttons(has_refusal=show_refusal(KEY))


def _heading(name: str) -> None:
    st.html(f'<p class="form-heading"><b>{t(f"ours.heading.{name}")}</b> {t(f"ours.about.{name}")}</p>')


def _starters() -> None:
    titles = {name: words(starter.title) for name, starter in starters().items()}
    # Once something is typed, none is marked, and choosing one again starts over.
    marked = None if draft.draft().edited else draft.starter()
    bound = mirror_choice("starter", marked, draft.start_from)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.pills(t("ours.start_from"), list(titles), format_func=titles.__getitem__, wrap=True, **bound)
        if draft.can_undo():
            st.button(t("ours.undo"), key="undo", type="tertiary", icon=":material/undo:", on_click=draft.undo)


def _system(place: int, system: System) -> None:
    edit, key = partial(draft.edit_system, place), f"{KEY}{place}"
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key=f"system-row-{place}"):
        _text("name", system.name, edit, key=key, table="system", width=170)
        _text("tells", system.tells, edit, key=key, table="system")
        _text("topic", system.topic, edit, key=key, table="system", width=200)
        _frequency(key, system.failure_probability, lambda new: edit(failure_probability=new))
        changes = mirror(f"{key}-changes", system.changes, lambda on: edit(changes=on))
        st.checkbox(t("ours.system.changes"), **changes)
        st.button(
            t("ours.remove", number=place + 1),
            key=f"remove-system-{place}",
            type="tertiary",
            icon=":material/close:",
            on_click=draft.remove_system,
            args=(place,),
        )


def _frequency(key: str, probability: float, choose: Callable[[float], None]) -> None:
    """A rate that was set elsewhere is offered too, so that it is not lost."""
    names = {each: words(frequency_words(each)) for each in sorted({*FREQUENCIES.values(), probability})}
    st.selectbox(
        t("odds.frequency.question"),
        list(names),
        format_func=names.__getitem__,
        filter_mode=None,
        width=240,
        **mirror_choice(f"{key}-frequency-{hash(tuple(names))}", probability, choose),
    )


def _text(
    name: str,
    value: str,
    edit: Callable[..., None],
    *,
    key: str = KEY,
    table: str = "field",
    box: Callable[..., object] = st.text_input,
    **options: Any,
) -> None:
    def take(text: str) -> None:
        edit(**{name: redact_wording(checked_text(text, MAX_TEXT_LENGTH))})

    bound = mirror(f"{key}-{name}", value, take, keep_refused=True)
    box(t(f"ours.{table}.{name}"), placeholder=t(f"ours.{table}_example.{name}"), **options, **bound)


def _buttons(*, has_refusal: bool) -> None:
    problem = st.container()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="form-buttons"):
        if st.button(t("ours.play"), key="play-ours", type="primary", icon=":material/play_arrow:") and not has_refusal:
            try:
                draft.apply()
                st.rerun()
            except InputError as error:
                with problem:
                    notice(words(error.message), "error")
        st.button(t("ours.close"), key="close-ours", on_click=draft.set_open, args=(False,))
        caption(t("ours.privacy"))
        if own_scenario():
            st.button(t("ours.examples"), key="examples", type="tertiary", on_click=_back_to_examples)


def _back_to_examples() -> None:
    session.start_from(presets()[session.OPENING_PRESET].scenario)
    draft.set_open(False)
