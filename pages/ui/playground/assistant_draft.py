"""What the visitor has typed into the form for their own assistant. It outlasts closing the form, and a reload."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st
from pydantic import TypeAdapter

from engine.presets import AssistantForm, System, form_of, scenario_from, situations, starters
from engine.scenario import Path, Scenario

from .. import session
from ..persistence import persist
from .stage import run_now
from .starting_points import own_scenario

# The first of these that an assistant has is played at once. It shows the organisation's own reply, if any does.
FIRST_SITUATIONS = ("all-down", "customer-order", "maybe-sent")


@dataclass
class Draft:
    """With no `starter` it starts from the visitor's own systems. `edited` is None until something is typed."""

    starter: str | None = None
    edited: AssistantForm | None = None
    # What was typed before the last click that put it away.
    replaced: "Draft | None" = None


def draft() -> Draft:
    current: Draft = st.session_state.setdefault("assistant-draft", Draft())
    if current.replaced and not (current.starter or current.edited or own_scenario()):
        # The assistant that was played has left the settings, so the form is where it lives again.
        current = st.session_state["assistant-draft"] = current.replaced
    return current


def is_form_open() -> bool:
    return session.visit().plain and bool(st.session_state.get("assistant-form-open"))


def set_open(wanted: bool) -> None:
    st.session_state["assistant-form-open"] = wanted


def starter() -> str | None:
    return draft().starter or (None if own_scenario() else next(iter(starters())))


def start_from(name: str | None) -> None:
    if name:
        _put_away(Draft(name))


def can_undo() -> bool:
    replaced = draft().replaced
    return replaced is not None and replaced.edited != form()


def undo() -> None:
    if replaced := draft().replaced:
        _put_away(replaced, keep_older=False)


def _put_away(new: Draft, *, keep_older: bool = True) -> None:
    """Go on with `new`, in a way that `undo` takes back."""
    current = draft()
    older = current.replaced if keep_older else None
    st.session_state["assistant-draft"] = replace(
        new, replaced=replace(current, replaced=None) if current.edited else older
    )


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
    systems = form().systems
    if systems[place] != System():
        edit()
        _put_away(draft())
    edit(systems=systems[:place] + systems[place + 1 :])


def apply() -> None:
    """Raises InputError, and then the draft stays. Failures that were set by hand are kept."""
    new = scenario_from(form(), _base())
    situation = (
        next(name for name in FIRST_SITUATIONS if name in situations(new)) if starter() else session.staged_situation()
    )
    if draft().edited:
        draft().edited = form_of(new)
    session.start_from(new)
    session.stage_situation(situation)
    run_now()
    _put_away(Draft())
    set_open(False)


def _base() -> Scenario:
    name = starter()
    if name is None:
        return session.scenario()
    scenario = starters()[name].scenario
    # Systems that never fail would leave the how-often table nothing to tell.
    rates: dict[Path, object] = {
        ("tools", tool, "failure_probability"): System.failure_probability for tool in scenario.tools
    }
    return scenario.changed(rates | {("language",): session.language()})


def _load(text: str) -> None:
    stored = _STORED.validate_json(text)
    if stored.starter in (None, *starters()):
        st.session_state["assistant-draft"] = stored


_STORED = TypeAdapter(Draft)
persist("assistant-draft", lambda: _STORED.dump_json(draft()).decode(), _load)
persist(
    "form",
    lambda: "open" if is_form_open() else "",
    lambda text: set_open(text == "open"),
    address=("playground",),
    storage=None,
)
