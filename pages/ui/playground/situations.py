"""The plain view's starting points: a few named situations, on the bundled stories or on the visitor's own systems."""

import streamlit as st

from engine.presets import Preset, presets, situations
from engine.scenario import Scenario

from .. import session
from ..session import t, words
from ..widgets import mirror_choice
from .stage import run_now


def own_scenario() -> Scenario | None:
    """The visitor's settings, if their systems are their own."""
    scenario = session.scenario()
    is_own = scenario.story == "custom" and not any(map(session.is_preset, presets()))
    return scenario if is_own else None


def chosen_situation(offered: dict[str, Preset]) -> str | None:
    return next((name for name, situation in offered.items() if session.are_current(situation.scenario)), None)


def choose_situation() -> str:
    """Returns the description of the one that is chosen."""
    own = own_scenario()
    offered = situations(own)
    chosen = chosen_situation(offered)
    titles = {name: words(situation.title) for name, situation in offered.items()}

    def choose(name: str | None) -> None:
        if name:
            # From one situation to the next on the same systems, nothing is lost that would need an undo.
            (session.return_to if own and chosen else session.start_from)(offered[name].scenario)
            run_now()

    st.pills(
        t("playground.situation"),
        list(titles),
        format_func=lambda name: titles[name],
        label_visibility="collapsed",
        wrap=True,
        **mirror_choice(f"situation-{hash(tuple(titles.values()))}", chosen, choose),
    )
    return words(offered[chosen].description) if chosen else t("playground.own_situation")
