"""The Lab's code tab: the visitor's policy as code for a library, and beside the libraries' own defaults."""

import math
from functools import cache, partial
from typing import Any

import altair as alt
import streamlit as st

from engine.exports import (
    EXPORT_LIBRARIES,
    LIBRARIES,
    Schedule,
    describe_waits,
    export_policy,
    schedule_of,
    tool_writes,
)
from engine.scenario import Scenario
from engine.text import Language, render, say, to_csv
from pages.ui import chart_style
from pages.ui.markup import Cell, cell_text, text_table

from ..downloads import download
from ..markup import caption, notice
from ..session import language, t, words
from ..widgets import remembered

COLUMNS = ("name", "retries", "waits", "waiting", "worst", "note")
CHART_HEIGHT, CODE_HEIGHT = 310, 460


def code_tab(scenario: Scenario, tool: str) -> None:
    _code_section(scenario, tool)
    _libraries_section(scenario, tool)


def _code_section(scenario: Scenario, tool: str) -> None:
    st.subheader(t("exports.export_heading"), anchor=False)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        target = st.segmented_control(
            t("exports.target"),
            EXPORT_LIBRARIES,
            format_func=lambda name: render(LIBRARIES[name].name, "en"),
            required=True,
            label_visibility="collapsed",
            **remembered("libraries-target", EXPORT_LIBRARIES[0]),
        )
        # Each tool has its own box: that one write carries a key says nothing of the next.
        idempotent = tool_writes(scenario, tool) and st.checkbox(
            t("exports.idempotent"), **remembered(f"libraries-idempotent-{tool}", False)
        )
        export = export_policy(scenario, tool, target or EXPORT_LIBRARIES[0], idempotent=idempotent)
        # Not the library's own name: a tenacity.py would be imported in place of tenacity.
        download(t("exports.download_code"), lambda: export.code, f"retry_{target}.py", "libraries-code")
    notice("\n".join([t("exports.differences"), *(f"• {words(point)}" for point in export.differences)]))
    st.code(export.code, language="python", height=CODE_HEIGHT)


def _libraries_section(scenario: Scenario, tool: str) -> None:
    policy = scenario.tool_policy(tool)
    timeout = policy.timeout or math.inf
    schedules = [schedule_of(policy), *LIBRARIES.values()]
    st.subheader(t("exports.heading"), anchor=False)
    caption(t("exports.intro", timeout=timeout))
    st.vega_lite_chart(
        spec={**_chart_template(language()), "datasets": {"bars": _bars(schedules, timeout)}},
        width="stretch",
        height=CHART_HEIGHT,
        alt=t("exports.chart_alt"),
    )
    headings, rows = [t(f"exports.column.{name}") for name in COLUMNS], [_row(each, timeout) for each in schedules]
    text_table(headings, rows)
    cells = [[cell if isinstance(cell, int | float) else cell_text(cell) for cell in row] for row in rows]
    download(t("exports.download_table"), partial(to_csv, headings, cells), "libraries.csv", "libraries-csv")


def _row(schedule: Schedule, timeout: float) -> tuple[Cell, ...]:
    return (
        schedule.name,
        say("exports.endless") if schedule.endless else schedule.attempts - 1,
        describe_waits(schedule.waits),
        schedule.longest_waiting,
        say("exports.never_ends") if schedule.endless else round(schedule.worst_case(timeout), 3),
        schedule.note,
    )


def _bars(schedules: list[Schedule], timeout: float) -> list[dict[str, object]]:
    longest = max(each.worst_case(timeout) for each in schedules if not each.endless)
    return [
        {
            "name": words(each.name),
            "seconds": longest if each.endless else each.worst_case(timeout),
            "waiting": each.longest_waiting,
            "opacity": 0.35 if each.endless else 1,
            "label": "→ ∞" if each.endless else t("text.seconds", seconds=each.worst_case(timeout)),
            "colour": chart_style.NEUTRAL if each.note else chart_style.ACCENT,
        }
        for each in schedules
    ]


@cache
def _chart_template(language: Language) -> dict[str, Any]:
    def text(key: str) -> str:
        return render(say(f"exports.{key}"), language)

    rows = alt.Chart(alt.NamedData("bars")).encode(
        x=alt.X("seconds:Q", title=text("seconds"), axis=alt.Axis(tickCount=5)),
        y=alt.Y("name:N", title=None, sort=None, axis=alt.Axis(labelOverlap=False)),
        color=alt.Color("colour:N", scale=None),
        tooltip=[
            alt.Tooltip("name:N", title=text("column.name")),
            alt.Tooltip("label:N", title=text("column.worst")),
            alt.Tooltip("waiting:Q", title=text("column.waiting"), format=",.2~f"),
        ],
    )
    bars = rows.mark_bar(cornerRadius=3).encode(opacity=alt.Opacity("opacity:Q", scale=None))
    labels = rows.mark_text(align="left", dx=5, fontSize=12, fontWeight="bold").encode(text="label:N")
    return chart_style.spec_of(alt.layer(bars, labels, title=alt.Title(text("chart"), fontSize=14)))
