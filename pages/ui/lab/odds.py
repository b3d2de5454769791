"""Many runs of the agent with the visitor's settings."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from engine.lab import (
    Bin,
    Odds,
    Runs,
    odds_csv,
    odds_of,
    percent,
    run_agents,
    runs_csv,
    shaky_tools_warning,
    time_histogram,
)
from engine.scenario import Scenario
from engine.simulation import Progress
from engine.text import figure
from pages.ui.lab.parts import result_of
from pages.ui.markup import text_table

from ..downloads import download
from ..markup import caption, notice
from ..session import language, t, words
from . import charts
from .parts import Tile, conclusion, interval, intro, seconds, tiles
from .state import choices, choose_runs, go_to, lab_scenario, open_run


def odds_section() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        intro("odds")
        runs = choose_runs()
    scenario = lab_scenario()
    if not (result := result_of("odds", (scenario, runs), partial(_work, scenario, runs))):
        return
    batch, odds, bins = result
    show_odds(odds, bins, scenario, partial(_actions, odds))
    caption(t("lab.odds.footnote", runs=odds.runs, waited=odds.waited.value))
    with st.container(horizontal=True, gap="xsmall"):
        download(t("lab.download.summary"), partial(odds_csv, odds), "lab-summary.csv", "lab-summary-csv")
        download(t("lab.download.runs"), partial(runs_csv, batch), "lab-runs.csv", "lab-runs-csv")


def show_odds(odds: Odds, bins: list[Bin], scenario: Scenario, draw_actions: Callable[[], None]) -> None:
    tiles(_headline_tiles(odds))
    conclusion(words(odds.blame()), map(words, odds.details()))
    if warning := shaky_tools_warning(scenario):
        notice(words(warning), "warning")
    with st.container(horizontal=True, gap="xsmall"):
        draw_actions()
    _times(odds, bins)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        headings, rows = odds.item_table()
        text_table(list(map(words, headings)), rows, t("lab.odds.items"))
    with right:
        _tools(odds)


def open_buttons(odds: Odds, open_seed: Callable[[int], None]) -> None:
    for name, seed in (("slowest", odds.slowest_seed), ("failed", odds.failed_seed)):
        if seed is not None and st.button(
            t(f"lab.odds.open_{name}"),
            key=f"lab-open-{name}",
            help=t("lab.odds.open_help", seed=str(seed)),
            icon=":material/play_circle:",
        ):
            open_seed(seed)


def _work(scenario: Scenario, runs: int, progress: Progress) -> tuple[Runs, Odds, list[Bin]]:
    (batch,) = run_agents([scenario], runs, progress)
    return batch, odds_of(batch), time_histogram(batch.durations, batch.outcomes)


def _headline_tiles(odds: Odds) -> list[Tile]:
    shown = [
        Tile(t(f"names.outcome.{outcome}"), percent(share.value), interval(share), outcome)
        for outcome, share in odds.outcomes.items()
        if outcome != "crashed" or share.value
    ]
    harms = {"misleading": odds.misleading, "resent_write": odds.resent_write, "wrote_twice": odds.wrote_twice}
    shown += [
        Tile(t(f"lab.measure.{name}"), percent(share.value), interval(share), "none")
        for name, share in harms.items()
        if share.value
    ]
    duration = odds.duration
    return [
        *shown,
        Tile(t("lab.measure.p95"), seconds(duration.p95), t("lab.odds.p50_p99", p50=duration.p50, p99=duration.p99)),
    ]


def _actions(odds: Odds) -> None:
    if tool := odds.costliest_tool:
        st.button(t("lab.odds.get_advice"), key="lab-get-advice", type="primary", on_click=_advise_on, args=(tool,))
    open_buttons(odds, open_run)


def _advise_on(tool: str) -> None:
    choices().tool = tool
    go_to("advice")


def _times(odds: Odds, bins: list[Bin]) -> None:
    rows: list[dict[str, object]] = [
        {"start": start, "end": end, "runs": runs, "outcome": t(f"names.outcome.{outcome}")}
        | {"span": t("lab.range", low=start, high=end)}
        for start, end, outcome, runs in bins
    ]
    for place, (name, value) in enumerate(zip(("p50", "p95", "p99"), odds.duration, strict=False)):
        rows.append({"start": value, "mark": f"{name} {seconds(value)}", "span": figure(value), "place": place})
    charts.show(charts.time_chart(language()), rows, t("lab.odds.times", **odds.duration._asdict()))


def _tools(odds: Odds) -> None:
    rows = [
        (words(tool.label), figure(tool.attempts_per_run), figure(tool.waited_per_run), percent(tool.spoiled))
        for tool in odds.tools.values()
    ]
    text_table(
        [t(f"lab.column.{name}") for name in ("tool", "attempts", "waited", "spoiled")], rows, t("lab.odds.tools")
    )
