"""The plain view's named situations, on the bundled stories or on somebody's own systems."""

from typing import Any

from ..scenario import CUSTOM_KEYS, Scenario, make_scenario
from ..stories import story_of
from ..text import Message, catalogue, say
from .bundled import Preset, presets

SITUATIONS = ("first-look", "customer-order", "search-down", "agent-guesses", "maybe-sent", "saved-copy", "all-well")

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
