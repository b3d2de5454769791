"""The Playground: set failures and retries, run the agent, watch it, and read an honest answer."""

import streamlit as st

from pages.ui import session
from pages.ui.live import live_settings
from pages.ui.playground.presets import preset_picker, situation_picker
from pages.ui.playground.sidebar import settings_sidebar
from pages.ui.playground.stage import stage
from pages.ui.shell import shell

with shell("playground"):
    if session.visit().plain:
        situation_picker()
    else:
        settings_sidebar()
        with st.sidebar:
            live_settings()
        preset_picker()

    stage()
