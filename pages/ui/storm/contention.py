"""The contention model's results: five ways to wait, side by side."""

from functools import partial

import streamlit as st

from engine.inputs import InputError
from engine.storm import STRATEGIES, Comparison, Contention, strategies_sentence, strategy_of
from engine.text import say, to_csv

from ..downloads import download
from ..markup import caption, notice
from ..session import t, words
from ..tables import text_table
from .contention_charts import draw_arrivals, draw_growth
from .results import comparison_of


def contention_results(storm: Contention) -> None:
    try:
        with st.spinner(t("storm.page.working")):
            comparison = comparison_of(storm)
    except InputError as error:
        notice(words(error.message), "error")
        return

    races = {strategy: by_crowd[storm.clients] for strategy, by_crowd in comparison.races.items()}
    notice(words(strategies_sentence(races)))
    if storm.retry.unused:
        caption(t("storm.unused", keys=storm.retry.unused))
    draw_arrivals(comparison.arrivals, STRATEGIES)

    names = {strategy: say(f"storm.strategy.{strategy}") for strategy in STRATEGIES}
    names[strategy_of(storm)] = say("storm.page.as_set", strategy=names[strategy_of(storm)])
    text_table(
        [t(f"storm.column.{column}") for column in ("strategy", "writes", "duration")],
        [(names[strategy], round(race.calls), race.duration) for strategy, race in races.items()],
    )
    caption(t("storm.page.means", count=storm.trials, clients=storm.clients))

    for column, measure in zip(st.columns(2), ("calls", "duration"), strict=True):
        with column:
            draw_growth(measure, comparison)
    with st.container(horizontal=True, gap="xsmall"):
        download(t("storm.page.download_table"), partial(_races_csv, comparison), "storm-races.csv", "storm-table")
        arrivals = partial(_arrivals_csv, comparison)
        download(t("storm.page.download_arrivals"), arrivals, "storm-arrivals.csv", "storm-series")


def _races_csv(comparison: Comparison) -> bytes:
    rows = (
        (strategy, clients, race.calls, race.duration)
        for strategy, by_crowd in comparison.races.items()
        for clients, race in by_crowd.items()
    )
    return to_csv(["strategy", "clients", "calls", "duration"], rows)


def _arrivals_csv(comparison: Comparison) -> bytes:
    rows: list[tuple[object, ...]] = []
    for strategy, arrivals in comparison.arrivals.items():
        rows += [(strategy, *each) for each in arrivals.bins()]
        rows.append((strategy, arrivals.until, None, arrivals.later))
    return to_csv(["strategy", "start", "end", "calls"], rows)
