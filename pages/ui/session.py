"""One visitor's state. The scenario here is the truth, and widgets only mirror it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import streamlit as st

from engine.lab import are_comparable
from engine.own_code import ServedAgent
from engine.packs import QUESTIONS_A_DAY
from engine.presets import SITUATION_NAMES, presets, situations
from engine.scenario import Path, Scenario, ScenarioTrace, masked
from engine.text import Language, Message, Value, render, say

OPENING_PRESET = next(iter(presets()))


class Scene(NamedTuple):
    """What the plain view plays while the settings stay as they are: a situation, or a row of the how-often table."""

    name: str
    scenario: Scenario


@dataclass
class Visit:
    scenario: Scenario
    # The preset that the settings started from.
    preset: str | None
    plain: bool = False
    result: ScenarioTrace | None = None
    # What is shown until the visitor presses Run. It is shared between visitors, and never stored.
    example: ScenarioTrace | None = None
    # The run that was on show before this one.
    earlier_run: ScenarioTrace | None = None
    scene: Scene | None = None
    questions_a_day: int = QUESTIONS_A_DAY
    # How many changes were made since the last fresh start.
    edits: int = 0
    # The visitor's own settings, if a fresh start has replaced them.
    replaced: Scenario | None = None
    # The settings before their latest change, to compare with. A fresh start has none.
    before: Scenario | None = None
    # The settings that the Lab goes on comparing with through several changes. A fresh start has none.
    kept: Scenario | None = None
    # Whether the settings hold work of the visitor's, which a fresh start would lose.
    has_own_settings: bool = False
    # Why a widget's input was not taken, by the widget's key.
    refusals: dict[str, Message] = field(default_factory=dict)


def visit() -> Visit:
    try:
        current: Visit = st.session_state["visit"]
    except KeyError:
        opening = _in_language(opening_scenario(), browser_language())
        current = st.session_state["visit"] = Visit(opening, None if ServedAgent.current else OPENING_PRESET)
    return current


def opening_scenario() -> Scenario:
    return ServedAgent.current.opening if ServedAgent.current else presets()[OPENING_PRESET].scenario


def browser_language() -> Language:
    return "ko" if (st.context.locale or "").lower().partition("-")[0] == "ko" else "en"


def language() -> Language:
    return visit().scenario.language


def t(key: str, /, **values: Value) -> str:
    """A catalogue's text in the visitor's language."""
    return render(say(key, **values), language())


def words(message: Message | None) -> str:
    return render(message, language())


def scenario() -> Scenario:
    return visit().scenario


def change(changes: Mapping[Path, object]) -> None:
    """Change some settings, as `Scenario.changed` does. On InputError nothing has changed."""
    current = visit()
    new = masked(current.scenario.changed(changes))
    if changes.keys() == {("seed",)}:
        # Other luck is no other setting, so what is compared stays, on the new luck.
        current.before = current.before and current.before.model_copy(update={"seed": new.seed})
    elif new != current.scenario:
        current.before, current.has_own_settings = current.scenario, True
    current.scenario, current.scene = new, None
    current.edits += 1


def set_scenario(new: Scenario, *, preset: str | None = None) -> None:
    """Take on an edited copy of the settings. The visitor keeps their language."""
    current = visit()
    current.preset, current.has_own_settings, current.scene = preset, True, None
    current.edits += 1
    current.refusals.clear()
    if not are_current(new):
        current.before, current.scenario = current.scenario, masked(_in_language(new, language()))


def start_from(new: Scenario) -> None:
    """Replace the settings with others, in a way that `undo` takes back."""
    current, before = visit(), scenario()
    # A moved slider must not push the visitor's own tools out of reach.
    holds_tools = current.replaced is not None and current.replaced.story == "custom" != before.story
    if current.has_own_settings and not holds_tools and not are_current(new):
        current.replaced = before
    return_to(new)


def undo() -> None:
    """Settings of the visitor's own that this puts away can be brought back in the same way."""
    current = visit()
    if earlier := current.replaced:
        current.replaced = current.scenario if current.has_own_settings else None
        return_to(earlier)


def return_to(earlier: Scenario) -> None:
    """Take on settings as they were at some time. The run on show is not theirs, so it goes."""
    current = visit()
    if not are_current(earlier):
        current.result = current.example = None
    set_scenario(earlier)
    current.before = current.kept = None
    current.edits = 0
    current.preset = next((name for name in presets() if is_preset(name)), None)
    current.has_own_settings = current.preset is None and not are_current(opening_scenario())


def set_language(new: Language) -> None:
    current = visit()
    current.scenario = _in_language(current.scenario, new)
    current.before = current.before and _in_language(current.before, new)


def set_plain(plain: bool) -> None:
    visit().plain = plain


def are_current(settings: Scenario) -> bool:
    """Whether these are the visitor's settings, in whichever language."""
    return _are_alike(settings, scenario())


def is_preset(name: str) -> bool:
    return are_current(presets()[name].scenario)


def before() -> Scenario | None:
    """The settings before their latest change. With other tools or another question, a run is no earlier one."""
    current = visit()
    earlier, now = current.before, current.scenario
    is_twin = earlier and earlier != now and earlier.question == now.question and are_comparable(earlier, now)
    return earlier if is_twin else None


def on_stage() -> Scenario:
    """What Run plays."""
    current = visit()
    return _in_language(current.scene.scenario, language()) if current.scene and current.plain else current.scenario


def is_on_stage(settings: Scenario) -> bool:
    return _are_alike(settings, on_stage())


def stage_situation(name: str) -> None:
    """Play it on the visitor's own systems, which keep their failure rates. An unknown name stages nothing."""
    situation = situations(scenario()).get(name) if scenario().story == "custom" else None
    visit().scene = Scene(name, situation.scenario) if situation else None


def staged_situation() -> str:
    """Its name, or "" if none is on stage."""
    scene = visit().scene
    return scene.name if scene and visit().plain and scene.name in SITUATION_NAMES else ""


def open_in_playground(new: Scenario) -> None:
    start_from(new)
    st.switch_page("app.py")


def _are_alike(settings: Scenario, others: Scenario) -> bool:
    return _in_language(settings, others.language) == others


def _in_language(settings: Scenario, wanted: Language) -> Scenario:
    return settings if settings.language == wanted else settings.model_copy(update={"language": wanted})
