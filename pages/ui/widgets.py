"""Ties a widget to a value that is kept elsewhere, so that it survives folding, language and page changes."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from engine.bad_input import InputError
from engine.locales import Message

from .markup import notice
from .session import language, t, words

_UNSET = object()


class _Refusal(NamedTuple):
    key: str
    message: Message


def mirror(key: str, value: object, apply: Callable[[Any], object], *, keep_refused: bool = False) -> dict[str, Any]:
    """Keyword arguments for a widget that shows `value` and calls `apply` with each new one.

    If `apply` raises InputError, `show_refusal` tells why and the widget goes back to `value`. With
    `keep_refused` it keeps what was typed, to be corrected.
    """

    def on_change() -> None:
        try:
            apply(st.session_state[key])
        except InputError as error:
            st.session_state["refusal"] = _Refusal(key, error.message)

    refusal = st.session_state.get("refusal") if keep_refused else None
    # Assigning only on a difference leaves a slider alone while it is being dragged.
    if not (refusal and refusal.key == key) and st.session_state.get(key, _UNSET) != value:
        st.session_state[key] = value
    return {"key": key, "on_change": on_change}


def mirror_choice(key: str, value: object, apply: Callable[[Any], object]) -> dict[str, Any]:
    """`mirror` for a widget with translated options. The browser knows those by label, so each language has its own."""
    return mirror(f"{key}-{language()}", value, apply)


def show_refusal(key_prefix: str = "") -> None:
    """Call it after the widgets whose keys start with `key_prefix`."""
    refusal = st.session_state.get("refusal")
    if refusal and refusal.key.startswith(key_prefix):
        del st.session_state["refusal"]
        notice(words(refusal.message), "error")


def remembered(key: str, default: object) -> dict[str, Any]:
    """`mirror_choice` for a widget whose value matters to nothing but the page."""
    memory = st.session_state.setdefault("remembered", {})
    return mirror_choice(key, memory.get(key, default), partial(memory.__setitem__, key))


def preset_box(key: str, titles: Mapping[str, str], current: str | None, choose: Callable[[str], object]) -> None:
    """Once a setting is changed, `current` is None and the box is empty, so choosing the same preset resets it."""
    st.selectbox(
        t("playground.preset"),
        list(titles),
        index=None,
        format_func=lambda name: titles[name],
        placeholder=t("playground.own_settings"),
        label_visibility="collapsed",
        filter_mode=None,
        width=300,
        **mirror_choice(key, current, lambda name: name and choose(name)),
    )


def fold(label: str, key: str, **options: Any) -> Any:
    """An expander whose body is to be drawn only if it is `.open`: every widget costs time on every click."""
    return st.expander(label, **remembered(key, False), **options)
