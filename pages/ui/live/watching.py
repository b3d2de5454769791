"""A live run on the page: it runs in a thread of its own, and a fragment looks in on it."""

import streamlit as st

from engine.bad_input import InputError
from engine.live.run import LiveRun
from engine.scenario import Scenario
from engine.stories import story_of

from .. import session
from ..markup import caption, notice
from ..player import play
from ..session import t, words
from .switches import live_choice

RUN_KEY = "live-run"
REFUSAL_KEY = "live-refusal"
POLL_SECONDS = 0.5


def start_live_run(scenario: Scenario) -> None:
    """A run that is refused leaves the last result where it was."""
    chosen = live_choice()
    try:
        run = LiveRun(scenario, search="search" in chosen, model="model" in chosen)
    except InputError as error:
        st.session_state[REFUSAL_KEY] = error.message
        return
    _stop_with_the_tab.clear()
    st.session_state[RUN_KEY] = _stop_with_the_tab(run)
    session.visit().result = None


def watch_live_run() -> bool:
    """Draws the run in progress, if there is one."""
    if refusal := st.session_state.pop(REFUSAL_KEY, None):
        notice(words(refusal), "error")
    run: LiveRun | None = st.session_state.get(RUN_KEY)
    if run is None:
        return False
    if session.visit().result:
        # A simulated run has taken its place.
        run.stop()
    elif run.ended:
        session.set_result(run.result())
    else:
        _progress()
        return True
    del st.session_state[RUN_KEY]
    return False


@st.cache_resource(scope="session", on_release=LiveRun.stop, show_spinner=False)
def _stop_with_the_tab(_run: LiveRun) -> LiveRun:
    """Streamlit releases this when the tab closes, and so does the next run, through `clear`."""
    return _run


@st.fragment(run_every=POLL_SECONDS)
def _progress() -> None:
    run: LiveRun | None = st.session_state.get(RUN_KEY)
    if run is None or run.ended:
        st.rerun()
    trace = run.so_far()
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.button(t("live.page.stop"), key="live-stop", icon=":material/stop:", on_click=_stop, args=(run,))
        caption(t("live.page.running", seconds=int(trace.duration), most=run.time_limit))
    play(
        "main",
        trace.rows,
        run_id=trace.trace_id,
        story=story_of(trace.scenario),
        duration=trace.duration,
        plain=session.visit().plain,
        growing=True,
        live=True,
    )


def _stop(run: LiveRun) -> None:
    run.stop()
    # It ends within milliseconds, and waiting here shows the answer without another poll.
    run.result()
