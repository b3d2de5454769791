"""Bring your own: a visitor's trace file or CSV, its tools' failures, and the way from there to the Lab."""

from contextlib import nullcontext

import streamlit as st

from engine.importing import MAX_DEPTH, MAX_MEGABYTES

from .. import upload_state
from ..file_box import file_box
from ..markup import asset, caption, notice
from ..session import t, words
from ..widgets import expander
from .calls import show_calls
from .findings import show_findings
from .reading_form import show_reading_form

EXAMPLE = """tool,status,duration_ms,start,error
search,ok,310,2026-05-31 09:00:00,
search,error,5000,2026-05-31 09:00:02,TimeoutError
stock,429,45,2026-05-31 09:00:03,"""


def upload_section() -> None:
    st.html(f"<style>{asset('uploads/uploads.css')}</style>")
    box = upload_state.box()
    # No list of extensions: the content decides the form, and collectors name their files as they please.
    file_box(
        t("importing.page.choose"),
        box.key,
        box.read_again,
        megabytes=MAX_MEGABYTES,
        rule=t("importing.page.rule", megabytes=MAX_MEGABYTES),
    )
    # The spinner takes the last refusal's place, which would otherwise stay on screen while the next file is read.
    outcome = st.empty()
    if file := st.session_state.get(box.key):
        with outcome, nullcontext() if box.request.reading else st.spinner(t("importing.page.reading")):
            reading = box.read(file)
        with outcome.container(key="upload-outcome"):
            if reading.refusal:
                notice(words(reading.refusal), "error")
            show_reading_form(box, reading)
    caption(t("importing.page.privacy"))
    upload = box.upload
    if upload is None:
        _show_forms()
        return
    show_findings(upload)
    show_calls(upload)
    if (forms := expander(t("importing.page.forms"), "upload-forms")).open:
        with forms:
            _show_forms()


def _show_forms() -> None:
    traces, calls = st.columns(2, border=True)
    traces.markdown(t("importing.page.traces", megabytes=MAX_MEGABYTES, depth=MAX_DEPTH))
    calls.markdown(t("importing.page.csv"))
    calls.code(EXAMPLE, language=None)
