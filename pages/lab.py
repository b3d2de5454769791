"""The Lab: the odds of many runs, a comparison, a map of settings, advice, and code to paste."""

import streamlit as st

from pages.ui import session
from pages.ui.lab.advice import advice_tab
from pages.ui.lab.compare import compare_section
from pages.ui.lab.exports import code_tab
from pages.ui.lab.odds import odds_section
from pages.ui.lab.own_tools import own_tools_section
from pages.ui.lab.state import choose_section, choose_tool
from pages.ui.markup import asset
from pages.ui.own_agent import agent_to_play, own_lab, way_back
from pages.ui.playground import preset_picker, settings_sidebar
from pages.ui.shell import shell


def built_in_lab() -> None:
    settings_sidebar()
    preset_picker()

    section = choose_section()
    with st.container(key=f"lab-{section}-section"):
        match section:
            case "odds":
                odds_section()
            case "compare":
                compare_section()
            case "map" | "advice":
                advice_tab()
            case "libraries":
                code_tab(session.scenario(), choose_tool())
            case "code":
                code_tab(session.scenario(), choose_tool())
            case "tools":
                own_tools_section()


with shell("lab"):
    st.html(f"<style>{asset('lab/lab.css')}</style>")
    if served := agent_to_play():
        own_lab(served)
    else:
        way_back()
        built_in_lab()
