"""The visitor's own tools, in a table that they edit."""

import json
import secrets
from dataclasses import dataclass, field
from typing import Any, cast

import pandas as pd
import streamlit as st

from engine.inputs import InputError, as_typed
from engine.lab import ToolRow, carried_over, rows_of, starter, with_rows
from engine.scenario import FAILURES, Scenario, kind_name
from engine.stories import with_story
from engine.text import Message, redact

from .. import session
from ..markup import caption, notice
from ..persistence import persist
from ..session import language, t
from .parts import intro
from .state import go_to

# In pixels. Together they fit beside the sidebar of a screen 1280 wide.
WIDTHS = {
    "name": 105, "fact": 130, "worker": 65, "writes": 55, "percent": 70,
    "failure": 120, "latency": 65, "latency_spread": 60, "label": 75,
}  # fmt: skip
NUMBERS = ("percent", "latency", "latency_spread")


@dataclass
class _Draft:
    """The editor reports its edits against `shown`, which therefore stays as it is while the editor is on the page.

    `rows` has those edits in it, even ones that were refused. `applied` are the last that were taken, and `made` is
    the scenario that they gave.
    """

    source: Scenario
    made: Scenario
    shown: list[ToolRow]
    rows: list[ToolRow]
    applied: list[ToolRow]
    problem: Message | None = None
    key: str = field(default_factory=lambda: f"lab-tools-{secrets.token_hex(4)}")


def own_tools_section() -> None:
    intro("tools")
    if session.scenario().story != "custom":
        _offer_a_start()
        return
    draft = _draft()
    st.data_editor(
        pd.DataFrame(map(_cells, draft.shown), columns=list(WIDTHS)).astype("string"),
        num_rows="dynamic",
        hide_index=True,
        column_config=_columns(),
        placeholder="",
        key=draft.key,
        on_change=_take_edits,
        args=(draft,),
        alt=t("lab.title.tools"),
    )
    if draft.problem:
        notice(t("lab.tools.not_applied", problem=draft.problem), "warning")
    caption(f"{t('lab.tools.how')} {t('lab.tools.kinds', kinds=_kind_names())}")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button(t("lab.tools.to_advice"), key="lab-to-advice", type="primary", on_click=go_to, args=("advice",))
        st.button(t("lab.tools.to_odds"), key="lab-to-odds", on_click=go_to, args=("odds",))
        st.page_link("app.py", label=t("lab.tools.to_playground"), icon=":material/play_circle:")


def _offer_a_start() -> None:
    def start(scenario: Scenario) -> None:
        session.start_from(scenario)
        session.visit().result = None

    with st.container(horizontal=True, gap="xsmall"):
        fresh, copy = starter(language()), with_story(session.scenario(), "custom")
        st.button(t("lab.tools.start_fresh"), key="lab-start-fresh", type="primary", on_click=start, args=(fresh,))
        st.button(t("lab.tools.start_copy"), key="lab-start-copy", on_click=start, args=(copy,))
    caption(t("lab.tools.start_note"))


def _draft() -> _Draft:
    scenario = session.scenario()
    draft: _Draft | None = st.session_state.get("lab-draft")
    stored = st.session_state.pop("lab-stored-rows", [])
    # After a reload. The rows belong to these tools unless the address has brought others.
    if {row.get("origin") for row in stored} & scenario.tools.keys():
        _apply(draft := _Draft(scenario, scenario, stored, stored, rows_of(scenario)))
        scenario = session.scenario()
    if draft and draft.made == scenario:
        if draft.key not in st.session_state:
            # The editor was away, and has forgotten its edits.
            draft = _Draft(draft.source, scenario, draft.rows, draft.rows, draft.applied, draft.problem)
    elif draft and draft.problem and draft.made.tools.keys() & scenario.tools.keys():
        draft = _caught_up(draft)
    else:
        rows = rows_of(scenario)
        draft = _Draft(scenario, scenario, rows, rows, rows)
    st.session_state["lab-draft"] = draft
    return draft


def _caught_up(draft: _Draft) -> _Draft:
    """A slider has moved, or the language has changed, under edits that are not applied yet."""
    scenario = session.scenario()
    rows = carried_over(draft.rows, draft.applied, draft.made, scenario)
    draft = _Draft(scenario, scenario, rows, rows, rows_of(scenario))
    _apply(draft)
    return draft


def _take_edits(draft: _Draft) -> None:
    edits = st.session_state[draft.key]
    kept = [
        {**row, **edits["edited_rows"].get(place, {})}
        for place, row in enumerate(draft.shown)
        if place not in edits["deleted_rows"]
    ]
    draft.rows = cast("list[ToolRow]", [*kept, *edits["added_rows"]])
    if draft.made == session.scenario():
        _apply(draft)
    else:
        # The click on a slider that ended the edit came with it.
        st.session_state["lab-draft"] = _caught_up(draft)


def _apply(draft: _Draft) -> None:
    try:
        session.set_scenario(with_rows(draft.source, draft.rows), preset=session.visit().preset)
        draft.made, draft.applied, draft.problem = session.scenario(), draft.rows, None
    except InputError as error:
        draft.problem = error.message


def _pending_text() -> str:
    draft: _Draft | None = st.session_state.get("lab-draft")
    rows = st.session_state.get("lab-stored-rows")
    if draft and draft.problem:
        rows = carried_over(draft.rows, draft.applied, draft.made, draft.made)
    return json.dumps(redact(rows)) if rows else ""


persist("lab-table", _pending_text, lambda text: st.session_state.update({"lab-stored-rows": json.loads(text or "[]")}))


def _kind_names() -> tuple[str, ...]:
    return tuple(kind_name(kind, language()) for kind in FAILURES)


def _cells(row: ToolRow) -> dict[str, object]:
    def text(cell: object) -> object:
        if isinstance(cell, bool):
            return t("lab.tools.yes" if cell else "lab.tools.no")
        return as_typed(cell) if isinstance(cell, float) else cell

    return {column: text(cell) for column, cell in row.items()}


def _columns() -> dict[str, Any]:
    """All are text. A number column turns "25%" into 0.25, and a list or a checkbox drops a paste without a word."""
    defaults = {"writes": t("lab.tools.no"), "percent": "20", "failure": _kind_names()[0], "latency": "0.3"}
    own_help = ("name", "percent", "failure", "writes")
    return {
        name: st.column_config.TextColumn(
            t(f"lab.tools.column_{name}"),
            help=t(
                f"lab.tools.help_{name}" if name in own_help else f"settings.field_help.{name}", kinds=_kind_names()
            ),
            width=width,
            alignment="right" if name in NUMBERS else None,
            default=defaults.get(name),
        )
        for name, width in WIDTHS.items()
    }
