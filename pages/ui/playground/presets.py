"""Choosing a starting point: any preset or, in the plain view, one of a few named situations."""

import streamlit as st

from engine.presets import presets

from .. import session
from ..markup import caption
from ..session import t, words
from ..widgets import mirror_choice, preset_box

SITUATIONS = ("first-look", "customer-order", "search-down", "agent-guesses", "maybe-sent", "all-well")


def preset_picker() -> None:
    name = session.visit().preset
    titles = {name: words(preset.title) for name, preset in presets().items()}
    untouched = name is not None and _is_untouched(name)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        preset_box("preset", titles, name if untouched else None, _choose)
        if name:
            preset = presets()[name]
            caption(words(preset.description) if untouched else t("playground.changed_from", title=preset.title))


def situation_picker() -> None:
    name = session.visit().preset
    chosen = name if name in SITUATIONS and _is_untouched(name) else None
    titles = {name: t(f"plain.situation.{name}") for name in SITUATIONS}
    st.pills(
        t("plain.choose"),
        SITUATIONS,
        format_func=titles.__getitem__,
        wrap=True,
        **mirror_choice("situation", chosen, _choose),
    )
    caption(t(f"plain.situation_story.{chosen}") if chosen else t("plain.own_situation"))


def _is_untouched(name: str) -> bool:
    """Another question or new luck leaves it the same situation."""
    current = session.scenario()
    same_ask = {"language": current.language, "seed": current.seed, "question": current.question}
    return presets()[name].scenario.model_copy(update=same_ask) == current


def _choose(name: str | None) -> None:
    if name:
        session.set_scenario(presets()[name].scenario, preset=name)
        session.visit().result = None
