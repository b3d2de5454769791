"""An organisation's own assistant: the short form that describes it, and the named situations that play on it."""

import itertools
from dataclasses import dataclass
from typing import Any

from ..inputs import InputError, name_key, quote
from ..scenario import CUSTOM_KEYS, AssistantSettings, Scenario, ToolSettings, Translations, checked_name, make_scenario
from ..stories import story_of, with_story
from ..text import Language, Message, catalogue, render, say
from .bundled import Preset, presets


@dataclass(frozen=True)
class System:
    """It `tells` one fact. `topic` is what a customer calls that, such as "your claim"."""

    name: str = ""
    tells: str = ""
    changes: bool = False
    topic: str = ""
    # Of one try, on a usual day.
    failure_probability: float = 0.1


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
            name=_shown(tool.label, language) or name,
            tells=_shown(tool.fact, language),
            changes=tool.writes,
            topic=_shown(tool.topic, language),
            failure_probability=tool.failure_probability,
        )
        for name, tool in own.tools.items()
    )
    wording = {key: _shown(text, language) for key, text in own.assistant}
    return AssistantForm(question=own.question or _shown(own.default_question, language), systems=systems, **wording)


def scenario_from(form: AssistantForm, base: Scenario) -> Scenario:
    """`base` with the form's words. A system that keeps its name keeps its other faults. Raises InputError."""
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
        "failure_probability": system.failure_probability,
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


SITUATIONS = ("first-look", "customer-order", "search-down", "agent-guesses", "maybe-sent", "saved-copy", "all-well")
# An own assistant may have one more.
SITUATION_NAMES = (*SITUATIONS, "all-down")

_Troubles = dict[str, dict[str, Any]]
_DOWN: dict[str, Any] = {"failure_probability": 1}
_OUT = {"outage": [0, 600]}


def situations(own: Scenario | None = None) -> dict[str, Preset]:
    """With a custom scenario, each plays on its systems. One that needs a kind of system that it lacks is left out."""
    if own is None or own.story != "custom":
        return {name: _named(name, presets()[name].scenario) for name in SITUATIONS}

    lookups = [name for name, tool in own.tools.items() if not tool.writes]
    writes = [name for name, tool in own.tools.items() if tool.writes]
    first, last, write = (lookups or writes)[0], (lookups or writes)[-1], (writes or lookups)[0]
    flaky = {"script": ["connection"], "failure_probability": 0.2}
    # By situation: the system that it is about, and what happens to which systems.
    troubles: dict[str, tuple[str, _Troubles]] = {
        "first-look": (last, dict.fromkeys(own.tools, flaky) | {last: flaky | {"failure_probability": 0.8}}),
        "customer-order": (last, {last: _DOWN | {"failure": "timeout"}}),
        "search-down": (first, {first: _OUT}),
        "all-down": (first, dict.fromkeys(own.tools, _DOWN)),
        "agent-guesses": (last, {last: _DOWN}),
        "maybe-sent": (write, {write: _DOWN | {"failure": "lost_reply"}}),
        "saved-copy": (last, {last: _DOWN | {"saved_copy": {"age": 7200}}}),
        "all-well": (first, {}),
    }
    has_own_wording = own.assistant.reply.as_message() or own.assistant.next_step.as_message()
    is_possible = {
        # A write that gets no reply is the request that may have gone through.
        "customer-order": lookups,
        # Beside a write, the organisation's own wording is used only when that write fails too.
        "all-down": lookups and writes and has_own_wording,
        "maybe-sent": writes,
        "saved-copy": lookups,
    }
    return {name: _on_own_systems(own, name, *troubles[name]) for name in troubles if is_possible.get(name, True)}


def _on_own_systems(own: Scenario, name: str, system: str, troubles: _Troubles) -> Preset:
    data = own.to_dict()
    kept = ("story", "language", "seed", "question", "default_question", "assistant")
    tools = {
        tool: {key: table[key] for key in CUSTOM_KEYS if key in table} | troubles.get(tool, {})
        for tool, table in data["tools"].items()
    }
    # A worker that ran out of steps would never reach the system that the caption names.
    max_steps = max(own.max_steps, *map(len, own.team.values()))
    scenario = make_scenario(
        {key: data[key] for key in kept if key in data}
        | {"tools": tools, "max_steps": max_steps, "retry": {"base_delay": 1, "timeout": 2}}
        | {"defences": {"describe_failures": name != "agent-guesses"}}
    )
    return _named(name, scenario, story_of(own).tools[system].label)


def _named(name: str, scenario: Scenario, system: Message | None = None) -> Preset:
    def words(table: str) -> Message:
        own_key = f"own_assistant.{table}.{name}"
        return say(own_key, system=system) if system and own_key in catalogue("en") else say(f"plain.{table}.{name}")

    return Preset(words("situation"), words("situation_story"), scenario)
