"""Choosing a preset or, in the plain view, a named situation, and taking that back."""

import streamlit as st

from engine.presets import presets, situations
from engine.scenario import Scenario

from .. import session
from ..session import t, words
from ..widgets import mirror_choice, preset_box
from .stage import run_now


def preset_picker() -> None:
    """The Lab's row. It has no description, since that tells of a single run."""
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        choose_preset()
        undo_button()


def choose_preset() -> None:
    name = session.visit().preset
    titles = {name: words(preset.title) for name, preset in presets().items()}
    changed = t("playground.changed", title=presets()[name].title) if name else None
    preset_box("preset", titles, untouched_preset(), lambda name: session.start_from(presets()[name].scenario), changed)


def preset_description() -> str:
    """It tells how the preset's own run goes, which another seed or question may change."""
    name = untouched_preset()
    return words(presets()[name].description) if name else ""


def undo_button() -> None:
    if can_undo():
        st.button(t("playground.undo"), key="undo", type="tertiary", icon=":material/undo:", on_click=session.undo)


def can_undo() -> bool:
    replaced = session.visit().replaced
    return replaced is not None and not session.are_current(replaced)


def untouched_preset() -> str | None:
    name = session.visit().preset
    return name if name and session.is_preset(name) else None


def own_scenario() -> Scenario | None:
    """The visitor's settings, if their systems are their own."""
    scenario = session.scenario()
    is_own = scenario.story == "custom" and not any(map(session.is_preset, presets()))
    return scenario if is_own else None


def choose_situation() -> str:
    """Returns the description of what is on stage."""
    own, scene = own_scenario(), session.visit().scene
    offered = situations(own)
    chosen = session.staged_situation() or next(
        (name for name, situation in offered.items() if not scene and session.are_current(situation.scenario)), None
    )
    titles = {name: words(situation.title) for name, situation in offered.items()}

    def choose(name: str | None) -> None:
        if name:
            if own:
                session.stage_situation(name)
            else:
                session.start_from(offered[name].scenario)
            run_now()

    st.pills(
        t("playground.situation"),
        list(titles),
        format_func=lambda name: titles[name],
        label_visibility="collapsed",
        wrap=True,
        **mirror_choice(f"situation-{hash(tuple(titles.values()))}", chosen, choose),
    )
    if chosen:
        return words(offered[chosen].description)
    return t("playground.watching", option=t(f"odds.option.{scene.name}")) if scene else t("playground.own_situation")
