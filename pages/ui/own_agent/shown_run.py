"""The visitor's latest run of the operator's agent. After a reload it comes from the store, and is not run again."""

import contextlib
import hashlib
from typing import NamedTuple

import streamlit as st

from engine.store import StoreError, shared_store, trace_id_in
from engine.trace import Trace

from .. import session
from ..persistence import persist
from ..stored_runs import store_run

KEY = "own-agent-run"


class ShownRun(NamedTuple):
    trace: Trace
    settings_digest: str

    @property
    def is_stale(self) -> bool:
        return self.settings_digest != _digest()


def shown_run() -> ShownRun | None:
    return st.session_state.get(KEY)


def show_next(trace: Trace) -> None:
    """`trace` is a run under the visitor's present settings."""
    st.session_state[KEY] = ShownRun(trace, _digest())
    store_run(trace)


def _digest() -> str:
    return hashlib.sha256(session.scenario().model_dump_json(exclude={"language"}).encode()).hexdigest()[:16]


def _dump() -> str:
    shown = shown_run()
    return f"{shown.trace.trace_id} {shown.settings_digest}" if shown else ""


def _load(text: str) -> None:
    trace_id, digest = text.split()
    with contextlib.suppress(StoreError):
        st.session_state[KEY] = ShownRun(shared_store().find(trace_id_in(trace_id)).trace, digest)


persist(KEY, _dump, _load)
