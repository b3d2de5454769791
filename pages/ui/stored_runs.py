"""Stores the Playground's runs, under an anonymous id for the visit."""

import contextlib
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial

import streamlit as st

from engine.scenario import ScenarioTrace
from engine.store import StoreError, new_visit, shared_store, trace_id_in
from engine.text import Message, render, say
from engine.trace import Trace, logger

from .links import page_url
from .markup import notice
from .persistence import persist
from .session import is_on_stage, t, visit

ID_PARAMETER = "id"
# How long an answer waits for the store. A write that takes longer goes on behind the page.
LONGEST_HOLD_SECONDS = 1.0
# Lessons and other tabs store runs too.
RUNS_LOOKED_THROUGH = 10


@dataclass
class _Kept:
    # Whoever has it may list and delete the runs, so it is kept in the browser's storage and never in an address.
    visit: str = field(default_factory=new_visit)
    opened_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    trace_ids: set[str] = field(default_factory=set)
    latest_write: Future[Message | None] | None = None


def visit_id() -> str:
    return _kept().visit


def set_result(trace: ScenarioTrace) -> None:
    """Store a finished run, and make it the one that the Playground shows."""
    store_run(trace)
    visit().result = trace


def store_run(trace: Trace) -> None:
    """Called for every finished run of the Playground. Trouble with the store never stops the run."""
    kept = _kept()
    kept.latest_write = Future()
    written = shared_store().keep_later(trace, visit=kept.visit, source="playground")
    written.add_done_callback(partial(_note_outcome, kept, trace.trace_id, kept.latest_write))
    wait([kept.latest_write], LONGEST_HOLD_SECONDS)


def _note_outcome(kept: _Kept, trace_id: str, problem: Future[Message | None], written: Future[bool]) -> None:
    try:
        if written.result():
            kept.trace_ids.add(trace_id)
    except StoreError as error:
        logger.warning("%s", render(say("traces.not_stored", problem=error.message), "en"))
        problem.set_result(error.problem)
    else:
        problem.set_result(None)


def show_storing_problem(trace: Trace) -> None:
    """Warns if the visitor's latest run, `trace`, should have been stored and was not."""
    kept = _kept()
    if trace.trace_id in kept.trace_ids or kept.latest_write is None:
        return
    if not kept.latest_write.done():
        notice(t("traces.not_stored_yet"), "warning")
    elif problem := latest_problem():
        notice(t("traces.not_stored", problem=problem), "warning")


def latest_problem() -> Message | None:
    write = _kept().latest_write
    return write.result() if write and write.done() else None


def delete_runs(trace_id: str | None = None) -> int:
    """One of the visitor's own runs, or all of them. Raises StoreError."""
    kept = _kept()
    count = shared_store().delete_own(kept.visit, trace_id)
    kept.trace_ids -= {trace_id} if trace_id else set(kept.trace_ids)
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


def _show_latest_run(opened_at: str) -> None:
    """After a reload: the run that was on show is the latest since the tab was opened, if it had these settings."""
    kept = _kept()
    kept.opened_at = datetime.fromtimestamp(float(opened_at), UTC)
    with contextlib.suppress(StoreError):
        for entry in shared_store().runs_of(kept.visit, limit=RUNS_LOOKED_THROUGH):
            if entry.stored_at < kept.opened_at:
                return
            trace = shared_store().find(entry.trace_id).trace
            if isinstance(trace, ScenarioTrace) and is_on_stage(trace.scenario):
                visit().result = trace
                kept.trace_ids.add(trace.trace_id)
                return


persist("visit", visit_id, lambda text: setattr(_kept(), "visit", trace_id_in(text)), storage="browser")
# Not the run's id: saving that would add to the cost of every Run.
persist("opened", lambda: str(_kept().opened_at.timestamp()), _show_latest_run)
