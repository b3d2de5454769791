"""A challenge's controls. They are a form, so the server does nothing until a button is pressed."""

import contextlib
import time

import streamlit as st

from engine.inputs import InputError
from engine.lessons.challenges import OFF, Challenge, Control, Picks

from ...session import language, t, words
from ..text import show
from .tries import tries_at, verdict_on

JUST_TRIED = "challenge-tried-at"


def show_controls(challenge: Challenge) -> None:
    tries, file = tries_at(challenge), challenge.file
    # New keys for new picks, or the widgets would ignore those that a reload brings back.
    keys = [
        f"challenge-control-{index}-{challenge.digest}-{language()}-{''.join(map(str, tries.picks))}"
        for index in range(len(file.controls))
    ]
    with st.form("challenge-form"), st.container(gap="xsmall"):
        for control, position, key in zip(file.controls, tries.picks, keys, strict=True):
            with st.container(gap="xxsmall"):
                _control(control, position, key)
        with st.container(horizontal=True, key="challenge-buttons"):
            arguments = (challenge, keys)
            st.form_submit_button(
                t("challenges.try"), key="challenge-try", type="primary", on_click=_try, args=arguments
            )
            if file.hints:
                left = len(file.hints) - tries.hints
                label = t("challenges.hint", left=left) if left > 0 else t("challenges.no_hints")
                st.form_submit_button(label, key="challenge-hint", disabled=left <= 0, on_click=_hint, args=arguments)
    if tries.hints:
        show("challenges/hints", hints=file.hints[: tries.hints])


def _control(control: Control, position: int, key: str) -> None:
    label, names = words(control.label.message), [words(control.name(each)) for each in range(len(control.values))]
    show("challenges/label", label=control.label)
    options, name = range(len(names)), names.__getitem__
    # A button's label is Markdown, so a teacher's own words go in a select box.
    if control.names or any(isinstance(value, str) and value != OFF for value in control.values):
        st.selectbox(label, options, position, name, key, label_visibility="collapsed", filter_mode=None)
    else:
        st.segmented_control(
            label, options, default=position, format_func=name, key=key, required=True, label_visibility="collapsed"
        )


def _picks(challenge: Challenge, keys: list[str]) -> Picks:
    # A quick second press comes with the keys of controls that are no longer drawn.
    return tuple(st.session_state.get(key, old) for key, old in zip(keys, tries_at(challenge).picks, strict=True))


def _try(challenge: Challenge, keys: list[str]) -> None:
    tries, picks = tries_at(challenge), _picks(challenge, keys)
    passed = False
    with contextlib.suppress(InputError):  # It is told where the verdict would be.
        passed = verdict_on(challenge, picks).passed
    tries.picks, tries.tried, tries.has_passed = picks, picks, tries.has_passed or passed
    st.session_state[JUST_TRIED] = time.time()


def _hint(challenge: Challenge, keys: list[str]) -> None:
    tries = tries_at(challenge)
    tries.picks, tries.hints = _picks(challenge, keys), tries.hints + 1
