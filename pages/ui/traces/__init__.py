"""The stored runs' half of the Traces page: one run opened by its id, or else the visitor's own list."""

import streamlit as st

from engine.inputs import InputError
from engine.store import StoredRun, StoreError, shared_store, trace_id_in

from ..markup import asset, caption, notice
from ..session import t, words
from ..widgets import mirror
from .opened_run import show_run
from .own_runs import show_own_runs
from .wanted import want, wanted


def find_section() -> None:
    st.html(f"<style>{asset('traces/traces.css')}</style>")
    try:
        policy = shared_store().settings().promise
        run, problem = _look_up(wanted().text)
    except StoreError as error:
        notice(words(error.problem), "warning")
        return
    if run:
        show_run(run)
    else:
        _id_field()
        if problem:
            notice(problem, "error")
        show_own_runs()
    caption(f"{words(policy)} {t('traces.page.access')}")


def _look_up(text: str) -> tuple[StoredRun | None, str | None]:
    """The run, or why there is none."""
    try:
        return (shared_store().find(trace_id_in(text)) if text else None), None
    except StoreError as error:
        return None, words(error.problem)
    except InputError as error:
        return None, words(error.message)


def _id_field() -> None:
    st.subheader(t("traces.page.heading"), anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", width=760):
        st.text_input(
            t("traces.page.field"),
            icon=":material/search:",
            autocomplete="off",
            **mirror("trace-id", wanted().text, want),
        )
        # Leaving the field is what sends its text, so the button needs no action of its own.
        st.button(t("traces.page.open"), key="open-trace", type="primary")
