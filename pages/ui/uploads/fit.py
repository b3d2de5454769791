"""The scenario that is fitted to an upload: how well it matches, and the way from it to the Lab."""

from functools import partial

import streamlit as st

from engine.fitting import HEADINGS, Fit, Upload, figure_row
from engine.scenario import Scenario, dump_scenario, with_writers
from pages.ui.markup import text_table

from .. import session
from ..downloads import download
from ..lab import charts
from ..lab import state as lab
from ..markup import caption, notice
from ..session import language, t, words
from ..shell import PAGES
from ..widgets import expander, mirror_choice, remembered

# No tool has this name.
NOBODY = ""


def show_fit(upload: Upload) -> None:
    fit = upload.fit
    st.subheader(t("fitting.page.title"), anchor=False)
    for warning in fit.warnings:
        notice(words(warning), "warning")
    for found in fit.causes:
        notice(words(found))
    check, actions = st.columns([3, 2], gap="medium")
    with actions:
        scenario = _with_answers(fit.scenario.model_copy(update={"language": language()}), upload.id)
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button(
                t("importing.page.simulate"), key="upload-simulate", type="primary", icon=":material/science:"
            ):
                _open_in_lab(scenario)
            download(t("importing.page.scenario"), partial(dump_scenario, scenario), "fitted.toml", "upload-scenario")
        caption(t("importing.page.simulate_help"))
    with check:
        _show_check(fit, upload.id)
    for note in fit.notes:
        caption(words(note))
    if (settings := expander(t("importing.page.fitted"), "upload-fitted")).open:
        settings.code(dump_scenario(scenario), language="toml", height=320)


def _with_answers(scenario: Scenario, upload_id: str) -> Scenario:
    answers = st.session_state.setdefault("upload-writers", {})
    chosen = st.multiselect(
        t("fitting.page.writers"),
        [NOBODY, *scenario.tools],
        format_func={NOBODY: t("fitting.page.nobody_writes"), **{name: name for name in scenario.tools}}.__getitem__,
        help=t("fitting.page.writers_help"),
        placeholder=t("fitting.page.writers_open"),
        select_all=False,
        **mirror_choice(
            f"upload-writers-{upload_id}", answers.get(upload_id, []), partial(answers.__setitem__, upload_id)
        ),
    )
    return with_writers(scenario, [name for name in chosen if name != NOBODY]) if chosen else scenario


def _show_check(fit: Fit, upload_id: str) -> None:
    """It starts on a tool whose figures disagree, if there is one."""
    tool = min(fit.figures, key=lambda name: all(figure.agrees is not False for figure in fit.figures[name]))
    if len(fit.figures) > 1:
        bound = remembered(f"upload-checked-{upload_id}", tool)
        tool = st.selectbox(t("importing.column.tool"), list(fit.figures), width=280, **bound)
    text_table(list(map(words, HEADINGS)), map(figure_row, fit.figures[tool]), t("fitting.check.title"))
    caption(t("fitting.check.intro"))
    if limit := fit.scenario.tool(tool).faults.rate_limit:
        lines = {
            t("lab.chart.sent"): [minute.sent for minute in fit.minutes[tool]],
            t("lab.chart.got_through"): [minute.sent - minute.rejected for minute in fit.minutes[tool]],
        }
        charts.show_minutes(lines, limit, language())


def _open_in_lab(scenario: Scenario) -> None:
    session.start_from(scenario)
    # The first tool has the most failures. The highest rate may be one call out of one.
    lab.choices().tool = scenario.tool_names[0]
    lab.go_to("advice")
    st.switch_page(PAGES["lab"])
