"""The contention model's results: five ways to wait, when their calls arrive, and how they fare in a growing crowd."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import altair as alt
import streamlit as st

from engine.inputs import InputError
from engine.storm import STRATEGIES, Arrivals, Comparison, Contention, Strategy, strategies_sentence, strategy_of
from engine.text import Language, render, say, to_csv
from pages.ui import chart_style
from pages.ui.markup import text_table

from ..downloads import download
from ..markup import caption, notice
from ..session import language, t, words
from .state import comparison_of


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
            _draw_growth(measure, comparison)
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


STRATEGY_COLOURS = dict(
    zip(
        STRATEGIES,
        (chart_style.FAILED, chart_style.WAIT, chart_style.OK, chart_style.ACCENT, chart_style.VIOLET),
        strict=True,
    )
)
LANE_HEIGHT, FRAME_HEIGHT, GROWTH_HEIGHT = 74, 80, 380
# The top of each lane is left for its name.
BAR_SHARE = 0.66


def draw_arrivals(arrivals: dict[Strategy, Arrivals], shown: Sequence[Strategy]) -> None:
    """Heights are to the scale of all the `arrivals`, so that charts of different ones can be compared."""
    peak = max(1, *(count for each in arrivals.values() for count in each.counts))
    bars, lanes = [], []
    for floor, strategy in enumerate(reversed(shown)):
        mine, name = arrivals[strategy], t(f"storm.strategy.{strategy}")
        lane = {"name": name, "floor": floor, "colour": STRATEGY_COLOURS[strategy]}
        bars += [
            lane | {"start": start, "end": end, "calls": calls, "top": floor + BAR_SHARE * calls / peak}
            for start, end, calls in mine.bins()
        ]
        later = t("storm.chart.later", count=mine.later) if mine.later else ""
        lanes.append(lane | {"top": floor + 1, "later": later})
    st.vega_lite_chart(
        spec={**_arrivals_template(language()), "datasets": {"bars": bars, "lanes": lanes}},
        width="stretch",
        height=FRAME_HEIGHT + LANE_HEIGHT * max(3, len(shown)),
        alt=t("storm.chart.arrivals_alt"),
    )
    caption(t("storm.chart.arrivals_scale", ms=round(1000 * arrivals[shown[0]].width, 1), peak=peak))


def _draw_growth(measure: str, comparison: Comparison) -> None:
    points = [
        {"name": t(f"storm.strategy.{strategy}"), "clients": clients, "value": getattr(race, measure)}
        for strategy, by_crowd in comparison.races.items()
        for clients, race in by_crowd.items()
    ]
    st.vega_lite_chart(
        spec={**_growth_template(language(), measure), "datasets": {"points": points}},
        width="stretch",
        height=GROWTH_HEIGHT,
        alt=t("storm.chart.growth_alt", title=say(f"storm.chart.growth_{measure}")),
    )


@cache
def _arrivals_template(language: Language) -> dict[str, Any]:
    def text(key: str) -> str:
        return render(say(f"storm.{key}"), language)

    colour = alt.Color("colour:N", scale=None)
    top = alt.Y("top:Q", axis=None, scale=alt.Scale(nice=False))
    axis = alt.Axis(tickCount=alt.expr("ceil(width / 80)"), grid=False)
    bars = alt.Chart(alt.NamedData("bars")).mark_rect(aria=False)
    bars = bars.encode(
        x=alt.X("start:Q", title=text("chart.time"), axis=axis, scale=alt.Scale(nice=False)),
        x2="end:Q",
        y=top,
        y2="floor:Q",
        color=colour,
        tooltip=[
            alt.Tooltip("name:N", title=text("column.strategy")),
            alt.Tooltip("start:Q", title=text("chart.start"), format=",.3~f"),
            alt.Tooltip("calls:Q", title=text("chart.calls")),
        ],
    )
    lanes = alt.Chart(alt.NamedData("lanes"))
    labels = lanes.encode(y=top, color=colour)
    return chart_style.spec_of(
        alt.layer(
            lanes.mark_rule(color=chart_style.NEUTRAL, opacity=0.5).encode(y=alt.Y("floor:Q", axis=None)),
            bars,
            labels.mark_text(x=0, dy=15, align="left", fontSize=13, fontWeight="bold").encode(text="name:N"),
            labels.mark_text(x="width", dy=15, align="right", fontSize=12).encode(text="later:N"),
            title=alt.Title(text("chart.arrivals"), fontSize=14),
        )
    )


@cache
def _growth_template(language: Language, measure: str) -> dict[str, Any]:
    def text(key: str) -> str:
        return render(say(f"storm.{key}"), language)

    names = [text(f"strategy.{strategy}") for strategy in STRATEGIES]
    legend = alt.Legend(orient="bottom", title=None, columns=2)
    unit = text("column.writes" if measure == "calls" else "column.duration")
    # Plain backoff is often ten times as slow as the rest, which a linear axis would flatten.
    scale = alt.Scale(type="linear" if measure == "calls" else "log")
    chart = alt.Chart(alt.NamedData("points")).encode(
        x=alt.X("clients:Q", title=text("column.clients"), axis=alt.Axis(tickCount=5, tickMinStep=1)),
        y=alt.Y("value:Q", title=unit, scale=scale, axis=alt.Axis(tickCount=4, format=",~f")),
    )
    colour = alt.Color("name:N", legend=legend).scale(domain=names, range=list(STRATEGY_COLOURS.values()))
    points = chart.mark_point(filled=True, size=70, opacity=1).encode(
        color=colour,
        shape=alt.Shape("name:N", legend=legend).scale(domain=names),
        tooltip=[
            alt.Tooltip("name:N", title=text("column.strategy")),
            alt.Tooltip("clients:Q", title=text("column.clients")),
            alt.Tooltip("value:Q", title=unit, format=",.2~f"),
        ],
    )
    title = alt.Title(text(f"chart.growth_{measure}"), fontSize=14)
    return chart_style.spec_of(alt.layer(chart.mark_line().encode(color=colour), points, title=title))
