"""The plain view's named situations, on the bundled stories or on somebody's own systems."""

from typing import Any

from ..scenario import CUSTOM_KEYS, Scenario, make_scenario
from ..stories import story_of
from ..text import Message, catalogue, say
from .bundled import Preset, presets

SITUATIONS = ("first-look", "customer-order", "search-down", "agent-guesses", "maybe-sent", "saved-copy", "all-well")

_DOWN = {"failure_probability": 1}


def situations(own: Scenario | None = None) -> dict[str, Preset]:
    """With a custom scenario, each plays on its systems. One that needs a kind of system that it lacks is left out."""
    if own is None or own.story != "custom":
        return {name: _named(name, presets()[name].scenario) for name in SITUATIONS}

    lookups = [name for name, tool in own.tools.items() if not tool.writes]
    writes = [name for name, tool in own.tools.items() if tool.writes]
    first, last = (lookups or writes)[0], (lookups or writes)[-1]
    # By situation: the system that it is about, and what happens to that system.
    troubles: dict[str, tuple[str, dict[str, Any]]] = {
        "first-look": (last, {"script": ["connection"], "failure_probability": 0.8}),
        "customer-order": (last, _DOWN | {"failure": "timeout" if lookups else "connection"}),
        "search-down": (first, {"outage": [0, 600]}),
        "agent-guesses": (last, _DOWN),
        "all-well": (first, {}),
    }
    if writes:
        troubles["maybe-sent"] = writes[0], _DOWN | {"failure": "lost_reply"}
    if lookups:
        troubles["saved-copy"] = last, _DOWN | {"saved_copy": {"age": 7200}}
    return {name: _on_own_systems(own, name, *troubles[name]) for name in SITUATIONS if name in troubles}


def _on_own_systems(own: Scenario, name: str, system: str, trouble: dict[str, Any]) -> Preset:
    data = own.to_dict()
    kept = ("story", "language", "seed", "max_steps", "question", "default_question", "assistant")
    elsewhere = {"script": ["connection"], "failure_probability": 0.2} if name == "first-look" else {}
    tools = {
        tool: {key: table[key] for key in CUSTOM_KEYS if key in table} | (trouble if tool == system else elsewhere)
        for tool, table in data["tools"].items()
    }
    scenario = make_scenario(
        {key: data[key] for key in kept if key in data}
        | {"tools": tools, "retry": {"base_delay": 1, "timeout": 2}}
        | {"defences": {"describe_failures": name != "agent-guesses"}}
    )
    return _named(name, scenario, story_of(own).tools[system].label)


def _named(name: str, scenario: Scenario, system: Message | None = None) -> Preset:
    def words(table: str) -> Message:
        own_key = f"own_assistant.{table}.{name}"
        return say(own_key, system=system) if system and own_key in catalogue("en") else say(f"plain.{table}.{name}")

    return Preset(words("situation"), words("situation_story"), scenario)
