"""A live run on the page: it runs in a thread of its own, and a fragment looks in on it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from engine.inputs import InputError
from engine.live import LiveRun
from engine.scenario import Scenario

from .. import session
from ..markup import caption, notice
from ..persistence import persist_in_memory
from ..player import play_trace
from ..session import t, words
from ..stored_runs import set_result, store_run
from .switches import live_choice

REFUSAL_KEY = "live-refusal"
POLL_SECONDS = 0.5
# A reload or a dropped connection looks like a closed tab, so the run waits this long for its viewer to come back.
GRACE_SECONDS = 15


@dataclass
class _Watched:
    run: LiveRun | None = None
    # The preset that the run started from.
    preset: str | None = None
    seen_at: float = 0


def _take_over(earlier: _Watched) -> None:
    if earlier.run:
        _watch(earlier.run, earlier.preset)
        earlier.run = None


_watched: Callable[[], _Watched] = persist_in_memory("live-run", _Watched, _take_over)


def start_live_run(scenario: Scenario) -> None:
    """A run that is refused leaves the last result where it was."""
    chosen = live_choice()
    try:
        run = LiveRun(scenario, search="search" in chosen, model="model" in chosen)
    except InputError as error:
        st.session_state[REFUSAL_KEY] = error.message
        return
    _put_away()
    _watch(run, session.visit().preset)


def _watch(run: LiveRun, preset: str | None) -> None:
    watched = _stop_with_the_tab(_watched())
    watched.run, watched.preset = run, preset
    session.visit().result = session.visit().example = None


def watch_live_run() -> bool:
    """Draws the run in progress, if there is one."""
    visit, watched = session.visit(), _watched()
    if watched.run and (visit.result or visit.preset != watched.preset):
        # A simulated run has taken its place, or the page now describes another preset.
        _put_away()
    run = watched.run
    if run and run.ended:
        watched.run = None
        set_result(run.result())
        run = None
    if refusal := st.session_state.pop(REFUSAL_KEY, None):
        notice(words(refusal), "error")
    if run:
        _progress()
    return run is not None


def _put_away() -> None:
    """Stops the visitor's run, if any. It is stored like any other, since what it did really happened."""
    watched = _watched()
    if run := watched.run:
        watched.run = None
        _stop(run)
        store_run(run.result())


def _stop_unless_seen_again(watched: _Watched) -> None:
    left_at = time.monotonic()

    def stop() -> None:
        if (run := watched.run) and watched.seen_at < left_at + POLL_SECONDS:
            run.stop()

    timer = threading.Timer(GRACE_SECONDS, stop)
    timer.daemon = True
    timer.start()


@st.cache_resource(scope="session", on_release=_stop_unless_seen_again, show_spinner=False)
def _stop_with_the_tab(_current: _Watched) -> _Watched:
    """Streamlit releases this when the tab's connection ends."""
    return _current


@st.fragment(run_every=POLL_SECONDS)
def _progress() -> None:
    watched = _stop_with_the_tab(_watched())
    watched.seen_at, run = time.monotonic(), watched.run
    if run is None or run.ended:
        st.rerun()
    trace = run.so_far()
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.button(t("live.page.stop"), key="live-stop", icon=":material/stop:", on_click=_stop, args=(run,))
        caption(t("live.page.running", seconds=int(trace.duration), most=run.time_limit))
    with st.container():
        play_trace("main", trace, plain=session.visit().plain, growing=True)


def _stop(run: LiveRun) -> None:
    run.stop()
    # It ends within milliseconds, and waiting here shows the answer without another poll.
    run.result()
