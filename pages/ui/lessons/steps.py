"""The steps of a lesson. Only the open one is sent to the browser, so none can give a later one away."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import streamlit as st

from engine.lessons import Lesson, claim_failures, code_failures, comparison, odds_failures, run_snippet, worker_odds
from engine.text import Message

from ..markup import caption, notice
from ..session import language, t
from .progress import Progress
from .sides import inspect_runs, open_buttons, watch_runs
from .text import run_script, show


def show_step(state: Progress, choices: Callable[[], None] | None = None) -> None:
    """A class has `choices` of its own to draw under the prediction's question."""
    views = {"watch": watch_runs, "inspect": inspect_runs, "notice": _notice, "code": _code}
    run_script("to_top.js", again_for=f"{state.lesson.id} {state.step}")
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
                st.button(letter, key=f"predict-{letter}", on_click=choose, args=(letter,))
                show("choice", choice=choice)


def closed_choices(lesson: Lesson, mine: str | None, tallies: Sequence[Counter[str]] = (), note: str = "") -> None:
    """The choices once they cannot be pressed, with a bar for each of a class's `tallies`."""
    show("closed_choices", choices=lesson.file.prediction.by_letter, mine=mine, tallies=tallies, note=note)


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
            show("setup", file=file, sides=lesson.sides)
        elif file.code:
            st.code(file.code.translated(file.code.source, language()), line_numbers=True)
    with second:
        if not lesson.sides:
            show("setup", file=file, sides=())
        show("question", question=file.prediction.question)
        choices()


def _notice(state: Progress) -> None:
    lesson, file = state.lesson, state.lesson.file
    with st.spinner(t("lessons.counting")):
        odds_trouble = list(odds_failures(lesson))
        untrue = [*claim_failures(lesson), *odds_trouble]
    _warn(untrue)
    show(
        "notice",
        file=file,
        sides=lesson.sides,
        predicted=state.prediction,
        rows=comparison(lesson, language()),
        odds=worker_odds(lesson.sides[-1], file.odds_runs) if file.odds_runs and not odds_trouble else (),
    )
    open_buttons(lesson)


def _code(state: Progress) -> None:
    code = state.lesson.file.code
    if code is None:
        return
    source, output = st.columns([6, 5])
    with source:
        show("heading", text=t("lessons.source"))
        st.code(code.translated(code.source, language()), line_numbers=True)
    with output, st.container(key="lesson-output"):
        show("heading", text=t("lessons.output"))
        st.code(run_snippet(code, language()).text, language=None, wrap_lines=True)
        if "sleep(" in code.source:
            caption(t("lessons.output_note"))
        _warn(code_failures(code, language()))


def _warn(failures: Iterable[Message]) -> None:
    for failure in failures:
        notice(t("lessons.untrue", problem=failure), "warning")
