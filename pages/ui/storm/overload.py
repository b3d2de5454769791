"""The overload model's results: the cures' switches, the verdict, the charts and the comparison.

A chart is slow to build, so it is built once and given new data.
"""

from dataclasses import astuple, fields
from functools import cache, partial
from typing import Any, Literal, get_args

import altair as alt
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
    recovery_cell,
    verdict_sentences,
)
from engine.text import Language, render, say, to_csv
from pages.ui import chart_style
from pages.ui.markup import cell_text, text_table

from ..downloads import download
from ..markup import caption, notice
from ..session import language, t, words
from ..widgets import mirror_choice
from . import state
from .state import history_of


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


Measure = Literal["attempts", "goodput", "queue"]
MEASURES: tuple[Measure, ...] = get_args(Measure)

MEASURE_COLOURS = {"attempts": chart_style.ACCENT, "goodput": chart_style.OK, "queue": chart_style.VIOLET}
STATE_COLOURS = {"closed": chart_style.OK, "open": chart_style.FAILED, "half_open": chart_style.WAIT}
HEIGHT, BAND_HEIGHT, AXIS_WIDTH = 165, 16, 48
PIXELS_A_LETTER = 8
HEADROOM = 1.6


def draw_measure(measure: Measure, storm: Overload, outcome: Outcome, uncured: Outcome | None) -> None:
    runs = {"uncured": uncured, "cured": outcome} if uncured else {"only": outcome}
    # A count belongs to the middle of its second, and the queue was measured at the end.
    offset = 1 if measure == "queue" else 0.5
    datasets: dict[str, list[dict[str, object]]] = {
        "lines": [
            {
                "second": row.second,
                "time": row.second + offset,
                "value": getattr(row, measure),
                "run": t(f"storm.run.{name}"),
            }
            for name, run in runs.items()
            for row in run.history.series
        ]
    }
    if measure != "queue":
        datasets["capacity"] = [{"value": storm.capacity, "start": 0, "end": storm.seconds}]
    if outage := storm.outage_in_run:
        datasets["outage"] = [{"start": outage[0], "end": outage[1]}]
    if measure == "attempts" and outcome.history.breaker:
        datasets["breaker"] = [
            {"start": start, "end": end, "state": t(f"storm.state.{state}"), "share": (end - start) / storm.seconds}
            for state, start, end in outcome.history.breaker
        ]
    spec = _template(language(), measure, tuple(datasets), compared=uncured is not None)
    st.vega_lite_chart(
        spec={**spec, "datasets": datasets},
        width="stretch",
        height=HEIGHT + 3 * BAND_HEIGHT * ("breaker" in datasets),
        alt=t(
            "storm.chart.alt",
            measure=say(f"storm.chart.{measure}"),
            status=recovery_cell(outcome),
        ),
    )


@cache
def _template(language: Language, measure: Measure, parts: tuple[str, ...], *, compared: bool) -> dict[str, Any]:
    def text(key: str) -> str:
        return render(say(f"storm.{key}"), language)

    def time(field: str) -> alt.X:
        axis = alt.Axis(tickCount=alt.expr("ceil(width / 80)"), titlePadding=0, labelPadding=3)
        return alt.X(f"{field}:Q", title=text("chart.time"), axis=axis, scale=alt.Scale(zero=True, nice=False))

    def part(name: str) -> alt.Chart:
        return alt.Chart(alt.NamedData(name))

    span = [alt.Tooltip(f"{end}:Q", title=text(f"chart.{end}"), format=",.1~f") for end in ("start", "end")]
    value = alt.Y("value:Q", title=None, axis=alt.Axis(tickCount=3, minExtent=AXIS_WIDTH, format=",~f"))
    runs = [text("run.cured"), text("run.uncured")] if compared else [text("run.only")]
    explained = compared and measure == MEASURES[0]
    legend = alt.Legend(orient="bottom", title=None, symbolType="stroke", offset=0) if explained else None
    lines = part("lines").encode(x=time("time"), y=value)

    outage = part("outage").encode(x=time("start"))
    outage_label = outage.mark_text(text=text("chart.outage"), y=-7, align="left", color=chart_style.FAILED)
    capacity = part("capacity").encode(y=value)
    # Invisible. It gives a calm run and an overloaded one much the same axis, so that a lesson's sides compare.
    headroom = capacity.transform_calculate(value=f"datum.value * {HEADROOM}").mark_point(opacity=0, aria=False)
    band = part("breaker").encode(x=time("start"))
    optional = {
        "outage": [
            outage.mark_rect(color=chart_style.FAILED, opacity=0.14).encode(x2="end:Q", tooltip=span),
            # The breaker's band takes this label's place.
            *([] if "breaker" in parts else [outage_label]),
        ],
        "capacity": [
            *([headroom] if measure == "attempts" else []),
            capacity.mark_rule(color=chart_style.NEUTRAL).encode(x=time("start"), x2="end:Q"),
            capacity.mark_text(text=text("chart.capacity"), x="width", dy=-7, align="right", color=chart_style.NEUTRAL),
        ],
        "breaker": [
            band.mark_rect(y=-BAND_HEIGHT - 3, y2=-3).encode(
                x2="end:Q",
                fill=alt.Fill("state:N", title=text("cure.breaker"))
                .scale(domain=[text(f"state.{state}") for state in STATE_COLOURS], range=list(STATE_COLOURS.values()))
                .legend(orient="top", titleOrient="left", offset=BAND_HEIGHT + 6),
                tooltip=[alt.Tooltip("state:N", title=text("cure.breaker")), *span],
            ),
            band.transform_filter(f"datum.share * width > length(datum.state) * {PIXELS_A_LETTER}")
            .mark_text(y=-BAND_HEIGHT / 2 - 3, dx=3, align="left", color="white", fontWeight="bold")
            .encode(text="state:N"),
        ],
    }
    drawn = lines.mark_line(strokeWidth=2).encode(
        color=alt.Color("run:N", legend=legend).scale(
            domain=runs, range=[MEASURE_COLOURS[measure], chart_style.NEUTRAL]
        ),
        strokeDash=alt.StrokeDash("run:N", legend=legend).scale(domain=runs, range=[[1, 0], [4, 3]]),
    )
    hints = lines.mark_point(opacity=0, size=160, aria=False).encode(
        tooltip=[
            *([alt.Tooltip("run:N", title=text("column.cures"))] if compared else []),
            alt.Tooltip("second:Q", title=text("chart.time")),
            alt.Tooltip("value:Q", title=text(f"chart.{measure}"), format=","),
        ]
    )
    layers = [layer for name in parts for layer in optional.get(name, [])]
    title = alt.Title(text(f"chart.{measure}"), fontSize=14, offset=0)
    return chart_style.spec_of(
        alt.layer(*layers, drawn, hints, title=title, padding={"top": 0, "bottom": 0, "right": 6})
    )
