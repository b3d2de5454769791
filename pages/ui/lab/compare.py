"""A against B, on the same luck."""

from functools import partial

import streamlit as st

from engine.inputs import InputError, as_typed
from engine.lab import (
    SELDOM,
    SHARES,
    Comparison,
    Difference,
    Measure,
    changes_between,
    compare,
    comparison_csv,
    percent,
    points,
    run_agents,
    variants,
)
from engine.scenario import Scenario
from engine.simulation import Progress
from engine.text import figure

from .. import session
from ..downloads import download
from ..markup import caption, notice
from ..session import t, words
from ..tables import text_table
from .parts import finding, intro, seconds
from .state import OWN_CHANGE, choices, choose_runs, chosen, lab_scenario
from .waiting import result_of


def compare_section() -> None:
    intro("compare")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        _choose_variant()
        runs = choose_runs()
        if choices().variant == OWN_CHANGE:
            st.button(t("lab.compare.keep"), key="lab-keep", on_click=keep_as_a, icon=":material/push_pin:")
    try:
        a, b = _pair()
    except InputError as error:
        notice(words(error.message), "warning")
        return
    if not (changes := changes_between(a, b)):
        notice(t("lab.compare.change_something" if choices().variant == OWN_CHANGE else "lab.compare.no_change"))
        return
    if (variant := variants(a).get(choices().variant)) and variant.note:
        caption(words(variant.note))
    if comparison := result_of("compare", (a, b, runs), partial(_work, [a, b], runs)):
        _show(comparison, b)
    rows = [(setting, _written(in_a), _written(in_b)) for setting, in_a, in_b in changes]
    text_table((t("lab.compare.setting"), "A", "B"), rows, t("lab.compare.changes"))


def keep_as_a() -> None:
    choices().kept, choices().variant = lab_scenario(), OWN_CHANGE


def _choose_variant() -> None:
    titles = {OWN_CHANGE: t("lab.variant.own")}
    titles |= {name: words(variant.title) for name, variant in variants(session.scenario()).items()}
    bound = chosen("variant", titles.values(), _set_variant)
    st.selectbox(t("lab.compare.b_is"), list(titles), format_func=titles.__getitem__, width=380, **bound)


def _set_variant(name: str) -> None:
    choices().variant = name
    if name == OWN_CHANGE and not choices().kept:
        keep_as_a()


def _pair() -> tuple[Scenario, Scenario]:
    current = lab_scenario()
    if choices().variant == OWN_CHANGE:
        return (choices().kept or current).model_copy(update={"seed": current.seed}), current
    return current, current.changed(variants(current)[choices().variant].changes)


def _work(pair: list[Scenario], runs: int, progress: Progress) -> Comparison:
    return compare(*run_agents(pair, runs, progress))


def _show(comparison: Comparison, b: Scenario) -> None:
    finding(words(comparison.verdict()))
    headings = ("", "A", "B", "B − A", t("lab.column.interval"), t("lab.compare.reading"))
    rows = [
        _row(measure, difference)
        for measure, difference in comparison.differences.items()
        if measure not in SELDOM or difference.a or difference.b
    ]
    text_table(headings, rows, t("lab.compare.results", runs=comparison.runs))
    caption(t("lab.compare.footnote"))
    with st.container(horizontal=True, gap="xsmall"):
        if choices().variant != OWN_CHANGE:
            st.button(t("lab.compare.use_b"), key="lab-use-b", on_click=_use, args=(b,), icon=":material/check:")
        download(t("lab.download.csv"), partial(comparison_csv, comparison), "lab-comparison.csv", "lab-compare-csv")


def _use(b: Scenario) -> None:
    keep_as_a()
    session.set_scenario(b, preset=session.visit().preset)


def _row(measure: Measure, difference: Difference) -> list[str]:
    def level(value: float) -> str:
        return percent(value) if measure in SHARES else figure(value) if measure == "attempts" else seconds(value)

    def signed(value: float) -> str:
        size = f"{points(abs(value)):g}" if measure in SHARES else f"{abs(value):,.2f}"
        return ("+" if value > 0 else "−" if value < 0 else "") + size

    a, b, change = difference
    unit = (
        "lab.compare.points" if measure in SHARES else "lab.compare.count" if measure == "attempts" else "text.seconds"
    )
    better = change.sign > 0 if measure == "complete" else change.sign < 0
    reading = "better" if better else "worse" if change.sign else "noise" if change.value else "same"
    if measure == "stale" and change.sign:
        # A saved copy is better than a gap and worse than a fresh fact, so the count alone has no verdict.
        reading = "more" if change.sign > 0 else "fewer"
    return [
        t(f"lab.measure.{measure}"),
        level(a),
        level(b),
        t(unit, seconds=signed(change.value), value=signed(change.value)),
        t("lab.range", low=signed(change.low), high=signed(change.high)),
        t(f"lab.compare.{reading}"),
    ]


def _written(value: object) -> str:
    if value is None:
        return "–"
    return (
        str(value).lower() if isinstance(value, bool) else as_typed(value) if isinstance(value, float) else str(value)
    )
