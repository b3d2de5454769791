"""Ready-made changes to compare a scenario with, and what differs between any two."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...resilience import Policy
from ...scenario import MAX_ATTEMPTS, MAX_SECONDS, Path, Scenario, ToolSettings
from ...simulation import NOTICEABLE, chance_too_slow
from ...stories import story_of
from ...text import Message, say
from ..advice.backups import same_quality

_RETRY_CHANGES: dict[str, tuple[str, Callable[[Policy], object]]] = {
    "one_more_retry": ("attempts", lambda policy: min(MAX_ATTEMPTS, policy.attempts + 1)),
    "no_retries": ("attempts", lambda _: 1),
    "double_delay": ("base_delay", lambda policy: min(MAX_SECONDS, 2 * policy.base_delay)),
    "full_jitter": ("jitter", lambda _: "full"),
    "half_timeout": ("timeout", lambda policy: policy.timeout and policy.timeout / 2),
}


class Variant(NamedTuple):
    title: Message
    changes: dict[Path, object]
    note: Message | None = None


class Change(NamedTuple):
    setting: str
    a: object
    b: object


def variants(scenario: Scenario) -> dict[str, Variant]:
    def for_every_tool(key: str, value: Callable[[Policy], object]) -> dict[Path, object]:
        return {("tools", tool, "retry", key): value(scenario.tool_policy(tool)) for tool in scenario.tool_names}

    def flipped(path: Path, is_on: bool, name: Message) -> Variant:
        title = say("lab.variant.switch_off" if is_on else "lab.variant.switch_on", name=name)
        return Variant(title, {path: not is_on})

    tools, settings = story_of(scenario).tools, {name: scenario.tool(name) for name in scenario.tool_names}
    failing = {name: tool for name, tool in settings.items() if _can_fail(tool, scenario.tool_policy(name))}
    backups: dict[Path, object] = {
        ("tools", name, "backup"): same_quality(tool) for name, tool in failing.items() if not tool.backup
    }
    copies: dict[Path, object] = {
        ("tools", name, "saved_copy"): {}
        for name, tool in failing.items()
        if not tool.saved_copy and not tools[name].writes
    }
    return {
        **{
            name: Variant(say(f"lab.variant.{name}"), for_every_tool(*change))
            for name, change in _RETRY_CHANGES.items()
        },
        "add_backup": Variant(say("lab.variant.add_backup"), backups, say("lab.backup.in_comparison")),
        "add_saved_copy": Variant(say("lab.variant.add_saved_copy"), copies),
        "parallel": flipped(("parallel",), scenario.parallel, say("settings.field.parallel")),
        **{
            name: flipped(("defences", name), is_on, say(f"settings.defence.{name}"))
            for name, is_on in scenario.defences
        },
    }


def changes_between(a: Scenario, b: Scenario) -> list[Change]:
    """Under the names that a scenario file gives them. Seed and language are left out, since both runs share them."""
    of_a, of_b = dict(_flattened(_in_effect(a))), dict(_flattened(_in_effect(b)))
    return [Change(key, of_a.get(key), of_b.get(key)) for key in of_a | of_b if of_a.get(key) != of_b.get(key)]


def _can_fail(tool: ToolSettings, policy: Policy) -> bool:
    too_slow = chance_too_slow(tool.faults.good_latency, policy.time_allowed(0)) >= NOTICEABLE
    return bool(tool.failure_probability or tool.script or tool.outage or tool.outages or too_slow)


def _tool_in_effect(scenario: Scenario, name: str) -> dict[str, Any]:
    """Another source is one line that says it is there, and one for each setting that is not its default."""
    tool = scenario.tool(name)
    table = tool.model_dump(mode="json") | {"retry": dataclasses.asdict(scenario.tool_policy(name))}
    for key, source in (("backup", tool.backup), ("saved_copy", tool.saved_copy)):
        given = source.model_dump(mode="json", exclude_defaults=True) if source else {}
        table |= {key: source is not None, **dict(_flattened(given, f"{key}."))}
    return table


def _in_effect(scenario: Scenario) -> dict[str, Any]:
    tools = {name: _tool_in_effect(scenario, name) for name in scenario.tool_names}
    workers = {name: scenario.worker(name).model_dump(mode="json") for name in scenario.team}
    rest = scenario.model_dump(mode="json", exclude={"seed", "language", "retry"})
    return rest | {"tools": tools, "workers": workers}


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
