"""A closer look at a finished run: how its facts travelled, its log, and every row."""

import logging

import pandas as pd
import streamlit as st

from engine.trace import LEVELS, Trace, log_lines
from engine.views import TraceView, arguments_text, item_line, journeys

from .markup import caption, fill
from .session import language, t, words
from .widgets import remembered

LOG_HEIGHT = 320
LOG_LINES_IN_SIGHT = 14


def show_details(key: str, trace: Trace) -> None:
    views = {"journey": show_journeys, "log": show_log, "rows": show_rows}
    view = st.segmented_control(
        t("details.title"),
        list(views),
        format_func=lambda name: t(f"details.{name}"),
        required=True,
        label_visibility="collapsed",
        **remembered(f"details-{key}", "journey"),
    )
    views[view or "journey"](key, trace)


def show_journeys(key: str, trace: Trace) -> None:
    view = TraceView(trace, language())
    st.html(fill("journey.html", language(), journeys=journeys(trace), name=view.name, item_line=item_line))


def show_log(key: str, trace: Trace) -> None:
    least = st.segmented_control(t("details.level"), LEVELS, required=True, **remembered(f"log-level-{key}", "INFO"))
    threshold = logging.getLevelNamesMapping()[least or "INFO"]
    lines = [
        f"{line.time:7.2f}  {logging.getLevelName(line.level):<7}  {words(line.message)}"
        for line in log_lines(trace)
        if line.level >= threshold
    ]
    if lines:
        is_long = len(lines) > LOG_LINES_IN_SIGHT
        st.code("\n".join(lines), language=None, wrap_lines=True, height=LOG_HEIGHT if is_long else "content")
    else:
        caption(t("details.no_lines"))


def show_rows(key: str, trace: Trace) -> None:
    view = TraceView(trace, language())
    step, who, tool, arguments, attempt, result, ms, _ = view.headings
    records = []
    for row in trace.rows:
        cells = dict(zip(view.headings, view.cells(row), strict=True))
        records.append(
            {
                # Numbers stay numbers here, so that they sort as such.
                step: row.step,
                t("player.started"): row.start,
                who: cells[who],
                tool: cells[tool],
                attempt: row.attempt,
                result: cells[result],
                ms: round(row.duration_ms),
                t("details.wait"): row.wait,
                arguments: arguments_text(row.args),
                t("details.summary"): words(row.result),
            }
        )
    st.dataframe(pd.DataFrame(records), hide_index=True, placeholder="", key=f"rows-{key}", alt=t("details.rows_alt"))
