"""A lesson's two runs: side by side, one at a time in detail, and opened on their own page."""

import streamlit as st

from engine.agent import run
from engine.inputs import InputError
from engine.lessons import Lesson, Side
from engine.scenario import ScenarioTrace

from ..details import show_log, show_rows
from ..markup import notice
from ..player import example_run, play_trace
from ..session import language, open_in_playground, t, words
from ..stored_runs import store_run, trace_link
from ..storm import open_in_storm, storm_lesson_side
from ..widgets import remembered
from .progress import Progress
from .text import show

BRIEF_SHARE_OF_ROWS = 1 / 3


def watch_runs(state: Progress) -> None:
    lesson = state.lesson
    show("changed", file=lesson.file)
    traces: dict[str, ScenarioTrace] = {side.name: _run_of(state, side) for side in lesson.sides if not side.is_storm}
    for side, column in zip(lesson.sides, st.columns(2), strict=True):
        with column, st.container(gap="xsmall", key=f"lesson-side-{side.name}"):
            with st.container(horizontal=True, vertical_alignment="center", key=f"lesson-head-{side.name}"):
                show("side", side=side)
                _open_button(side, t("lessons.open_storm" if side.is_storm else "lessons.open"))
            try:
                if side.is_storm:
                    storm_lesson_side(side.settings, f"lesson-{side.name}")
                else:
                    _play(state, side, traces)
            except InputError as error:
                notice(words(error.message), "error")


def inspect_runs(state: Progress) -> None:
    sides = {side.name: side for side in state.lesson.sides}
    with st.container(horizontal=True, vertical_alignment="center"):
        show("question", question=state.lesson.file.inspect)
        name = st.segmented_control(
            t("lessons.which_run"),
            list(sides),
            format_func=lambda name: t(f"lessons.side.{name}"),
            required=True,
            label_visibility="collapsed",
            **remembered("lesson-inspected", "right"),
        )
    trace = _run_of(state, sides[name or "right"])
    show("asked", question=trace.question)
    show_log("lesson", trace)
    show("heading", text=t("details.rows"))
    show_rows("lesson", trace)


def open_buttons(lesson: Lesson) -> None:
    with st.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
        for side in lesson.sides:
            label = t("lessons.open_storm" if side.is_storm else "lessons.open")
            _open_button(side, f"{t(f'lessons.side.{side.name}')}: {label}")


def _play(state: Progress, side: Side, traces: dict[str, ScenarioTrace]) -> None:
    trace, longer = traces[side.name], max(traces.values(), key=lambda each: (each.duration, len(each.rows)))
    brief = len(trace.rows) < BRIEF_SHARE_OF_ROWS * len(longer.rows)
    with st.container(key="lesson-brief" if brief else None):
        play_trace(
            f"lesson-{side.name}",
            trace,
            link=trace_link(trace),
            is_example=not state.has_own_runs,
            horizon=longer.duration,
            # The answers come into view only when the longer run has played.
            scroll_to_answer=trace is longer,
        )


def _run_of(state: Progress, side: Side) -> ScenarioTrace:
    """A visitor's own run is stored like any other, so that the id on its answer can be looked up."""
    scenario = side.scenario(language())
    if not state.has_own_runs:
        return example_run(scenario)
    runs: dict[Side, ScenarioTrace] = st.session_state.setdefault("lesson-runs", {})
    if side not in runs or runs[side].scenario.question != scenario.question:
        runs[side] = run(scenario, listener=None)
        store_run(runs[side])
    return runs[side]


def _open_button(side: Side, label: str) -> None:
    if st.button(label, key=f"lesson-open-{side.name}", icon=":material/tune:"):
        if side.is_storm:
            open_in_storm(side.settings)
        else:
            open_in_playground(side.scenario(language()))
