"""One stored run: the steps that failed, then its replay."""

import json
from functools import partial

import streamlit as st

from engine.scenario import scenario_of
from engine.store import StoredRun
from engine.stories import friendly_name, story_of_trace
from engine.text import Language, say
from engine.trace import Trace
from engine.views import failed_steps, trace_as_csv, trace_as_otlp

from .. import session
from ..details import show_details, show_rows
from ..downloads import download, run_downloads
from ..markup import caption, fill
from ..player import play_trace
from ..session import language, t
from ..stored_runs import link_to, visit_id
from .entry_line import show_entry
from .own_runs import delete_own
from .wanted import want

PLAYER = "stored"
MOST_STEPS_TOLD = 6


def show_run(run: StoredRun) -> None:
    entry, trace = run
    # People's own functions have no story, settings or answer.
    recorded = scenario_of(trace) is None
    plain = session.visit().plain and not recorded
    _actions(run)
    show_entry(entry)

    story = story_of_trace(trace)
    steps = failed_steps(trace, story)
    jobs = tuple(
        say("run.with_job", finding=friendly_name(story, "tool", job.tool), job=job.id) for job in trace.effects
    )
    told = {"steps": steps, "most": MOST_STEPS_TOLD, "jobs": jobs, "plain": plain, "recorded": recorded}
    st.html(fill("traces/failed_steps.html", language(), trace=trace, **told))

    point_at = [row.id for step in steps for row in step.attempts if row.outcome != "ok" or not step.recovered]
    if recorded:
        _replay_recording(trace, point_at)
    else:
        _replay_run(trace, point_at, plain=plain)


def _actions(run: StoredRun) -> None:
    entry, trace = run
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button(t("traces.run.back"), key="close-trace", icon=":material/arrow_back:", on_click=want, args=("",))
        if (scenario := scenario_of(trace)) and st.button(t("traces.run.reopen"), key="reopen", icon=":material/tune:"):
            session.open_in_playground(scenario)
        if entry.visit == visit_id():
            delete = partial(delete_own, entry.trace_id)
            st.button(t("traces.own.delete"), key="delete-opened", icon=":material/delete:", on_click=delete)


def _replay_run(trace: Trace, point_at: list[int], *, plain: bool) -> None:
    with play_trace(PLAYER, trace, plain=plain, link=link_to(trace.trace_id), point_at=point_at):
        with st.container(horizontal=True, gap="xsmall"):
            run_downloads(PLAYER, trace, plain=plain)
            if not plain:
                _otlp_download(trace)
        if not plain:
            show_details(PLAYER, trace)


def _replay_recording(trace: Trace, point_at: list[int]) -> None:
    if not trace.rows:
        caption(t("traces.run.no_calls"))
        return
    with play_trace(PLAYER, trace, point_at=point_at, autoplay=False):
        with st.container(horizontal=True, gap="xsmall"):
            table = partial(trace_as_csv, trace, language())
            download(t("share.download.csv"), table, f"run-{trace.trace_id[:8]}.csv", "download-csv-recorded")
            _otlp_download(trace)
        show_rows(PLAYER, trace)


def _otlp_download(trace: Trace) -> None:
    content = partial(_otlp_text, trace, language())
    download(t("traces.run.otlp"), content, f"run-{trace.trace_id[:8]}.otlp.json", "download-otlp")


def _otlp_text(trace: Trace, language: Language) -> str:
    return json.dumps(trace_as_otlp(trace, language))
