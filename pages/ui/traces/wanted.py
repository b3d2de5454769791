"""What the visitor asks the Traces page for: a run by its id, or the upload. The address says which."""

from dataclasses import dataclass

import streamlit as st

from engine.inputs import InputError
from engine.store import trace_id_in

from ..persistence import persist
from ..stored_runs import ID_PARAMETER


@dataclass
class Wanted:
    section: str = "find"
    trace_id: str = ""
    # It stays out of the address: it may be a secret that was pasted by mistake.
    not_an_id: str = ""

    @property
    def text(self) -> str:
        return self.trace_id or self.not_an_id


def wanted() -> Wanted:
    current: Wanted = st.session_state.setdefault("traces-wanted", Wanted())
    return current


def want(text: str) -> None:
    current = wanted()
    try:
        current.section, current.trace_id, current.not_an_id = "find", trace_id_in(text), ""
    except InputError:
        current.trace_id, current.not_an_id = "", text.strip()


def show_section(name: str) -> None:
    wanted().section = "upload" if name == "upload" else "find"


persist(
    "show",
    lambda: "upload" if wanted().section == "upload" else "",
    show_section,
    address=("traces",),
)
persist(
    ID_PARAMETER,
    lambda: wanted().trace_id if wanted().section == "find" else "",
    want,
    address=("traces",),
    storage=None,
)
