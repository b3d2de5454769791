"""Run plays what the agent's own code did. Nothing runs until a button is pressed.

After a reload, the visitor's latest run comes from the store, and is not run again.
"""

import contextlib
import hashlib
from functools import partial
from typing import NamedTuple

import streamlit as st

from engine.inputs import InputError
from engine.own_code import ServedAgent
from engine.resilience import new_seed
from engine.store import StoreError, shared_store, trace_id_in
from engine.text import redact
from engine.trace import Trace
from engine.views import failed_steps, trace_as_csv

from .. import session
from ..downloads import download
from ..markup import asset, caption, fill, notice
from ..persistence import persist
from ..player import play
from ..playground import undo_button
from ..session import language, t, words
from ..stored_runs import show_storing_problem, store_run, trace_link
from .common import failure_sidebar, show_caveats

MOST_STEPS_TOLD = 6


def own_playground(served: ServedAgent) -> None:
    spec = served.agent.spec
    failure_sidebar(served)
    with st.container(gap="xsmall", key="controls"):
        st.html(f"<style>{asset('traces/traces.css')}</style>")
        st.html(fill("own_agent/introduction.html", language(), agent=spec.name, question=redact(spec.question)))
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="status"):
            st.button(
                t("playground.run"),
                key="run",
                type="primary",
                icon=":material/play_arrow:",
                on_click=_run,
                args=(served,),
            )
            st.button(
                t("playground.random_run"),
                key="new_luck",
                help=t("playground.random_run_help"),
                on_click=_random_run,
                args=(served,),
            )
            shown = shown_run()
            if shown and shown.is_stale:
                notice(t("playground.stale"), "warning")
            else:
                caption(t("own_agent.page.virtual" if shown else "own_agent.page.first_run"))
            undo_button()
        if problem := session.visit().refusals.pop("own-run", None):
            notice(words(problem), "error")
        show_caveats(served)
    _show(shown.trace if shown else served.first_trace, is_own=shown is not None)


def _run(served: ServedAgent) -> None:
    scenario = session.scenario()
    try:
        show_next(served.play(scenario, scenario.seed).trace)
    except InputError as error:
        session.visit().refusals["own-run"] = error.message


def _random_run(served: ServedAgent) -> None:
    session.change({("seed",): new_seed(session.scenario().seed)})
    _run(served)


def _show(trace: Trace, *, is_own: bool) -> None:
    plain = session.visit().plain
    with st.container():
        play("main", trace.rows, run_id=trace.trace_id, plain=plain)
        told = {"steps": failed_steps(trace, None), "most": MOST_STEPS_TOLD, "plain": plain, "recorded": True}
        st.html(fill("traces/failed_steps.html", language(), trace=trace, **told))
        if is_own:
            show_storing_problem(trace)
            with st.container(horizontal=True, vertical_alignment="center"):
                table = partial(trace_as_csv, trace, language())
                download(t("share.download.csv"), table, f"run-{trace.trace_id[:8]}.csv", "download-csv-main")
                if link := trace_link(trace):
                    st.link_button(t("own_agent.page.stored"), link, type="tertiary", icon=":material/open_in_new:")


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
