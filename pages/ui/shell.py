"""What every page has: its title, the navigation, the language, and the settings in its link."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import streamlit as st

from engine.text import LANGUAGES
from engine.views.player import THEME_CSS

from . import session, stored_runs  # noqa: F401  Every page restores the visit and its settings.
from .links import page_url
from .markup import asset, fill, notice
from .persistence import Page, restore, save
from .player import send_player_code
from .rush import tune_garbage_collection
from .server import on_error
from .session import t
from .widgets import begin_drawing, finish_drawing, mirror, mirror_choice

NAME = "Resilience Playground"
PAGES: dict[Page, str] = {
    "playground": "app.py",
    "lessons": "pages/lessons.py",
    "lab": "pages/lab.py",
    "storm": "pages/storm.py",
    "traces": "pages/traces.py",
}
PLAIN_PAGES = ("playground", "lessons")
BUILT_IN_WORDS = ("enter", "choose_file", "settings")
LANGUAGE_NAMES = {"en": "EN", "ko": "한국어"}
SIDEBAR_WIDTH = 345


@contextmanager
def shell(page: Page) -> Iterator[bool]:
    """A page's whole script goes inside this. It tells whether a notice stands above the page."""
    tune_garbage_collection()
    on_error(partial(_apologise, page))
    begin_drawing(page)
    yield _head(page)
    save("persistence-end")
    finish_drawing()


def _head(page: Page) -> bool:
    link_problem = restore(page)
    st.set_page_config(
        page_title=f"{t(f'shell.page.{page}')} · {NAME}",
        # An icon by name would be fetched from another host.
        page_icon=asset("icon.svg"),
        layout="wide",
        initial_sidebar_state=SIDEBAR_WIDTH,
    )
    _styles()
    save()
    send_player_code()
    _navigation(page)
    if link_problem:
        notice(t("share.link_ignored", problem=link_problem), "error")
    return link_problem is not None


def _styles() -> None:
    hints = "".join(f'--say-{name}: "{t(f"shell.{name}")}";' for name in BUILT_IN_WORDS)
    st.html(f"<style>{THEME_CSS}{asset('page.css')}:root {{{hints}}}</style>")


def _apologise(page: Page) -> None:
    """For an error that nobody foresaw. It may come before anything else is drawn, so the ways on are plain links."""
    _styles()
    here = page_url("" if page == "playground" else page)
    st.html(fill("unexpected.html", session.language(), here=here, start=page_url()))


def _navigation(page: Page) -> None:
    plain = session.visit().plain
    with st.container(horizontal=True, vertical_alignment="center", gap="xxsmall", key="navigation"):
        st.html(f'<p class="app-name">{NAME}</p>', width="content")
        for name, script in PAGES.items():
            if not plain or name in (*PLAIN_PAGES, page):
                st.page_link(script, label=t(f"shell.page.{name}"), help=t(f"shell.about.{name}"))
        st.space("stretch")
        st.toggle(t("shell.plain_view"), **mirror_choice("plain", plain, session.set_plain))
        st.segmented_control(
            t("shell.language"),
            LANGUAGES,
            format_func=LANGUAGE_NAMES.__getitem__,
            required=True,
            label_visibility="collapsed",
            **mirror("language", session.language(), session.set_language),
        )
