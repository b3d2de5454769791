"""The steps of a lesson: predict, watch two runs, read their log, see the answer, and run the code.

Only the open step is sent to the browser, so none can give a later one away. A lesson's own words stay as typed, but
for `code` and blank lines.
"""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import streamlit as st
from markupsafe import Markup, escape

from engine.inputs import InputError
from engine.lessons import (
    Lesson,
    Side,
    Words,
    claim_failures,
    code_failures,
    comparison,
    odds_failures,
    run_snippet,
    worker_odds,
)
from engine.scenario import ScenarioTrace
from engine.text import Message

from ..details import show_log, show_rows
from ..markup import asset, caption, fill, notice
from ..player import example_run, play_trace
from ..session import language, open_in_playground, t, words
from ..storm import open_in_storm, storm_lesson_side
from ..widgets import key_at, remembered
from .progress import Progress


def show(template: str, **values: object) -> None:
    """A template in this folder. In it, `prose(text)` gives a lesson's text in the visitor's language."""
    st.html(fill(f"lessons/{template}", language(), prose=prose, **values))


def run_script(name: str, *, again_for: str) -> None:
    """A script in this folder. The browser runs it again whenever `again_for` changes."""
    script = f"{asset(f'lessons/{name}')} // {zlib.crc32(again_for.encode())}"
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def prose(text: Words | Message) -> Markup:
    html = str(escape(words(text.message if isinstance(text, Words) else text)))
    return Markup(re.sub(r"\n\s*\n", "<br><br>", re.sub(r"`([^`]+)`", r"<code>\1</code>", html)))


def show_step(state: Progress, choices: Callable[[], None] | None = None) -> None:
    """A class has `choices` of its own to draw under the prediction's question."""
    views = {"watch": _watch_runs, "inspect": _inspect_runs, "notice": _notice, "code": _code}
    run_script("new_step.js", again_for=f"{state.lesson.id} {state.step}")
    # A key for each step keeps the last one's elements from being reused for this one's.
    with st.container(key=f"lesson-{state.step}"):
        if state.step == "predict":
            _predict(state, choices or partial(_own_choices, state))
        else:
            views[state.step](state)


def choice_buttons(lesson: Lesson, choose: Callable[[str], None]) -> None:
    with st.container(gap="xsmall"):
        for letter, choice in lesson.file.prediction.by_letter.items():
            # A button's label is Markdown, so the text stands beside it and the button stretches over both.
            with st.container(horizontal=True, vertical_alignment="center", key=f"lesson-option-{letter}"):
                st.button(letter, key=key_at(f"predict-{letter}", lesson.id), on_click=choose, args=(letter,))
                show("steps.html#choice", choice=choice)


def closed_choices(lesson: Lesson, mine: str | None, tallies: Sequence[Counter[str]] = (), note: str = "") -> None:
    """The choices once they cannot be pressed, with a bar for each of a class's `tallies`."""
    show("steps.html#closed_choices", choices=lesson.file.prediction.by_letter, mine=mine, tallies=tallies, note=note)


def _own_choices(state: Progress) -> None:
    if state.committed:
        closed_choices(state.lesson, state.prediction)
    else:
        choice_buttons(state.lesson, state.commit)
        caption(t("lessons.commit"))


def _predict(state: Progress, choices: Callable[[], None]) -> None:
    lesson, file = state.lesson, state.lesson.file
    with st.container(key="lesson-with-runs" if lesson.sides else "lesson-code-alone"):
        first, second = st.columns(2, gap="large")
    with first:
        if lesson.sides:
            show("steps.html#setup", file=file, sides=lesson.sides)
        elif file.code:
            st.code(file.code.translated(file.code.source, language()), line_numbers=True)
    with second:
        if not lesson.sides:
            show("steps.html#setup", file=file, sides=())
        show("steps.html#question", question=file.prediction.question)
        choices()


