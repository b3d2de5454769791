"""The Lab: the odds of many runs, a comparison, advice with a map of settings, and code to paste."""

import streamlit as st

from pages.ui import session
from pages.ui.lab.advice import advice_tab
from pages.ui.lab.compare import compare_section
from pages.ui.lab.exports import code_tab
from pages.ui.lab.odds import odds_section
from pages.ui.lab.own_tools import own_tools_section
from pages.ui.lab.state import choices, choose_section, choose_tool, chosen
from pages.ui.markup import asset
from pages.ui.own_agent import agent_to_play, own_lab, way_back
from pages.ui.playground import preset_picker, settings_sidebar
from pages.ui.session import t
from pages.ui.shell import shell


def built_in_lab() -> None:
    settings_sidebar()
    preset_picker()

    with st.expander(t("lab.section.tools"), **chosen("editing_tools")):
        if choices().editing_tools:
            own_tools_section()

    section = choose_section()
    with st.container(key=f"lab-{section}-section"):
        match section:
            case "odds":
                odds_section()
            case "compare":
                compare_section()
            case "advice":
                advice_tab()
            case "code":
                code_tab(session.scenario(), choose_tool())


with shell("lab"):
    st.html(f"<style>{asset('lab/lab.css')}</style>")
    if served := agent_to_play():
        own_lab(served)
    else:
        way_back()
        built_in_lab()
