"""Stores the Playground's runs, under an anonymous id for the visit."""

from dataclasses import dataclass, field

import streamlit as st

from engine.locales import Message, render, say
from engine.store import StoreError, new_visit, shared_store
from engine.trace.log import logger
from engine.trace.record import Trace

from .links import page_url
from .markup import notice
from .session import t

ID_PARAMETER = "id"


@dataclass
class _Kept:
    # It never leaves the server, so nobody can pose as this visit.
    visit: str = field(default_factory=new_visit)
    trace_ids: set[str] = field(default_factory=set)
    problem: Message | None = None


def visit_id() -> str:
    return _kept().visit


def keep_run(trace: Trace) -> None:
    """Called for every finished run of the Playground. Trouble with the store never stops the run."""
    kept = _kept()
    kept.problem = None
    try:
        if shared_store().keep(trace, visit=kept.visit, source="playground"):
            kept.trace_ids.add(trace.trace_id)
    except StoreError as error:
        kept.problem = error.problem
        logger.warning("%s", render(say("traces.not_stored", problem=error.message), "en"))


def show_keeping_problem(trace: Trace) -> None:
    """Warns if the visitor's latest run, `trace`, should have been stored and was not."""
    kept = _kept()
    if kept.problem and trace.trace_id not in kept.trace_ids:
        notice(t("traces.not_stored", problem=kept.problem), "warning")


def latest_problem() -> Message | None:
    return _kept().problem


def delete_runs(trace_id: str | None = None) -> int:
    """One of the visitor's own runs, or all of them. Raises StoreError."""
    kept = _kept()
    count = shared_store().delete_own(kept.visit, trace_id)
    kept.trace_ids = kept.trace_ids - {trace_id} if trace_id else set()
    return count


def trace_link(trace: Trace) -> str | None:
    """The address that replays the run, or None if it was not stored."""
    return link_to(trace.trace_id) if trace.trace_id in _kept().trace_ids else None


def link_to(trace_id: str) -> str:
    return page_url("traces", **{ID_PARAMETER: trace_id})


def _kept() -> _Kept:
    if "kept" not in st.session_state:
        st.session_state["kept"] = _Kept()
    kept: _Kept = st.session_state["kept"]
    return kept
