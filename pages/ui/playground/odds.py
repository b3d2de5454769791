"""How often runs end each way: 100 marks beside the timeline or, in the plain view, a table for a day's questions.

Counting costs as much as several clicks, so no click waits for it. odds.js sees that its figures are missing or out of
date, and asks for them once the visitor pauses. It goes on asking while a rough count is being finished.
"""

import json
import threading
import time
from collections.abc import Callable
from functools import cache, partial
from html import escape
from typing import Any

import streamlit as st

from engine.inputs import InputError
from engine.lab import (
    MOST_QUESTIONS,
    ODDS_CSS,
    Job,
    already_counted,
    how_often,
    how_often_html,
    hundred,
    hundred_html,
    options_for,
)
from engine.packs import QUESTIONS_A_DAY
from engine.scenario import Scenario
from engine.simulation import Progress, Stopped

from .. import session
from ..markup import asset
from ..persistence import save
from ..rush import give_way_to_clicks
from ..server import wait_until
from ..session import language, t, words
from ..widgets import mirror
from .redrawing import is_partial_run, need_whole_drawings, update_followers
from .stage import run_now, waits_for_run

# How long a count waits for other visitors' clicks, and the browser's question for a count. Asking again is costly.
PATIENCE = 3
# A count that nobody has asked about for this long is for a tab that was closed, or a page that was left.
ABANDONED_AFTER = 10
# Thousands of longer runs would keep the server busy for many minutes, so their figures stay rough, and say so.
MOST_CALLS_COUNTED_THOROUGHLY = 100

# Counts take turns, since each holds megabytes. The thorough ones have their own queue, and hold up no quick one.
_QUICK_QUEUE, _THOROUGH_QUEUE = threading.Lock(), threading.Lock()


@st.fragment
def show_marks() -> None:
    if is_partial_run():
        give_way_to_clicks(PATIENCE)
        # A slider's own click leaves the preset box and the address to this, which follows it.
        update_followers("marks")
        save("persistence-slider")
    result = session.visit().result
    if waits_for_run() or (result and result.live):
        # With no marks on the page, nothing would ask for them to come back.
        need_whole_drawings()
        return
    now, before = session.scenario(), session.before()

    def draw() -> str:
        return hundred_html(hundred(now), language(), hundred(before) if before else None)

    _show_when_counted("marks", [now, before] if before else [now], draw, _play_seed, chosen=now.seed)


def _play_seed(seed: str) -> None:
    session.change({("seed",): seed})
    run_now()


@st.fragment
def show_how_often() -> None:
    """It is for the visitor's settings, whichever situation is staged on them."""
    visit, scenario = session.visit(), session.scenario()
    with st.container(border=True, gap="xsmall", key="decide"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(t("odds.table.title"), anchor=False)
            bound = mirror("questions-a-day", visit.questions_a_day, _set_questions)
            st.number_input(t("odds.table.questions"), 1, MOST_QUESTIONS, step=100, width=250, **bound)

        save("persistence-questions")

        def draw() -> str:
            return how_often_html(how_often(scenario, visit.questions_a_day), language())

        options = list(options_for(scenario).values())
        _show_when_counted("how-often", options, draw, _watch, chosen=visit.scene and visit.scene.name)


def _set_questions(count: int) -> None:
    session.visit().questions_a_day = count


def _watch(name: str) -> None:
    for option in how_often(session.scenario(), QUESTIONS_A_DAY).options:
        if option.name == name:
            session.visit().scene = session.Scene(name, option.scenario)
            run_now()


def _show_when_counted(
    key: str, scenarios: list[Scenario], draw: Callable[[], str], play: Callable[[str], None], chosen: object
) -> None:
    """`draw` is called once all the `scenarios` are counted. `play` gets the mark or the row that the visitor picks."""

    def on_pick() -> None:
        if picked := st.session_state[key].get("picked"):
            play(picked)
            st.rerun()

    count = _count_of(scenarios)
    if not count.is_final and st.session_state.get(key, {}).get("asked"):
        count.go_on()
    html = f'<p class="odds-aside">{escape(count.problem)}</p>' if count.problem else None
    data = {
        "html": draw() if count.has_figures else html,
        "chosen": chosen,
        "edits": session.visit().edits,
        # Any new value makes the browser ask again.
        "askAgain": None if count.is_final else time.monotonic(),
    }
    _component()(key=key, data=json.dumps(data).encode(), on_asked_change=lambda: None, on_picked_change=on_pick)


class _Count:
    """One visitor's scenarios, counted in the background: first quickly, then thoroughly where that was rough."""

    def __init__(self, scenarios: list[Scenario]) -> None:
        self.scenarios, self.problem = scenarios, ""
        self._job: Job[None] | None = None
        self._asked_at = 0.0
        self.look()

    def look(self) -> None:
        """The engine remembers its counts, so another visitor may have done the work."""
        known = [marks for marks in map(already_counted, self.scenarios) if marks]
        self.has_figures = len(known) == len(self.scenarios)
        can_improve = any(marks.is_rough and marks.calls <= MOST_CALLS_COUNTED_THOROUGHLY for marks in known)
        error = self._job.future.exception() if self._job and self._job.future.done() else None
        if isinstance(error, InputError):
            self.problem = words(error.message)
        elif error and not isinstance(error, Stopped):
            raise error
        self.is_final = bool(self.problem) or (self.has_figures and not can_improve)

    def go_on(self) -> None:
        self._asked_at = time.monotonic()
        if self._job is None or self._job.future.done():
            queue = _THOROUGH_QUEUE if self.has_figures else _QUICK_QUEUE
            self._job = Job(partial(self._work, thorough=self.has_figures), queue=queue)
        if not self.has_figures:
            wait_until(self._job.future.done, PATIENCE)
            self.look()

    def stop(self) -> None:
        if self._job:
            self._job.stop()

    def _work(self, progress: Progress, *, thorough: bool) -> None:
        def while_wanted(done: float) -> None:
            if time.monotonic() > self._asked_at + ABANDONED_AFTER:
                raise Stopped
            progress(done)

        for scenario in self.scenarios:
            give_way_to_clicks(PATIENCE)
            while_wanted(0)
            hundred(scenario, thorough=thorough, progress=while_wanted)


def _count_of(scenarios: list[Scenario]) -> _Count:
    """Other luck has the same odds, so it does not start the count anew."""
    scenarios = [scenario.model_copy(update={"seed": 0}) for scenario in scenarios]
    count: _Count | None = st.session_state.get("count")
    if count and count.scenarios == scenarios:
        count.look()
        return count
    if count:
        count.stop()
    count = st.session_state["count"] = _Count(scenarios)
    return count


@cache
def _component() -> Any:
    styles = ODDS_CSS + asset("playground/odds.css")
    return st.components.v2.component(
        "odds", html='<div class="counted"></div>', css=styles, js=asset("playground/odds.js")
    )
