"""What an upload says about each tool, and the scenario that is fitted to it."""

import streamlit as st

from engine.fitting import Upload
from engine.importing import COLUMNS, interval_text, kinds_text, percent
from engine.text import figure

from ..downloads import download
from ..markup import caption, fill, notice
from ..session import language, t, words
from ..upload_state import forget
from .fit import show_fit


def show_findings(upload: Upload) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(t("importing.page.tools"), anchor=False, width="content")
        caption(t("importing.page.totals", file=upload.name, calls=upload.whole.count, failures=upload.whole.failures))
        st.button(t("importing.page.remove"), key="upload-remove", on_click=forget, icon=":material/close:")
    for note in upload.notes:
        notice(words(note))
    _show_tools(upload)
    with st.container(horizontal=True, vertical_alignment="center"):
        caption(t("fitting.lower_bound"))
        download(t("importing.page.summary"), upload.summary_json, "tools.json", "upload-summary")
    show_fit(upload)


def _show_tools(upload: Upload) -> None:
    helpers = {"figure": figure, "percent": percent, "interval_text": interval_text, "kinds_text": kinds_text}
    st.html(fill("uploads/tools.html", language(), tools=upload.tools, columns=COLUMNS, **helpers))
    if upload.tool_count > len(upload.tools):
        caption(t("importing.page.first_tools", shown=len(upload.tools), count=upload.tool_count))
