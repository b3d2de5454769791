"""The overload model's results: the cures' switches, the verdict, the charts and the comparison."""

from dataclasses import astuple, fields
from functools import partial

import streamlit as st

from engine.inputs import InputError
from engine.storm import (
    CURE_COLUMNS,
    CURES,
    Outcome,
    Overload,
    Second,
    breaker_sentence,
    compare_cures,
    cure_rows,
    effect_sentence,
    grade,
    verdict_sentences,
)
from engine.text import to_csv

from ..downloads import download
from ..markup import caption, notice
from ..session import t, words
from ..tables import cell_text, text_table
from ..widgets import mirror_choice
from . import state
from .overload_chart import MEASURES, draw_measure
from .results import history_of


def overload_results(storm: Overload) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        for cure in CURES:
            switch = mirror_choice(f"storm-cure-{cure}", cure in storm.cures, partial(state.switch_cure, cure))
            st.toggle(t(f"storm.cure.{cure}"), help=t(f"storm.cure_help.{cure}"), **switch)
    try:
        with st.spinner(t("storm.page.working")):
            outcomes = compare_cures(storm, history_of)
    except InputError as error:
        notice(words(error.message), "error")
        return

    outcome, uncured = outcomes[-1], outcomes[0] if storm.cures else None
    show_verdict(storm, outcome, uncured)
    with st.container(gap="xxsmall"):
        for measure in MEASURES:
            draw_measure(measure, storm, outcome, uncured)
    if outcome.history.breaker:
        caption(words(breaker_sentence(outcome.history.breaker)))

    st.subheader(t("storm.page.comparison"), anchor=False)
    headings, rows = [t(f"storm.column.{column}") for column in CURE_COLUMNS], cure_rows(storm, outcomes)
    text_table(headings, rows)
    caption(t("storm.page.definitions"))
    cells = [[cell if isinstance(cell, int | float) else cell_text(cell) for cell in row] for row in rows]
    with st.container(horizontal=True, gap="xsmall"):
        download(t("storm.page.download_series"), partial(_series_csv, outcomes), "storm-seconds.csv", "storm-series")
        download(t("storm.page.download_table"), partial(to_csv, headings, cells), "storm-cures.csv", "storm-table")


def show_verdict(storm: Overload, outcome: Outcome, uncured: Outcome | None = None) -> None:
    text = words(verdict_sentences(storm, outcome))
    if uncured:
        text += f"\n{words(effect_sentence(outcome, uncured))}"
    notice(text, "info" if grade(storm, outcome) == "good" else "warning")


def _series_csv(outcomes: list[Outcome]) -> bytes:
    rows = (("+".join(each.cures) or "none", *astuple(row)) for each in outcomes for row in each.history.series)
    return to_csv(["cures", *(field.name for field in fields(Second))], rows)
