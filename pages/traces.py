"""Traces: find a run by its id, or bring traces from your own system."""

import streamlit as st

from pages.ui.session import t
from pages.ui.shell import shell
from pages.ui.traces import find_section, show_section, wanted
from pages.ui.uploads import upload_section
from pages.ui.widgets import mirror_choice

with shell("traces"):
    section = st.segmented_control(
        t("traces.page.section"),
        ("find", "upload"),
        format_func=lambda name: t(f"traces.page.{name}"),
        required=True,
        label_visibility="collapsed",
        **mirror_choice("traces-section", wanted().section, show_section),
    )
    if section == "upload":
        upload_section()
    else:
        find_section()