def _notice(state: Progress) -> None:
    lesson, file = state.lesson, state.lesson.file
    with st.spinner(t("lessons.counting")):
        odds_trouble = list(odds_failures(lesson))
        untrue = [*claim_failures(lesson), *odds_trouble]
    _warn(untrue)
    show(
        "steps.html#notice",
        file=file,
        sides=lesson.sides,
        predicted=state.prediction,
        rows=comparison(lesson, language()),
        odds=worker_odds(lesson.sides[-1], file.odds_runs) if file.odds_runs and not odds_trouble else (),
    )
    _open_buttons(lesson)


def _code(state: Progress) -> None:
    code = state.lesson.file.code
    if code is None:
        return
    source, output = st.columns([6, 5])
    with source:
        show("steps.html#heading", text=t("lessons.source"))
        st.code(code.translated(code.source, language()), line_numbers=True)
    with output, st.container(key="lesson-output"):
        show("steps.html#heading", text=t("lessons.output"))
        st.code(run_snippet(code, language()).text, language=None, wrap_lines=True)
        if "sleep(" in code.source:
            caption(t("lessons.output_note"))
        _warn(code_failures(code, language()))


def _warn(failures: Iterable[Message]) -> None:
    for failure in failures:
        notice(t("lessons.untrue", problem=failure), "warning")


BRIEF_SHARE_OF_ROWS = 1 / 3


def _watch_runs(state: Progress) -> None:
    lesson = state.lesson
    show("steps.html#changed", file=lesson.file)
    traces: dict[str, ScenarioTrace] = {side.name: _run_of(side) for side in lesson.sides if not side.is_storm}
    for side, column in zip(lesson.sides, st.columns(2), strict=True):
        with column, st.container(gap="xsmall", key=f"lesson-side-{side.name}"):
            with st.container(horizontal=True, vertical_alignment="center", key=f"lesson-head-{side.name}"):
                show("steps.html#side", side=side)
                _open_button(side, t("lessons.open_storm" if side.is_storm else "lessons.open"))
            try:
                if side.is_storm:
                    storm_lesson_side(side.settings, f"lesson-{side.name}")
                else:
                    _play(side, traces)
            except InputError as error:
                notice(words(error.message), "error")


def _inspect_runs(state: Progress) -> None:
    sides = {side.name: side for side in state.lesson.sides}
    with st.container(horizontal=True, vertical_alignment="center"):
        show("steps.html#question", question=state.lesson.file.inspect)
        name = st.segmented_control(
            t("lessons.which_run"),
            list(sides),
            format_func=lambda name: t(f"lessons.side.{name}"),
            required=True,
            label_visibility="collapsed",
            **remembered("lesson-inspected", "right"),
        )
    trace = _run_of(sides[name or "right"])
    show("steps.html#asked", question=trace.question)
    show_log("lesson", trace)
    show("steps.html#heading", text=t("details.rows"))
    show_rows("lesson", trace)


def _open_buttons(lesson: Lesson) -> None:
    with st.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
        for side in lesson.sides:
            label = t("lessons.open_storm" if side.is_storm else "lessons.open")
            _open_button(side, f"{t(f'lessons.side.{side.name}')}: {label}")


def _play(side: Side, traces: dict[str, ScenarioTrace]) -> None:
    trace, longer = traces[side.name], max(traces.values(), key=lambda each: (each.duration, len(each.rows)))
    brief = len(trace.rows) < BRIEF_SHARE_OF_ROWS * len(longer.rows)
    with st.container(key="lesson-brief" if brief else None):
        play_trace(f"lesson-{side.name}", trace, is_example=True, horizon=longer.duration)


def _run_of(side: Side) -> ScenarioTrace:
    """It has one seed, so a whole hall watches the same run."""
    return example_run(side.scenario(language()))


def _open_button(side: Side, label: str) -> None:
    if st.button(label, key=f"lesson-open-{side.name}", icon=":material/tune:"):
        if side.is_storm:
            open_in_storm(side.settings)
        else:
            open_in_playground(side.scenario(language()))
