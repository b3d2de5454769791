"""What the visitor has typed into the form for their own assistant. It outlasts closing the form, and a reload."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st
from pydantic import TypeAdapter

from engine.presets import AssistantForm, System, form_of, scenario_from, situations, starters
from engine.scenario import Scenario

from .. import session
from ..persistence import persist
from .situations import chosen_situation, own_scenario
from .stage import run_now

# It shows the organisation's own reply at once.
FIRST_SITUATION = "customer-order"


@dataclass
class Draft:
    """With no `starter` it starts from the visitor's own systems. `edited` is None until something is typed."""

    starter: str | None = None
    edited: AssistantForm | None = None
    # What was typed before another starter was chosen.
    replaced: "Draft | None" = None


def draft() -> Draft:
    current: Draft = st.session_state.setdefault("assistant-draft", Draft())
    return current


def is_open() -> bool:
    return session.visit().plain and bool(st.session_state.get("assistant-form-open"))


def set_open(wanted: bool) -> None:
    st.session_state["assistant-form-open"] = wanted


def starter() -> str | None:
    return draft().starter or (None if own_scenario() else next(iter(starters())))


def start_from(name: str | None) -> None:
    if name:
        st.session_state["assistant-draft"] = Draft(
            name, replaced=replace(draft(), replaced=None) if draft().edited else draft().replaced
        )


def undo() -> None:
    st.session_state["assistant-draft"] = draft().replaced or draft()


def form() -> AssistantForm:
    return draft().edited or form_of(_base())


def edit(**changes: Any) -> None:
    draft().starter, draft().edited = starter(), replace(form(), **changes)


def edit_system(place: int, **changes: Any) -> None:
    systems = list(form().systems)
    systems[place] = replace(systems[place], **changes)
    edit(systems=tuple(systems))


def add_system() -> None:
    edit(systems=(*form().systems, System()))


def remove_system(place: int) -> None:
    edit(systems=form().systems[:place] + form().systems[place + 1 :])


def apply() -> None:
    """Raises InputError, and then the draft stays. Failures that were set by hand are kept."""
    new = scenario_from(form(), _base())
    if situation := FIRST_SITUATION if starter() else chosen_situation(situations(session.scenario())):
        offered = situations(new)
        new = offered.get(situation, offered[FIRST_SITUATION]).scenario
    session.start_from(new)
    run_now()
    st.session_state["assistant-draft"] = Draft()
    set_open(False)


def _base() -> Scenario:
    name = starter()
    return starters()[name].scenario.changed({("language",): session.language()}) if name else session.scenario()


def _load(text: str) -> None:
    stored = _STORED.validate_json(text)
    if stored.starter in (None, *starters()):
        st.session_state["assistant-draft"] = stored


_STORED = TypeAdapter(Draft)
persist("assistant-draft", lambda: _STORED.dump_json(draft()).decode(), _load)
persist(
    "form",
    lambda: "open" if is_open() else "",
    lambda text: set_open(text == "open"),
    address=("playground",),
    storage=None,
)
