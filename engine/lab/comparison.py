"""A against B: the figures, the ready-made changes that make a B, and the settings that differ.

Both run on the same luck, so each run is compared with its twin and most of the noise cancels.
"""

import dataclasses
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from ..inputs import as_typed
from ..resilience import Policy
from ..scenario import MAX_ATTEMPTS, MAX_SECONDS, Path, Scenario, ToolSettings
from ..simulation import NOTICEABLE, Z_95, Estimate, Flags, Floats, chance_too_slow, mean, percentile
from ..stories import Story, story_of
from ..text import LANGUAGES, Message, catalogue, literal, say, to_csv
from .advice.outlook import same_quality
from .runs import Result, Runs
from .wording import points

Measure = Literal["complete", "stale", "failed", "misleading", "wrote_twice", "mean_time", "p95", "attempts", "waited"]

# Shown only where they occur.
SELDOM: tuple[Measure, ...] = ("stale", "failed", "misleading", "wrote_twice")
SHARES: tuple[Measure, ...] = ("complete", *SELDOM)
RESAMPLES = 400

_HOLDS: dict[Measure, Callable[[Result], bool]] = {
    "complete": lambda result: result.outcome == "complete",
    "stale": lambda result: bool(result.stale),
    "failed": lambda result: result.outcome in ("none", "crashed"),
    "misleading": lambda result: result.misleading,
    "wrote_twice": lambda result: result.wrote_twice,
}


class Difference(NamedTuple):
    a: float
    b: float
    change: Estimate


@dataclass(frozen=True, slots=True)
class Comparison:
    runs: int
    differences: dict[Measure, Difference]
    identical: bool

    def verdict(self) -> Message:
        """One sentence: complete answers first, then any harm that really differs, then time."""
        if self.identical:
            return say("lab.verdict.identical", runs=self.runs)
        complete = self.differences["complete"].change
        low, high = sorted((abs(complete.low), abs(complete.high))) if complete.sign else complete[1:]
        answers = say(
            f"lab.verdict.complete.{_direction(complete) if complete.value else 'equal'}",
            points=points(abs(complete.value)),
            low=points(low),
            high=points(high),
        )
        time, harms = self.differences["mean_time"].change, {harm: self._clause(harm) for harm in SELDOM}
        if self.differences["failed"].change.value == -complete.value:
            # It would only say the same from the other side.
            harms["failed"] = None
        return say(
            "lab.verdict.sentence",
            answers=answers,
            stale=harms["stale"],
            failed=harms["failed"],
            misleading=harms["misleading"],
            wrote_twice=harms["wrote_twice"],
            time=say(f"lab.verdict.time.{_direction(time)}", seconds=abs(time.value)),
        )

    def _clause(self, harm: Measure) -> Message | None:
        change = self.differences[harm].change
        if not change.sign:
            return None
        return say(f"lab.verdict.{harm}.{_direction(change)}", points=points(abs(change.value)))


def compare(a: Runs, b: Runs) -> Comparison:
    shares = {measure: (a.each(holds), b.each(holds)) for measure, holds in _HOLDS.items()}
    times = np.array(a.durations), np.array(b.durations)
    differences: dict[Measure, Difference] = {
        **{measure: _of_shares(*pair) for measure, pair in shares.items()},
        "mean_time": _of_means(*times),
        "p95": _of_p95s(*times),
        "attempts": _of_means(np.array(a.attempts), np.array(b.attempts)),
        "waited": _of_means(np.array(a.waits), np.array(b.waits)),
    }
    same_costs = (a.durations, a.attempts, a.waits) == (b.durations, b.attempts, b.waits)
    same_results = a.outcomes == b.outcomes and all(np.array_equal(*pair) for pair in shares.values())
    return Comparison(len(a), differences, same_costs and same_results)


def _direction(change: Estimate) -> str:
    return {1: "more", 0: "noise", -1: "less"}[change.sign]


def _of_shares(a: Flags, b: Flags) -> Difference:
    """Agresti and Min's interval for pairs: half a run is added to each of the four ways that a pair can end."""
    gained, lost = int(np.count_nonzero(b & ~a)), int(np.count_nonzero(a & ~b))
    total, change = len(a) + 2, (gained - lost) / len(a)
    middle = (gained - lost) / total
    reach = Z_95 * math.sqrt(gained + lost + 1 - (gained - lost) ** 2 / total) / total
    interval = Estimate(change, max(-1.0, middle - reach), min(1.0, middle + reach))
    return Difference(float(a.mean()), float(b.mean()), interval)


