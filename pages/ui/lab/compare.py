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
    Variant,
    are_comparable,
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
from engine.stories import story_of
from engine.text import figure
from pages.ui.lab.parts import result_of
from pages.ui.markup import text_table

from .. import session
from ..downloads import download
from ..markup import caption, notice
from ..session import t, words
from ..widgets import mirror, mirror_choice
from .parts import conclusion, intro, seconds
from .state import choose_runs, lab_scenario

OWN_CHANGE = "own"


def compare_section() -> None:
    """It opens on the visitor's latest change, wherever that was made, and otherwise on one more retry."""
    intro("compare")
    now = lab_scenario()
    earlier, offered = _earlier(now), variants(now)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        name = _choose_variant(now, offered, OWN_CHANGE if earlier else "one_more_retry")
        runs = choose_runs()
        if name == OWN_CHANGE:
            bound = mirror("lab-keep", session.visit().kept is not None, partial(_keep, earlier or now))
            st.toggle(t("lab.compare.keep"), **bound)
    try:
        a, b = (earlier or now, now) if name == OWN_CHANGE else (now, now.changed(offered[name].changes))
    except InputError as error:
        notice(words(error.message), "warning")
        return
    if not (changes := changes_between(a, b)):
        notice(t("lab.compare.change_something" if name == OWN_CHANGE else "lab.compare.no_change"))
        return
    if name != OWN_CHANGE and offered[name].note:
        caption(words(offered[name].note))
    if comparison := result_of("compare", (a, b, runs), partial(_work, [a, b], runs)):
        _show(comparison, None if name == OWN_CHANGE else b)
    shown = (change.on_screen(story_of(b)) for change in changes)
    rows = [(words(setting), _written(in_a), _written(in_b)) for setting, in_a, in_b in shown]
    text_table((t("lab.compare.setting"), "A", "B"), rows, t("lab.compare.changes"))


def _earlier(now: Scenario) -> Scenario | None:
    """The session forgets both when it starts from other settings. Editing the table of tools can outdate them too."""
    for settings in filter(None, (session.visit().kept, session.visit().before)):
        if are_comparable(settings, now) and changes_between(settings, now):
            return settings.model_copy(update={"seed": now.seed, "language": now.language})
    return None


def _keep(a: Scenario, is_on: bool) -> None:
    session.visit().kept = a if is_on else None


def _choose_variant(now: Scenario, offered: dict[str, Variant], default: str) -> str:
    """A choice holds for the settings that it was made for."""

    def pick(name: str) -> None:
        st.session_state["lab-picked"] = name, now

    picked, picked_for = st.session_state.get("lab-picked", (default, None))
    name: str = picked if picked_for == now else default
    titles = {OWN_CHANGE: t("lab.variant.own")} | {key: words(variant.title) for key, variant in offered.items()}
    bound = mirror_choice(f"lab-variant-{hash(tuple(titles.values()))}", name, pick)
    st.selectbox(t("lab.compare.b_is"), list(titles), format_func=titles.__getitem__, width=380, **bound)
    return name


def _work(pair: list[Scenario], runs: int, progress: Progress) -> Comparison:
    return compare(*run_agents(pair, runs, progress))


def _show(comparison: Comparison, proposed: Scenario | None) -> None:
    conclusion(words(comparison.verdict()))
    headings = ("", "A", "B", "B − A", t("lab.column.interval"), t("lab.compare.reading"))
    rows = [
        _row(measure, difference)
        for measure, difference in comparison.differences.items()
        if measure not in SELDOM or difference.a or difference.b
    ]
    text_table(headings, rows, t("lab.compare.results", runs=comparison.runs))
    caption(t("lab.compare.footnote"))
    with st.container(horizontal=True, gap="xsmall"):
        if proposed:
            st.button(t("lab.compare.use_b"), key="lab-use-b", on_click=_use, args=(proposed,), icon=":material/check:")
        download(t("lab.download.csv"), partial(comparison_csv, comparison), "lab-comparison.csv", "lab-compare-csv")


def _use(b: Scenario) -> None:
    session.visit().kept = None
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
    if isinstance(value, bool):
        return t("lab.tools.yes" if value else "lab.tools.no")
    return as_typed(value) if isinstance(value, float) else str(value)
