"""An organisation's own assistant, as the plain view's short form holds it and as a scenario."""

import itertools
from dataclasses import dataclass
from typing import Any

from ..inputs import InputError, name_key, quote
from ..scenario import AssistantSettings, Scenario, ToolSettings, Translations, checked_name, make_scenario
from ..stories import with_story
from ..text import Language, render, say


@dataclass(frozen=True)
class System:
    """It `tells` one fact. `topic` is what a customer calls that, such as "your claim"."""

    name: str = ""
    tells: str = ""
    changes: bool = False
    topic: str = ""


@dataclass(frozen=True)
class AssistantForm:
    name: str = ""
    question: str = ""
    systems: tuple[System, ...] = ()
    reply: str = ""
    next_step: str = ""
    contact: str = ""


def form_of(scenario: Scenario) -> AssistantForm:
    """In the scenario's language."""
    own, language = _as_own(scenario), scenario.language
    systems = tuple(
        System(
            _shown(tool.label, language) or name, _shown(tool.fact, language), tool.writes, _shown(tool.topic, language)
        )
        for name, tool in own.tools.items()
    )
    wording = {key: _shown(text, language) for key, text in own.assistant}
    return AssistantForm(question=own.question or _shown(own.default_question, language), systems=systems, **wording)


def scenario_from(form: AssistantForm, base: Scenario) -> Scenario:
    """`base` with the form's words. A system that keeps its name keeps its faults. Raises InputError."""
    own, language = _as_own(base), base.language
    data = own.to_dict()
    systems = _filled_in(form.systems)
    tools = {
        name: _tool(system, own.tools.get(name, ToolSettings()), language)
        for name, system in zip(_tool_names(systems, own), systems, strict=True)
    }
    data |= {
        "question": None,
        "default_question": _reworded(own.default_question, form.question, language),
        "assistant": {
            key: _reworded(getattr(own.assistant, key), getattr(form, key), language)
            for key in AssistantSettings.model_fields
        },
        "tools": tools,
    }
    # A worker's settings go with its last tool.
    team = make_scenario(data | {"workers": {}}).team
    return make_scenario(
        data | {"workers": {name: table for name, table in data.get("workers", {}).items() if name in team}}
    )


def _filled_in(systems: tuple[System, ...]) -> list[System]:
    """Without the rows that were left blank."""
    names = [name_key(system.name) for system in systems]
    for number, system in enumerate(systems, 1):
        if names[number - 1] and names.count(names[number - 1]) > 1:
            raise InputError(say("input.twice", name=quote(system.name)))
        if not system.name.strip() and (system.tells.strip() or system.topic.strip()):
            raise InputError(say("own_assistant.input.unnamed", number=number))
    if filled := [system for system in systems if system.name.strip()]:
        return filled
    raise InputError(say("own_assistant.input.no_systems"))


def _tool_names(systems: list[System], own: Scenario) -> list[str]:
    """A system that `own` has keeps its tool's name, and a new one gets a name that no other tool has."""
    known = {name_key(_shown(tool.label, own.language) or name): name for name, tool in own.tools.items()}
    taken, names = set(map(name_key, own.tools)), []
    for system in systems:
        new = (checked_name(f"{system.name} {number}" if number > 1 else system.name) for number in itertools.count(1))
        names.append(known.get(name_key(system.name)) or next(name for name in new if name_key(name) not in taken))
        taken.add(name_key(names[-1]))
    return names


def _tool(system: System, before: ToolSettings, language: Language) -> dict[str, Any]:
    table = before.model_dump(exclude_defaults=True) | {
        "label": _reworded(before.label, system.name, language),
        "fact": _reworded(before.fact, system.tells, language),
        "topic": _reworded(before.topic, system.topic, language),
        "writes": system.changes,
    }
    if system.tells.strip() != _shown(before.fact, language):
        table["guess"] = None  # It was written to contradict the old fact.
    if system.changes:
        table["saved_copy"] = None
    return table


def _as_own(scenario: Scenario) -> Scenario:
    return scenario if scenario.story == "custom" else with_story(scenario, "custom")


def _shown(wording: Translations, language: Language) -> str:
    return render(wording.as_message(), language)


def _reworded(before: Translations, typed: str, language: Language) -> object:
    """A translation is kept only while the text that it translates is."""
    return before.model_dump() if typed.strip() == _shown(before, language) else typed