def _of_means(a: Floats, b: Floats) -> Difference:
    # Rounded as the clock is, or the last bit of a float could pass for a real difference.
    return Difference(float(a.mean()), float(b.mean()), mean(np.round(b - a, 9)))


def _of_p95s(a: Floats, b: Floats) -> Difference:
    """A percentile has no formula for pairs, so the pairs are resampled."""
    generator = np.random.default_rng(0)
    picks = (generator.integers(len(a), size=len(a)) for _ in range(RESAMPLES))
    changes = np.array([percentile(b[pick], 0.95) - percentile(a[pick], 0.95) for pick in picks])
    of_a, of_b = percentile(a, 0.95), percentile(b, 0.95)
    return Difference(of_a, of_b, Estimate(of_b - of_a, percentile(changes, 0.025), percentile(changes, 0.975)))


_RETRY_CHANGES: dict[str, tuple[str, Callable[[Policy], object]]] = {
    "one_more_retry": ("attempts", lambda policy: min(MAX_ATTEMPTS, policy.attempts + 1)),
    "no_retries": ("attempts", lambda _: 1),
    "double_delay": ("base_delay", lambda policy: min(MAX_SECONDS, 2 * policy.base_delay)),
    "full_jitter": ("jitter", lambda _: "full"),
    "half_timeout": ("timeout", lambda policy: policy.timeout and policy.timeout / 2),
}


# Both runs share the first two. The rest are listed as they take effect, for each tool and worker.
_NOT_LISTED = {"seed", "language", "retry", "tools", "workers"}


class Variant(NamedTuple):
    title: Message
    changes: dict[Path, object]
    note: Message | None = None


class Change(NamedTuple):
    """`path` is where a scenario file has the setting."""

    path: Path
    a: object
    b: object

    def on_screen(self, story: Story) -> tuple[Message, object, object]:
        """Under the sidebar's names, where a file's 3 attempts are 2 retries."""
        *tables, key = self.path
        a, b = self.a, self.b
        if key == "attempts":
            key, (a, b) = "retries", (count - 1 if isinstance(count, int) else None for count in (a, b))
        owners: list[Message | str] = []
        if tables[:1] in (["tools"], ["workers"]):
            kind, name, *tables = tables
            owners.append(story.tools[name].label if kind == "tools" else story.worker_labels.get(name, name))
        owners += [_table_name(table) for table in tables if table not in ("retry", "defences")]
        label = f"settings.{'defence' if tables == ['defences'] else 'field'}.{key}"
        setting = say(label) if label in catalogue("en") else literal(key)
        return say("lab.compare.setting_of", owners=tuple(owners), setting=setting) if owners else setting, a, b


def _table_name(table: str) -> Message | str:
    keys = (f"names.layer.{table}", f"player.source.{table}", f"settings.field.{table}")
    return next((say(key) for key in keys if key in catalogue("en")), table)


