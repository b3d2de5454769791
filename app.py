"""The Playground: set failures and retries, run the agent, watch it, and read an honest answer."""

import streamlit as st

from pages.ui import session
from pages.ui.live import live_settings
from pages.ui.markup import asset
from pages.ui.own_agent import agent_to_play, own_playground, way_back
from pages.ui.playground import (
    begin_surroundings,
    detailed_controls,
    details_section,
    is_form_open,
    need_whole_drawings,
    plain_controls,
    settings_sidebar,
    show_assistant_form,
    show_how_often,
    show_marks,
    show_stage,
)
from pages.ui.shell import shell


def built_in_playground(*, has_notice: bool) -> None:
    st.html(f"<style>{asset('playground/playground.css')}</style>")
    begin_surroundings()
    if has_notice:
        need_whole_drawings()
    plain = session.visit().plain
    if not plain:
        settings_sidebar(beside_stage=True)
        with st.sidebar:
            live_settings()

    if is_form_open():
        show_assistant_form()
    else:
        # One container whatever it holds, so that the player below keeps its place and is not mounted anew.
        with st.container(gap="xsmall", key="controls"):
            status = plain_controls() if plain else detailed_controls()
        with st.container(key="stage", gap="xsmall"):
            show_stage(status)
            if plain:
                show_how_often()
            else:
                show_marks()
                details_section()


with shell("playground") as has_notice:
    if served := agent_to_play():
        own_playground(served)
    else:
        way_back()
        built_in_playground(has_notice=has_notice)
