"""The agent's odds over many seeds. The Lab's other sections choose retry settings, which here are in its code."""

from functools import partial
from typing import NamedTuple

import streamlit as st

from engine.lab import time_histogram
from engine.live import HourlyCapError
from engine.own_code import OwnRuns, Played, ServedAgent, run_own_agent
from engine.scenario import Scenario
from engine.simulation import Progress, Stopped
from engine.text import Message
from pages.ui.lab.parts import forget, is_started, result_of
from pages.ui.own_agent.playground import show_next

from .. import session
from ..lab.odds import open_buttons, show_odds
from ..lab.state import choices, lab_scenario
from ..markup import caption, fill, notice
from ..session import language, t, words
from ..widgets import remembered
from .common import failure_sidebar, show_caveats

JOB = "own-agent"
RUN_COUNTS = (50, 200, 1_000, 5_000)
RUN_COUNTS_WITH_A_MODEL = (5, 10, 20, 50)


class Result(NamedTuple):
    batch: OwnRuns
    cut_short: Message | None


def own_lab(served: ServedAgent) -> None:
    failure_sidebar(served)
    scenario, counts = lab_scenario(), RUN_COUNTS_WITH_A_MODEL if served.calls_a_model else RUN_COUNTS
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.html(fill("own_agent/lab_intro.html", language(), agent=served.agent.spec.name))
        bound = remembered(f"own-runs-{counts[0]}", counts[0])
        runs: int = st.selectbox(t("lab.runs"), counts, format_func="{:,}".format, width=130, filter_mode=None, **bound)
        label = t("own_agent.lab.start", count=runs)
        is_asked = not served.runs_are_free and st.button(label, key="own-start", type="primary")
    show_caveats(served)
    if is_asked or not is_started(JOB, (scenario, runs)):
        forget(JOB)
        if not (is_asked or served.runs_are_free):
            notice(t("own_agent.lab.press_model" if served.calls_a_model else "own_agent.lab.press_outside"))
            return
    if result := result_of(JOB, (scenario, runs), partial(_work, served, scenario, runs), only_waits=True):
        _show(result, scenario)


def _work(served: ServedAgent, scenario: Scenario, runs: int, progress: Progress) -> Result:
    called_a_model, done, cut_short = served.calls_a_model, 0, None

    def play(seed: int) -> Played:
        nonlocal done, cut_short
        if done and served.calls_a_model and not called_a_model:
            raise Stopped  # Nobody has asked for that many runs of a model.
        try:
            played = served.play(scenario, seed)
        except HourlyCapError as error:
            cut_short = error.message
            raise Stopped if done else error from None
        done += 1
        return played

    return Result(run_own_agent(play, scenario.seed, runs, progress), cut_short)


def _show(result: Result, scenario: Scenario) -> None:
    batch, odds = result.batch, result.batch.odds()
    if result.cut_short:
        notice(words(result.cut_short), "warning")
    bins = time_histogram(batch.durations, batch.outcomes)
    show_odds(odds, bins, scenario, partial(open_buttons, odds, partial(_open, batch)))
    caption(f"{t('own_agent.lab.footnote', count=odds.runs)} {t('own_agent.odds.meaning')}")


def _open(batch: OwnRuns, seed: int) -> None:
    played = next(each for each in (batch.slowest, batch.worst) if each and each.seed == seed)
    choices().opened = seed, lab_scenario().seed
    session.change({("seed",): seed})
    # The store takes an id only once, and the same run may be opened again.
    show_next(played.trace.as_new_run())
    st.switch_page("app.py")
