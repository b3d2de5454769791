"""The stored runs' half of the Traces page: one run opened by its id, or else the visitor's own list."""

import json
import time
from dataclasses import dataclass, field
from datetime import timedelta, timezone
from functools import partial
from typing import Literal

import streamlit as st

from engine.inputs import InputError
from engine.scenario import scenario_of
from engine.store import Entry, StoredRun, StoreError, shared_store, trace_id_in
from engine.stories import friendly_name, story_of_trace
from engine.text import Language, Message, say
from engine.trace import Trace
from engine.views import failed_steps, trace_as_csv, trace_as_otlp

from .. import session
from ..details import show_details, show_rows
from ..downloads import download, run_downloads
from ..markup import asset, caption, fill, notice
from ..persistence import persist
from ..player import play_trace
from ..session import language, t, words
from ..stored_runs import ID_PARAMETER, delete_runs, latest_problem, link_to, visit_id
from ..widgets import mirror

AT_A_TIME = 10
DOUBLE_CLICK_SECONDS = 0.6
NEWS_SECONDS = 10

PLAYER = "stored"
MOST_STEPS_TOLD = 6

SIGNS = {"complete": "✓", "partial": "?", "none": "✕", "crashed": "✕"}


@dataclass
class Wanted:
    section: str = "find"
    trace_id: str = ""
    # It stays out of the address: it may be a secret that was pasted by mistake.
    not_an_id: str = ""

    @property
    def text(self) -> str:
        return self.trace_id or self.not_an_id


def wanted() -> Wanted:
    current: Wanted = st.session_state.setdefault("traces-wanted", Wanted())
    return current


def want(text: str) -> None:
    current = wanted()
    try:
        current.section, current.trace_id, current.not_an_id = "find", trace_id_in(text), ""
    except InputError:
        current.trace_id, current.not_an_id = "", text.strip()


def show_section(name: str) -> None:
    wanted().section = "upload" if name == "upload" else "find"


persist(
    "show",
    lambda: "upload" if wanted().section == "upload" else "",
    show_section,
    address=("traces",),
)
persist(
    ID_PARAMETER,
    lambda: wanted().trace_id if wanted().section == "find" else "",
    want,
    address=("traces",),
    storage=None,
)


def find_section() -> None:
    st.html(f"<style>{asset('traces/traces.css')}</style>")
    try:
        policy = shared_store().settings().promise
        run, problem = _look_up(wanted().text)
    except StoreError as error:
        notice(words(error.problem), "warning")
        return
    if run:
        _show_run(run)
    else:
        _id_field()
        if problem:
            notice(problem, "error")
        _show_own_runs()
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


@dataclass
class _Deletion:
    outcome: Message
    kind: Literal["info", "error"]
    at: float = field(default_factory=time.monotonic)


def _show_own_runs() -> None:
    shown = st.session_state.get("own_runs_shown", AT_A_TIME)
    try:
        entries = shared_store().runs_of(visit_id(), limit=shown + 1)
    except StoreError as error:
        notice(words(error.problem), "warning")
        return
    with st.container(horizontal=True, vertical_alignment="center", key="own-heading"):
        st.subheader(t("traces.own.heading"), anchor=False)
        if entries:
            with st.popover(t("traces.own.delete_all"), icon=":material/delete_sweep:"):
                caption(t("traces.own.sure"))
                st.button(t("traces.own.confirm"), key="delete-all", type="primary", on_click=_delete_own)
    if deletion := _latest_deletion(NEWS_SECONDS):
        notice(words(deletion.outcome), deletion.kind)
    if problem := latest_problem():
        notice(t("traces.own.latest_not_stored", problem=problem), "warning")
    with st.container(gap="xsmall", key="own-runs"):
        for entry in entries[:shown]:
            _line(entry)
        if not entries:
            caption(t("traces.own.none"))
            st.page_link("app.py", label=t("traces.own.go"), icon=":material/play_circle:")
    if len(entries) > shown:
        st.button(t("traces.own.more"), key="more-runs", on_click=_show_more, args=(shown,))


def _delete_own(trace_id: str | None = None) -> None:
    """Goes back to the list, which says how it went."""
    # The second half of a double click would land on the same run again, or on the one that moved up.
    if _latest_deletion(DOUBLE_CLICK_SECONDS):
        return
    want("")
    try:
        count = delete_runs(trace_id)
        deletion = _Deletion(say("traces.deleted", count=count) if count else say("traces.own.gone"), "info")
    except StoreError as error:
        deletion = _Deletion(say("traces.own.not_deleted", problem=error.problem), "error")
    st.session_state["deletion"] = deletion


def _latest_deletion(within_seconds: float) -> _Deletion | None:
    deletion: _Deletion | None = st.session_state.get("deletion")
    return deletion if deletion and time.monotonic() - deletion.at < within_seconds else None


def _line(entry: Entry) -> None:
    its_id = (entry.trace_id,)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", border=True):
        _show_entry(entry)
        st.button(t("traces.page.open"), key=f"open-{entry.trace_id}", on_click=want, args=its_id)
        st.button(t("traces.own.delete"), key=f"delete-{entry.trace_id}", on_click=_delete_own, args=its_id)


def _show_more(shown: int) -> None:
    st.session_state["own_runs_shown"] = 2 * shown


def _show_run(run: StoredRun) -> None:
    entry, trace = run
    # People's own functions have no story, settings or answer.
    recorded = scenario_of(trace) is None
    plain = session.visit().plain and not recorded
    _actions(run)
    _show_entry(entry)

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
            delete = partial(_delete_own, entry.trace_id)
            st.button(t("traces.own.delete"), key="delete-opened", icon=":material/delete:", on_click=delete)


def _replay_run(trace: Trace, point_at: list[int], *, plain: bool) -> None:
    with st.container():
        play_trace(PLAYER, trace, plain=plain, link=link_to(trace.trace_id), point_at=point_at)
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
    with st.container():
        play_trace(PLAYER, trace, point_at=point_at, autoplay=False)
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


def _show_entry(entry: Entry) -> None:
    # Browsers count the minutes west of UTC.
    visitors_zone = timezone(-timedelta(minutes=st.context.timezone_offset or 0))
    time = entry.stored_at.astimezone(visitors_zone)
    st.html(fill("traces/entry.html", language(), entry=entry, time=time, sign=SIGNS[entry.outcome]))
