"""Ties a widget to a value that is kept elsewhere, so that it survives folding, language and page changes."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from engine.inputs import InputError

from .markup import notice
from .persistence import persist
from .server import browser_reported, nobody_clicked
from .session import language, t, visit, words

_UNSET = object()


@dataclass
class _Widget:
    """`value` is the last that the widget was given or reported.

    It is `on_screen` once the browser has surely been sent it, and `is_built` once the browser has reported it.
    """

    key: str
    value: object
    on_screen: bool = False
    is_built: bool = False
    was_sent_unasked: bool = False
    was_drawn: bool = False
    was_edited: bool = False
    is_applying: bool = False
    keeps_refused: bool = False


def mirror(
    key: str,
    value: object,
    apply: Callable[[Any], object],
    *,
    keep_refused: bool = False,
    redraw: Callable[[], None] | None = None,
) -> dict[str, Any]:
    """Keyword arguments for a widget that shows `value` and calls `apply` with each new one.

    If `apply` raises InputError, `show_refusal` tells why and the widget goes back to `value`. With
    `keep_refused` the typed text and the reason both stay, until it is corrected or the settings are replaced.
    `redraw` is called after a change, and may rerun other fragments in place of the widget's own.
    """

    def on_change() -> None:
        take()
        if redraw:
            widget.was_edited = False
            redraw()

    def take() -> None:
        widget.is_applying = True
        reported = st.session_state.get(widget.key, widget.value)
        # No change means a last report from a widget that has left the page.
        widget.on_screen = reported != widget.value
        if widget.on_screen:
            try:
                apply(reported)
                visit().refusals.pop(key, None)
            except InputError as error:
                visit().refusals[key] = error.message
            widget.value, widget.was_edited = reported, True
        widget.is_applying = False

    widgets = st.session_state.setdefault("mirrors", {})
    widget: _Widget = widgets.setdefault(key, _Widget(key, value))
    if widget.is_applying:
        # The visitor's next click cut the callback short, and Streamlit does not call it again.
        take()
        st.rerun()

    if keep_refused and key in visit().refusals:
        value = widget.value
    if value != widget.value and not widget.was_edited:
        # Every click reports every widget, so a quick one would bring the old value back as if it were an edit.
        # A new key tells the two apart, and a trailing space leaves the key's CSS class as it is.
        widget = widgets[key] = _Widget(widget.key + " ", value)
    widget.value = value
    _send_value(widget)
    widget.was_drawn, widget.was_edited, widget.keeps_refused = True, False, keep_refused
    return {"key": widget.key, "on_change": on_change}


def _send_value(widget: _Widget) -> None:
    """With every drawing until the browser has built the widget, and no longer, or a dragged slider would jump back.

    On a slow line a widget's script arrives late. The widget is then built from the latest drawing alone, and if that
    holds no value it takes its default, which the next click reports as if it were an edit.
    """
    widget.is_built = widget.on_screen and (widget.is_built or browser_reported(widget.key))
    # A value that was sent unasked may have crossed the visitor's edit on its way, and undone it on their screen.
    if not widget.is_built or widget.was_sent_unasked or st.session_state.get(widget.key, _UNSET) != widget.value:
        st.session_state[widget.key] = widget.value
    widget.was_sent_unasked = widget.on_screen and not widget.is_built and nobody_clicked()


def key_at(key: str, place: object) -> str:
    """A key for a button whose meaning depends on `place`, such as Next.

    At another place it is another button, so a second click that was sent from the old screen does nothing.
    """
    keys: dict[str, tuple[object, str]] = st.session_state.setdefault("button-keys", {})
    last_place, spaced = keys.get(key, (place, key))
    keys[key] = place, spaced if place == last_place else spaced + " "
    return keys[key][1]


def begin_drawing(page: str) -> None:
    """On another page the browser makes every widget anew, even one whose key is the same."""
    arriving = st.session_state.get("page") != page
    st.session_state["page"] = page
    for widget in st.session_state.get("mirrors", {}).values():
        widget.on_screen, widget.was_drawn = widget.on_screen and not arriving, False


def finish_drawing() -> None:
    """Only now is it sure that the browser gets what was drawn: a run that is cut short may send nothing."""
    for widget in st.session_state.get("mirrors", {}).values():
        widget.on_screen = widget.was_drawn


def mirror_choice(key: str, value: object, apply: Callable[[Any], object]) -> dict[str, Any]:
    """`mirror` for a widget with translated options. The browser knows those by label, so each language has its own."""
    return mirror(f"{key}-{language()}", value, apply)


def show_refusal(key_prefix: str = "") -> bool:
    """Call it after the widgets whose keys start with `key_prefix`. It tells whether there was one."""
    refusals, widgets = visit().refusals, st.session_state.get("mirrors", {})
    if keys := [key for key in refusals if key.startswith(key_prefix)]:
        reasons = [refusals[key] if widgets[key].keeps_refused else refusals.pop(key) for key in keys]
        notice("\n\n".join(map(words, reasons)), "error")
    return bool(keys)


def remembered(key: str, default: object) -> dict[str, Any]:
    """`mirror_choice` for a widget whose value matters to nothing but the page."""
    memory = _remembered()
    return mirror_choice(key, memory.get(key, default), partial(memory.__setitem__, key))


def _remembered() -> dict[str, object]:
    memory: dict[str, object] = st.session_state.setdefault("remembered", {})
    return memory


persist("remembered", lambda: json.dumps(_remembered()), lambda text: _remembered().update(json.loads(text)))


def preset_box(
    key: str, titles: Mapping[str, str], current: str | None, choose: Callable[[str], object], own: str | None = None
) -> None:
    """Once a setting is changed, `current` is None and the box says `own`, so choosing the same preset resets it."""
    own = own or t("playground.own_settings")
    st.selectbox(
        t("playground.preset"),
        list(titles) if current else [own, *titles],
        format_func=lambda name: titles.get(name, name),
        label_visibility="collapsed",
        filter_mode=None,
        width=250,
        **mirror_choice(key, current or own, lambda name: name in titles and choose(name)),
    )


def expander(label: str, key: str, **options: Any) -> Any:
    """An expander whose body is to be drawn only if it is `.open`: every widget costs time on every click."""
    return st.expander(label, **remembered(key, False), **options)
