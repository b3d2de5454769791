"""The Lab's charts. Each is built once for a language, and shown with new rows."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from engine.lab import LENGTHS
from engine.resilience import RateLimit
from engine.text import Language, render, say
from pages.ui import chart_style

Spec = dict[str, Any]

OUTCOME_COLOURS = {
    "complete": chart_style.OK,
    "partial": chart_style.WAIT,
    "none": chart_style.FAILED,
    "crashed": chart_style.VIOLET,
}
MAP_SHADES = ("#e8effc", "#9db9f2", "#1c449c")
LIGHT_TEXT_FROM = 0.82
_ROWS = alt.NamedData("rows")


def show(spec: Spec, rows: Sequence[Mapping[str, object]], description: str) -> None:
    st.vega_lite_chart(spec=spec | {"datasets": {"rows": pd.DataFrame(rows)}}, width="stretch", alt=description)


@cache
def time_chart(language: Language) -> Spec:
    """Rows with `runs` are bars, and rows with `mark` are percentiles."""
    time, runs, outcome = (_text(f"lab.chart.{key}", language) for key in ("time", "runs", "outcome"))
    names = [_text(f"names.outcome.{name}", language) for name in OUTCOME_COLOURS]
    x = alt.X("start:Q", title=time, axis=alt.Axis(format=",~f", tickCount=8), scale=alt.Scale(zero=True))
    palette = alt.Scale(domain=names, range=list(OUTCOME_COLOURS.values()))
    bars = (
        alt.Chart()
        .transform_filter("isValid(datum.outcome)")
        .transform_stack(stack="runs", as_=["bottom", "top"], groupby=["start"])
        .mark_rect(aria=False)
        .encode(
            x=x,
            x2="end:Q",
            y=alt.Y("top:Q", title=runs),
            y2="bottom:Q",
            color=alt.Color("outcome:N", scale=palette, legend=_legend()),
            tooltip=[
                alt.Tooltip("span:N", title=time),
                alt.Tooltip("outcome:N", title=outcome),
                alt.Tooltip("runs:Q", title=runs, format=","),
            ],
        )
    )
    marks = alt.Chart().transform_filter("isValid(datum.mark)").encode(x=x, tooltip=alt.Tooltip("span:N", title=time))
    rules = marks.mark_rule(strokeDash=[4, 3], color=chart_style.NEUTRAL, strokeWidth=1.5)
    labels = marks.mark_text(
        align="right", dx=4, y=alt.expr("13 * datum.place - 34"), fontWeight="bold", color=chart_style.NEUTRAL
    ).encode(text="mark:N")
    return _spec([bars, rules, labels], _text("lab.chart.time_title", language), 330)


@cache
def map_chart(language: Language, measure: str) -> Spec:
    retries, delay = _text("settings.field.retries", language), _text("settings.field.base_delay", language)
    cells = alt.Chart().encode(
        x=alt.X("retries:O", title=retries, axis=alt.Axis(labelAngle=0, orient="top")),
        y=alt.Y("base_delay:O", title=delay),
        tooltip=[
            alt.Tooltip("retries:O", title=retries),
            alt.Tooltip("base_delay:O", title=delay),
            *(
                alt.Tooltip(f"{name}:N", title=_text(f"lab.map.{name}", language))
                for name in ("success", "p95", "load")
            ),
        ],
    )
    shades = alt.Scale(domain=[0, 0.6, 1], range=list(MAP_SHADES))
    ink = alt.expr(f"datum.shade >= {LIGHT_TEXT_FROM} ? 'white' : '#101828'")
    size = "clamp(width / 33, 8, 12)"
    layers = [
        cells.mark_rect(stroke="#ffffff55").encode(color=alt.Color("shade:Q", scale=shades, legend=None)),
        cells.mark_text(
            color=ink, fontSize=alt.expr(size), fontWeight="bold", dy=alt.expr("datum.exact ? -6 : 0")
        ).encode(text="simulated:N"),
        cells.mark_text(color=ink, fontSize=alt.expr(f"{size} - 1"), dy=7).encode(text="exact:N"),
        cells.transform_filter("datum.current").mark_rect(filled=False, stroke="#ff8c1a", strokeWidth=4),
    ]
    return _spec(layers, _text(f"lab.map.title_{measure}", language), 440)


@cache
def outage_chart(language: Language) -> Spec:
    length, success = _text("lab.chart.outage", language), _text("lab.map.success", language)
    names = [_text(f"lab.advice.column_{name}", language) for name in ("advised", "now")]
    lines = alt.Chart().encode(
        x=alt.X(
            "outage:Q",
            title=length,
            scale=alt.Scale(type="log", nice=False),
            axis=alt.Axis(values=list(LENGTHS), format="~f"),
        ),
        y=alt.Y("success:Q", title=success, scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(format="%", tickCount=5)),
        color=alt.Color(
            "setting:N", scale=alt.Scale(domain=names, range=list(chart_style.SERIES[:2])), legend=_legend("stroke")
        ),
        tooltip=[
            alt.Tooltip("setting:N", title=_text("lab.compare.setting", language)),
            alt.Tooltip("outage:Q", title=length),
            alt.Tooltip("success:Q", title=success, format=".1%"),
        ],
    )
    dashes = alt.StrokeDash(
        "setting:N", scale=alt.Scale(domain=names, range=[[1, 0], [5, 4]]), legend=_legend("stroke")
    )
    layers = [lines.mark_line().encode(strokeDash=dashes), lines.mark_circle(size=60, opacity=1)]
    return _spec(layers, _text("lab.chart.outage_title", language), 320)


def show_minutes(lines: Mapping[str, Sequence[float]], limit: RateLimit, language: Language) -> None:
    """Attempts in each minute, a line for each name, against the rate limit."""
    rows = [
        {"line": name, "minute": minute, "attempts": attempts, "limit": 60 * limit.rate}
        for name, counts in lines.items()
        for minute, attempts in enumerate(counts)
    ]
    show(_minutes_chart(language, tuple(lines)), rows, _text("lab.chart.minutes_title", language))


@cache
def _minutes_chart(language: Language, names: tuple[str, ...]) -> Spec:
    minute, attempts, limit = (_text(f"lab.chart.{key}", language) for key in ("minute", "per_minute", "limit"))
    lines = (
        alt.Chart()
        .mark_line(strokeWidth=1.8)
        .encode(
            x=alt.X("minute:Q", title=minute, scale=alt.Scale(nice=False), axis=alt.Axis(tickMinStep=1)),
            y=alt.Y("attempts:Q", title=attempts),
            color=alt.Color(
                "line:N",
                scale=alt.Scale(domain=names, range=(chart_style.WAIT, chart_style.ACCENT)),
                legend=_legend("stroke"),
            ),
            strokeDash=alt.StrokeDash(
                "line:N", scale=alt.Scale(domain=names, range=[[4, 2], [1, 0]]), legend=_legend("stroke")
            ),
            tooltip=[alt.Tooltip("minute:Q", title=minute), alt.Tooltip("attempts:Q", title=attempts, format=",.0f")],
        )
    )
    level = alt.Chart().transform_aggregate(limit="max(limit)").encode(y=alt.Y("limit:Q", title=attempts))
    rule = level.mark_rule(color=chart_style.FAILED, strokeWidth=2)
    label = level.mark_text(text=limit, color=chart_style.FAILED, fontWeight="bold", align="left", x="width", dx=4)
    return _spec([lines, rule, label], _text("lab.chart.minutes_title", language), 300)


def _spec(layers: Sequence[alt.Chart], title: str, height: int) -> Spec:
    heading = alt.Title(title, anchor="start", fontSize=15)
    return chart_style.spec_of(alt.layer(*layers, data=_ROWS).properties(title=heading, height=height))


def _legend(symbol: str = "square") -> alt.Legend:
    return alt.Legend(
        title=None,
        orient="bottom",
        columns=alt.expr("width < 380 ? 2 : 4"),
        offset=6,
        symbolType=symbol,
        symbolSize=200,
    )


def _text(key: str, language: Language) -> str:
    return render(say(key), language)
