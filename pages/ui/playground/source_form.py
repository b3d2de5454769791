"""A tool's backup and its saved copy."""

import streamlit as st

from engine.scenario import TOOL_POLICY, Scenario
from engine.stories import story_of

from ..session import t
from ..widgets import mirror
from .fields import Fields
from .target_form import fault_fields, main_sliders, retry_fields, wording_field


def source_fields(fields: Fields, scenario: Scenario, tool: str) -> None:
    settings, inherited = scenario.tool(tool), scenario.retry.over(TOOL_POLICY)
    _table_switch(fields, "backup", settings.backup is not None)
    if settings.backup:
        backup = fields.under("backup")
        wording_field(backup, "label", settings.backup.label)
        main_sliders(backup, settings.backup, inherited)
        fault_fields(backup, settings.backup)
        retry_fields(backup.under("retry"), scenario.backup_policy(tool), inherited)
    if story_of(scenario).tools[tool].writes:
        return
    _table_switch(fields, "saved_copy", settings.saved_copy is not None)
    if settings.saved_copy:
        copy = fields.under("saved_copy")
        copy.number("age", settings.saved_copy.age)
        wording_field(copy, "fact", settings.saved_copy.fact, "copy_field")


def _table_switch(fields: Fields, table: str, is_on: bool) -> None:
    """An empty table is a source with every default."""
    bound = mirror(f"{fields.key}-has-{table}", is_on, lambda on: fields.set(table, {} if on else None))
    st.toggle(t(f"settings.field.{table}"), help=t(f"settings.field_help.{table}"), **bound)
