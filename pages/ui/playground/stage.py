"""Run, the run on show, and the line above it. They are a fragment, so that a click need redraw nothing else."""

from dataclasses import dataclass
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from engine.agent import run
from engine.lab import what_changed
from engine.scenario import ScenarioTrace
from engine.trace import Row
from engine.views import change_line
from engine.views.player import drawing_of

from .. import session
from ..details import show_details
from ..downloads import run_downloads
from ..live import live_choice, start_live_run, watch_live_run
from ..markup import caption, fill, notice
from ..player import example_run, play_trace
from ..server import app_session, expect_to_rerun, rerun_fragments, taking_turns
from ..session import language, t
from ..stored_runs import set_result, show_storing_problem, trace_link
from ..widgets import expander

STAGE = "stage"
DETAILS_OPEN, MARKS_HIDDEN = "details-open", "marks-hidden"


class Status(NamedTuple):
    """Where among the controls the line about the run goes, and what it says until a setting changes."""

    place: DeltaGenerator
    description: str
    lead: str = ""


@st.fragment
def run_button() -> None:
    expect_to_rerun(STAGE)
    st.button(t("playground.run"), key="run", type="primary", icon=":material/play_arrow:", on_click=_on_run)


def _on_run() -> None:
    # A run would answer the last good question, and not the one in the box.
    if session.visit().plain or "question" not in session.visit().refusals:
        run_now()
        redraw(STAGE)


def redraw(*fragments: str, whole_page: bool = False) -> None:
    """For the callback of a widget in a fragment. The whole page costs several times as much as the stage."""
    if is_partial_run():
        # Only a whole drawing updates what is unfolded, or brings back the marks after a live run.
        shows_more = any(st.session_state.get(key) for key in ("share", DETAILS_OPEN, MARKS_HIDDEN))
        # Without a server there is no browser to keep the rest of the page.
        if whole_page or shows_more or session.visit().refusals or app_session() is None:
            st.rerun()
        rerun_fragments(fragments)


def is_partial_run() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.fragment_ids_this_run)


@st.fragment(key=STAGE)
def show_stage(status: Status) -> None:
    visit = session.visit()
    if watch_live_run():
        with status.place:
            caption(t("playground.live_run"))
        return
    with taking_turns() as is_rush:
        trace = _run_on_show()
        before = None if trace.live or visit.plain or waits_for_run() else _run_before()
        with status.place:
            _status(status, trace, before, is_rush=is_rush)
        _show(trace, before)


def waits_for_run() -> bool:
    """Real services are called only when the visitor says so."""
    return bool(live_choice()) and not session.visit().plain


def run_now() -> None:
    if waits_for_run():
        start_live_run(session.scenario())
        return
    scenario, shown = session.on_stage(), session.visit().result or session.visit().example
    if shown and not shown.live and shown.scenario == scenario:
        # The same settings always give the same run.
        set_result(shown.as_new_run())
    else:
        # The page's log comes from the trace, so the server's own log is spared every visitor's failures.
        set_result(run(scenario, listener=None))


def _run_on_show() -> ScenarioTrace:
    """The visitor's own while it has these settings, and otherwise one that is not stored."""
    visit = session.visit()
    shown = visit.result or visit.example
    if shown and (session.is_on_stage(shown.scenario) or waits_for_run()):
        return shown
    visit.earlier_run, visit.result = shown, None
    # Many visitors have a preset's settings, and hardly two the same edits.
    visit.example = run(session.on_stage(), listener=None) if visit.edits else example_run(session.on_stage())
    return visit.example


def _run_before() -> ScenarioTrace | None:
    visit, before = session.visit(), session.before()
    if before is None:
        return None
    # It is usually the run that was just on show. On other luck it must be made anew.
    if visit.earlier_run is None or visit.earlier_run.live or visit.earlier_run.scenario != before:
        visit.earlier_run = run(before, listener=None)
    return visit.earlier_run


def _status(status: Status, trace: ScenarioTrace, before: ScenarioTrace | None, *, is_rush: bool) -> None:
    # The marks read these off the line, to know whether to ask for a new count, and how soon.
    for_marks = {"edits": session.visit().edits, "is_rush": is_rush}
    if not session.is_on_stage(trace.scenario):
        notice(t("playground.stale"), "warning")
    elif trace.live:
        caption(t("playground.live_run"))
    elif before:
        changed, effect = what_changed(before.scenario, session.scenario()), change_line(before, trace)
        st.html(fill("playground/status.html#change", language(), changed=changed, effect=effect, **for_marks))
    else:
        hint = t("playground.live_waits" if waits_for_run() else "playground.same_failures")
        text = status.description or hint
        st.html(fill("playground/status.html#about", language(), lead=status.lead, text=text, **for_marks))


def _show(trace: ScenarioTrace, before: ScenarioTrace | None) -> None:
    visit = session.visit()
    is_example = trace is visit.example
    with play_trace(
        "main",
        trace,
        plain=visit.plain,
        link=trace_link(trace),
        is_example=is_example,
        note=t("playground.example"),
        drawing=_drawing(trace, before),
        # What a changed setting does is shown at once. Any other run is a story, told from the start.
        autoplay=not (is_example and visit.edits),
        scroll_to_answer=True,
    ):
        # An example's id could not be looked up, so it is not handed out in a file.
        if not is_example:
            show_storing_problem(trace)
            _downloads(trace, plain=visit.plain)


@dataclass
class _Drawing:
    rows: list[Row]
    before: ScenarioTrace | None
    view: tuple[str, bool]
    data: bytes


def _drawing(trace: ScenarioTrace, before: ScenarioTrace | None) -> bytes:
    """The last one is kept, since Run and most other clicks leave it as it is."""
    plain = session.visit().plain
    last: _Drawing | None = st.session_state.get("drawing")
    if not (last and last.rows is trace.rows and last.before is before and last.view == (language(), plain)):
        data = drawing_of(trace, language(), plain=plain, before=before)
        last = st.session_state["drawing"] = _Drawing(trace.rows, before, (language(), plain), data)
    return last.data


def details_section() -> None:
    """It is outside the stage, so that it costs a slider nothing while it is folded."""
    visit = session.visit()
    trace = visit.result or visit.example
    if trace is None:
        return  # A live run is under way.
    with st.container(key="closer-look"):
        details = expander(t("playground.details"), "run-details", type="compact")
        st.session_state[DETAILS_OPEN] = details.open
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