def variants(scenario: Scenario) -> dict[str, Variant]:
    def for_every_tool(key: str, value: Callable[[Policy], object]) -> dict[Path, object]:
        return {("tools", tool, "retry", key): value(scenario.tool_policy(tool)) for tool in scenario.tool_names}

    def flipped(path: Path, is_on: bool, name: Message) -> Variant:
        title = say("lab.variant.switch_off" if is_on else "lab.variant.switch_on", name=name)
        return Variant(title, {path: not is_on})

    tools = story_of(scenario).tools
    backups: dict[Path, object] = {("tools", name, "backup"): table for name, table in backups_for(scenario).items()}
    copies: dict[Path, object] = {
        ("tools", name, "saved_copy"): {}
        for name, tool in failing_tools(scenario).items()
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


def are_comparable(a: Scenario, b: Scenario) -> bool:
    """Whether B is A with other settings. With other tools, a difference would say nothing about any change."""
    return (a.story, set(a.tool_names)) == (b.story, set(b.tool_names))


def changes_between(a: Scenario, b: Scenario) -> list[Change]:
    of_a, of_b = _in_effect(a, unlike=b), _in_effect(b, unlike=a)
    return [Change(key, of_a.get(key), of_b.get(key)) for key in of_a | of_b if of_a.get(key) != of_b.get(key)]


def what_changed(a: Scenario, b: Scenario) -> Message:
    """In a few words, such as "Web search retries 2 → 3"."""
    changes = changes_between(a, b)
    if not changes:
        # A default that every tool overrides.
        return say("playground.change.nothing")
    first, *others = changes
    if others and all((other.path[-1], other.a, other.b) == (first.path[-1], first.a, first.b) for other in others):
        return _in_words(first._replace(path=first.path[-1:]), story_of(b))
    told = _in_words(first, story_of(b))
    return say("playground.change.and_more", first=told, count=len(others)) if others else told


def _in_words(change: Change, story: Story) -> Message:
    setting, a, b = change.on_screen(story)
    match change.path:
        case ("tools", tool, "retry", "attempts" | "base_delay" as slider):
            return say(
                f"playground.change.{slider}", tool=story.tools[tool].label, a=_value(slider, a), b=_value(slider, b)
            )
        case ("tools", tool, "failure_probability") if isinstance(a, int | float) and isinstance(b, int | float):
            return say("playground.change.chance", tool=story.tools[tool].label, a=f"{100 * a:g}%", b=f"{100 * b:g}%")
    key = change.path[-1]
    if key in LANGUAGES or isinstance(a, list) or isinstance(b, list):
        # Wording and lists are too long for the line.
        named = change._replace(path=change.path[:-1]) if key in LANGUAGES else change
        return say("playground.change.edited", setting=named.on_screen(story)[0])
    return say("playground.change.other", setting=setting, a=_value(key, a), b=_value(key, b))


def _value(key: str, value: object) -> Message | str:
    if value is None:
        return say("playground.change.unset")
    if isinstance(value, bool):
        return say("playground.change.on" if value else "playground.change.off")
    if f"names.{key}.{value}" in catalogue("en"):
        return say(f"names.{key}.{value}")
    return as_typed(value) if isinstance(value, float) else str(value)


def failing_tools(scenario: Scenario) -> dict[str, ToolSettings]:
    tools = {name: scenario.tool(name) for name in scenario.tool_names}
    return {name: tool for name, tool in tools.items() if _can_fail(tool, scenario.tool_policy(name))}


def backups_for(scenario: Scenario) -> dict[str, dict[str, Any]]:
    """A `backup` table for each tool that can fail and has none."""
    return {name: same_quality(tool) for name, tool in failing_tools(scenario).items() if not tool.backup}


def _can_fail(tool: ToolSettings, policy: Policy) -> bool:
    too_slow = chance_too_slow(tool.faults.good_latency, policy.time_allowed(0)) >= NOTICEABLE
    return bool(
        tool.failure_probability or tool.script or tool.outage or tool.all_outages or tool.rate_limit or too_slow
    )


def _in_effect(scenario: Scenario, unlike: Scenario) -> dict[Path, object]:
    """Without the tables that are the same in `unlike`, since a slider waits for this."""
    differing = {key for key, value in scenario if key not in _NOT_LISTED and value != getattr(unlike, key)}
    settings = dict(_flattened(scenario.model_dump(mode="json", include=differing))) if differing else {}
    same_defaults = scenario.retry == unlike.retry
    for name in scenario.tool_names:
        tool = scenario.tool(name)
        if same_defaults and name in unlike.tool_names and tool == unlike.tool(name):
            continue
        policy = scenario.tool_policy(name)
        retry = {setting.name: getattr(policy, setting.name) for setting in dataclasses.fields(policy)}
        table = tool.model_dump(mode="json") | {"retry": retry}
        # Another source is one line that says it is there, and one for each setting that is not its default.
        sources = {"backup": tool.backup, "saved_copy": tool.saved_copy}
        settings.update(_flattened(table | {key: bool(source) for key, source in sources.items()}, "tools", name))
        for key, source in sources.items():
            if source:
                settings.update(_flattened(source.model_dump(mode="json", exclude_defaults=True), "tools", name, key))
    for name in scenario.team:
        if name not in unlike.team or scenario.workers.get(name) != unlike.workers.get(name):
            settings.update(_flattened(scenario.worker(name).model_dump(mode="json"), "workers", name))
    return settings


def _flattened(table: dict[str, Any], *parents: str) -> Iterator[tuple[Path, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, *parents, key)
        else:
            yield (*parents, key), value


def comparison_csv(comparison: Comparison) -> bytes:
    rows = [(name, a, b, *change, comparison.runs) for name, (a, b, change) in comparison.differences.items()]
    return to_csv(("measure", "a", "b", "b_minus_a", "low_95", "high_95", "runs"), rows)
