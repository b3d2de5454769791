"""Run, and the run being played. It is a fragment, so Run redraws nothing else."""

from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.agent import run
from engine.scenario import ScenarioTrace

from .. import session
from ..details import show_details
from ..downloads import run_downloads
from ..live import live_choice, start_live_run, watch_live_run
from ..markup import caption, notice
from ..player import example_run, play_trace
from ..session import t
from ..stored_runs import set_result, show_storing_problem, trace_link
from ..widgets import expander


class Slots(NamedTuple):
    """Where among the controls the Run button and the line about the run go, and what that line may say."""

    run: DeltaGenerator
    status: DeltaGenerator
    description: str


@st.fragment
def show_stage(slots: Slots) -> None:
    visit = session.visit()
    pressed = slots.run.button(t("playground.run"), key="run", type="primary", icon=":material/play_arrow:")
    # A run would answer the last good question, and not the one in the box.
    if pressed and (visit.plain or "question" not in visit.refusals):
        run_now()
    if watch_live_run():
        with slots.status:
            caption(t("playground.live_run"))
        return
    if not visit.result and not visit.example:
        visit.example = example_run(visit.scenario)
    trace = visit.result or visit.example
    assert trace
    with slots.status:
        if session.result_is_stale():
            notice(t("playground.stale"), "warning")
        else:
            caption(t("playground.live_run") if trace.live else slots.description or t("playground.same_failures"))
    _show(trace, plain=visit.plain, is_example=trace is visit.example)


def run_now() -> None:
    if live_choice() and not session.visit().plain:
        start_live_run(session.scenario())
    else:
        # The page's log comes from the trace, so the server's own log is spared every visitor's failures.
        set_result(run(session.scenario(), listener=None))


def _show(trace: ScenarioTrace, *, plain: bool, is_example: bool) -> None:
    # An example's id could not be looked up, so it is neither shown nor handed out in a file.
    with play_trace("main", trace, plain=plain, link=trace_link(trace), is_example=is_example, scroll_to_answer=True):
        if is_example:
            caption(t("playground.example"))
        else:
            show_storing_problem(trace)
            _downloads(trace, plain=plain)
        if not plain:
            details = expander(t("playground.details"), "run-details", type="compact")
            if details.open:
                with details:
                    show_details("main", trace)


def _downloads(trace: ScenarioTrace, *, plain: bool) -> None:
    if plain:
        run_downloads("main", trace, plain=True)
        return
    # Drawn only when opened, like the folded settings.
    menu = st.popover(t("share.download.menu"), icon=":material/download:", key="downloads", on_change="rerun")
    if menu.open:
        with menu:
            run_downloads("main", trace)
