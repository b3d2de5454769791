"""Attempts × base delay for one tool. It is quick enough to be drawn anew whenever a slider moves."""

import math
from collections.abc import Callable
from functools import partial

import streamlit as st

from engine.inputs import InputError
from engine.lab import CALLS_PER_CELL, Cell, in_outage, limits_on, map_csv, percent, settings_map, why_rows_repeat
from engine.simulation import tool_call
from engine.text import figure

from ..downloads import download
from ..markup import caption, notice
from ..session import language, t, words
from . import charts
from .parts import Tile, intro, seconds, tiles
from .sample_note import show_sample
from .state import choices, choose_tool, chosen, lab_scenario

TRIAL_OUTAGE = 5
MEASURES: dict[str, Callable[[float], str]] = {"success": percent, "p95": seconds, "load": figure}


def map_section() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        intro("map")
        tool = choose_tool()
        names = {name: t(f"lab.map.by_{name}") for name in MEASURES}
        st.segmented_control(
            t("lab.map.colour_by"), list(names), format_func=names.__getitem__, required=True, **chosen("colour_by")
        )
    scenario, measure = lab_scenario(), choices().colour_by
    try:
        call = tool_call(scenario, tool)
    except InputError as error:
        notice(words(error.message), "warning")
        return
    if not call.has_outages and st.toggle(t("lab.map.try_outage", seconds=TRIAL_OUTAGE), **chosen("try_outage")):
        call = in_outage(call, TRIAL_OUTAGE)
    cells = settings_map(call, scenario.seed)
    if causes := [*limits_on(call), *why_rows_repeat(call)]:
        caption(" ".join(map(words, causes)))
    show_sample(tool)
    current = next(cell for cell in cells if cell.current)
    description = t("lab.map.current", attempts=current.attempts, base=current.base_delay)
    charts.show(
        charts.map_chart(language(), measure), _rows(cells, measure), f"{t(f'lab.map.title_{measure}')}. {description}"
    )
    caption(f"{description} {t('lab.map.footnote', calls=CALLS_PER_CELL)}")
    tiles(
        Tile(t(f"lab.map.{name}"), show(getattr(current, name)), _exact(current, name))
        for name, show in MEASURES.items()
    )
    download(t("lab.download.csv"), partial(map_csv, cells), "lab-map.csv", "lab-map-csv")


def _exact(cell: Cell, measure: str) -> str:
    value = getattr(cell, f"exact_{measure}")
    return t("lab.map.no_exact") if value is None else t("lab.map.exact", value=MEASURES[measure](value))


def _rows(cells: list[Cell], measure: str) -> list[dict[str, object]]:
    # Times span orders of magnitude, and on an even scale the slowest cell would wash out the rest.
    levels = [math.log1p(cell.p95) if measure == "p95" else getattr(cell, measure) for cell in cells]
    low, high = (0, 1) if measure == "success" else (min(levels), max(levels))
    return [
        {
            "attempts": cell.attempts,
            "base_delay": cell.base_delay,
            "current": cell.current,
            "shade": (level - low) / (high - low or 1),
            "simulated": _short(getattr(cell, measure), measure),
            "exact": "" if (exact := getattr(cell, f"exact_{measure}")) is None else f"={_short(exact, measure)}",
            **{name: f"{show(getattr(cell, name))} ({_exact(cell, name)})" for name, show in MEASURES.items()},
        }
        for cell, level in zip(cells, levels, strict=True)
    ]


def _short(value: float, measure: str) -> str:
    """To fit a cell on a phone. A success rate short of 100% never reads as 100."""
    if measure == "success":
        return "100" if value == 1 else f"{min(99.9, 100 * value):.1f}"
    return f"{value:.3g}" if value < 1_000 else f"{value:.0f}"
