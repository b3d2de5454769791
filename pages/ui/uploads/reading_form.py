"""Where the visitor says how to read their file: which column is which, and its encoding."""

from collections.abc import Mapping

import streamlit as st

from engine.fitting import Reading
from engine.importing import DURATION_UNITS, ENCODINGS, PICKABLE, ReadOptions, shown

from ..session import language, t
from ..upload_state import Box
from ..widgets import expander

LONGEST_HEADING = 60


def show_reading_form(box: Box, reading: Reading) -> None:
    """Open beside a refusal, and collapsed otherwise."""
    if reading.refusal:
        _show_form(box, reading)
    elif (section := expander(t("importing.choose.title"), "upload-choose")).open:
        with section:
            _show_form(box, reading)


def _show_form(box: Box, reading: Reading) -> None:
    layout, options = reading.layout, box.request.options
    with st.form("upload-reading", border=bool(reading.refusal)):
        picks, unit = dict(options.columns), options.unit
        with st.container(horizontal=True):
            if layout and any(layout.header):
                headings = {heading.strip(): shown(heading, LONGEST_HEADING) for heading in layout.header}
                for column in PICKABLE:
                    none = t("importing.choose.one_tool" if column == "tool" else "importing.choose.none")
                    heading = _select(box, column, headings | {"": none}, layout.heading(column))
                    # What was recognised is left to the reader, which also knows such a column's unit.
                    if heading != layout.heading(column) or column in layout.missing:
                        picks[column] = heading
                units = {name: t(f"importing.choose.units.{name}") for name in DURATION_UNITS}
                unit = _select(box, "unit", {"": t("importing.choose.as_written")} | units, unit or "") or None
            automatic = {"": t("importing.choose.automatic")}
            encoding = _select(box, "encoding", automatic | ENCODINGS, options.encoding or "") or None
        if st.form_submit_button(t("importing.choose.read"), key="upload-read", icon=":material/refresh:"):
            if encoding != options.encoding:
                # Another encoding may spell the headings differently, and make them recognisable.
                picks = {column: heading for column, heading in picks.items() if heading and heading.isascii()}
            box.read_again(ReadOptions(encoding, picks, unit))
            st.rerun()


def _select(box: Box, name: str, labels: Mapping[str, str], current: str) -> str:
    key, place = f"upload-pick-{name}-{box.request.id}-{language()}", list(labels).index(current)
    chosen: str = st.selectbox(t(f"importing.choose.{name}"), labels, place, labels.__getitem__, key=key, width=210)
    return chosen
