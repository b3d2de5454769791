"""Run, the run on show, and the line above it. They are a fragment, so that a click need redraw nothing else."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import streamlit as st

from engine.agent import run
from engine.lab import what_changed
from engine.scenario import ScenarioTrace
from engine.text import Language
from engine.trace import Row
from engine.views import change_line
from engine.views.player import drawing_of

from .. import session
from ..details import show_details
from ..downloads import run_downloads
from ..live import live_choice, start_live_run, watch_live_run
from ..markup import caption, fill, notice
from ..player import example_run, play_trace
from ..rush import note_click
from ..server import Place, expect_to_rerun
from ..session import Visit, t
from ..stored_runs import set_result, show_storing_problem, trace_link
from ..widgets import expander
from .redrawing import STAGE, need_whole_drawings, redraw_stage, update_followers


class Status(NamedTuple):
    """Where among the controls the line about the run goes, and what it says until a setting changes."""

    place: Place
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
        redraw_stage()


@st.fragment(key=STAGE)
def show_stage(status: Status) -> None:
    if watch_live_run():
        status.place.fill(_say_that_it_is_live)
        return
    visit, waits, is_rush = session.visit(), waits_for_run(), note_click()
    trace = _run_on_show(visit, waits=waits)
    before = None if trace.live or visit.plain or waits else _run_before(visit)
    _status(status, trace, before, waits=waits, is_rush=is_rush)
    _show(visit, trace, before)
    update_followers("stage")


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


def _run_on_show(visit: Visit, *, waits: bool) -> ScenarioTrace:
    """The visitor's own while it has these settings, and otherwise one that is not stored."""
    shown, scenario = visit.result or visit.example, session.on_stage()
    if shown and (waits or session.is_on_stage(shown.scenario)):
        return shown
    visit.earlier_run, visit.result = shown, None
    # Many visitors have a preset's settings, and hardly two the same edits.
    visit.example = run(scenario, listener=None) if visit.edits else example_run(scenario)
    return visit.example


def _run_before(visit: Visit) -> ScenarioTrace | None:
    before = session.before()
    if before is None:
        return None
    # It is usually the run that was just on show. On other luck it must be made anew.
    if visit.earlier_run is None or visit.earlier_run.live or visit.earlier_run.scenario != before:
        visit.earlier_run = run(before, listener=None)
    return visit.earlier_run


def _status(status: Status, trace: ScenarioTrace, before: ScenarioTrace | None, *, waits: bool, is_rush: bool) -> None:
    visit = session.visit()
    # The marks read these off the line, to know whether to ask for a new count, and how soon.
    line = partial(fill, language=visit.scenario.language, edits=visit.edits, is_rush=is_rush)
    if waits and not session.is_on_stage(trace.scenario):
        status.place.fill(lambda: notice(t("playground.stale"), "warning"))
    elif trace.live:
        status.place.fill(_say_that_it_is_live)
    elif before:
        changed, effect = what_changed(before.scenario, visit.scenario), change_line(before, trace)
        status.place.html(line("playground/status.html#change", changed=changed, effect=effect))
    else:
        hint = t("playground.live_waits" if waits else "playground.same_failures")
        status.place.html(line("playground/status.html#about", lead=status.lead, text=status.description or hint))


def _say_that_it_is_live() -> None:
    caption(t("playground.live_run"))


def _show(visit: Visit, trace: ScenarioTrace, before: ScenarioTrace | None) -> None:
    is_example = trace is visit.example
    play_trace(
        "main",
        trace,
        plain=visit.plain,
        link=None if is_example else trace_link(trace),
        is_example=is_example,
        note=t("playground.example"),
        drawing=_drawing(trace, before, visit.scenario.language, plain=visit.plain),
        # What a changed setting does is shown at once. Any other run is a story, told from the start.
        autoplay=not (is_example and visit.edits),
        scroll_to_answer=True,
    )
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


def _drawing(trace: ScenarioTrace, before: ScenarioTrace | None, language: Language, *, plain: bool) -> bytes:
    """The last one is kept, since Run and most other clicks leave it as it is."""
    last: _Drawing | None = st.session_state.get("drawing")
    if not (last and last.rows is trace.rows and last.before is before and last.view == (language, plain)):
        data = drawing_of(trace, language, plain=plain, before=before)
        last = st.session_state["drawing"] = _Drawing(trace.rows, before, (language, plain), data)
    return last.data


def details_section() -> None:
    """It is outside the stage, so that it costs a slider nothing while it is folded."""
    visit = session.visit()
    trace = visit.result or visit.example
    if trace is None:
        return  # A live run is under way.
    with st.container(key="closer-look"):
        details = expander(t("playground.details"), "run-details", type="compact")
        if details.open:
            need_whole_drawings()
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
