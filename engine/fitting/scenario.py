"""A `custom` scenario whose tools fail and take their time as the imported ones did."""

from dataclasses import dataclass

import numpy as np

from ..importing import ToolSummary, service_name, some_of, too_few_warning
from ..inputs import name_key
from ..scenario import (
    GRAVE_DOUBTS,
    MAX_NAME_LENGTH,
    MAX_TOOLS,
    TOOL_POLICY,
    Scenario,
    ToolSettings,
    checksum,
    make_scenario,
    masked,
)
from ..simulation import Minute, limit_sentence
from ..text import Message, say
from .agreement import Figure, compare
from .tool import FittedTool, fit_tools

MOST_MINUTES = 180


@dataclass(slots=True)
class Fit:
    """By the scenario's names, `tools` has the sample behind each tool, and `figures` its observed and simulated ones.

    `minutes` has the log's busiest hours for each tool with a rate limit. `notes` say where the scenario may differ
    from the service. `warnings` say where it is not to be relied on.
    """

    scenario: Scenario
    tools: dict[str, ToolSummary]
    figures: dict[str, list[Figure]]
    minutes: dict[str, list[Minute]]
    notes: list[Message]
    warnings: list[Message]

    @property
    def causes(self) -> list[Message]:
        """Those that the log gave away: rate limits, and tools that are down together."""
        groups: dict[str, list[str]] = {}
        told = []
        for name, tool in self.scenario.tools.items():
            if limit := tool.faults.rate_limit:
                told.append(say("input.at", key=name, problem=limit_sentence(limit)))
            for label, target in ((name, tool), (service_name(name, "backup"), tool.backup)):
                if target and target.outages and target.outages.shared:
                    groups.setdefault(target.outages.shared, []).append(label)
        return told + [say("fitting.down_together", names=some_of(names)) for names in groups.values()]


def fit_scenario(tools: list[ToolSummary]) -> Fit:
    """`tools` as `summarise` orders them, so that those past the limit are the ones that fail least."""
    backup_names = {service_name(tool.name, "backup") for tool in tools}
    backups = {tool.name: tool for tool in tools if tool.name in backup_names}
    own = [tool for tool in tools if tool.name not in backups]
    kept, left_out = own[:MAX_TOOLS], own[MAX_TOOLS:]
    services = kept + [backup for tool in kept if (backup := backups.get(service_name(tool.name, "backup")))]
    fitted = {tool.name: each for tool, each in zip(services, fit_tools(services, backups), strict=True)}

    names, tables, figures = _short_names([tool.name for tool in kept]), [], []
    for tool in kept:
        table, checked = _checked(tool, fitted[tool.name])
        backup_fit = fitted.get(service_name(tool.name, "backup"))
        tables.append(table | {"backup": backup_fit and backup_fit.table})
        figures.append(checked)
    data = {"story": "custom", "tools": dict(zip(names, tables, strict=True))}
    scenario = masked(make_scenario(data))
    named = dict(zip(scenario.tools, kept, strict=True))

    doubts = _doubts(scenario)
    warnings = [too_few_warning(kept), *(doubts.pop(doubt, None) for doubt in ("disagrees", *GRAVE_DOUBTS))]
    notes = list(doubts.values())
    if left_out:
        notes.append(say("fitting.left_out", names=some_of([tool.name for tool in left_out]), most=MAX_TOOLS))
    if shortened := [name for name, tool in zip(names, kept, strict=True) if name != tool.name]:
        notes.append(say("fitting.shortened", names=some_of(shortened), longest=MAX_NAME_LENGTH))
    return Fit(
        scenario,
        {name: tool.without_calls() for name, tool in named.items()},
        dict(zip(named, figures, strict=True)),
        {name: minutes for name, tool in named.items() if (minutes := _minutes(fitted[tool.name]))},
        notes,
        list(filter(None, warnings)),
    )


def _checked(tool: ToolSummary, fitted: FittedTool) -> tuple[dict[str, object], list[Figure]]:
    """The tool's table, with a `sample` that says how it fared against the log."""
    settings = ToolSettings.model_validate(fitted.table)
    figures = compare(fitted, settings.faults, settings.retry.over(TOOL_POLICY).timeout)
    missed = [figure for figure in figures if figure.agrees is False]
    sample = {
        "calls": tool.count,
        "failures": tool.failures,
        "outages": fitted.outages,
        "overstated": round(max([0, *(figure.overstated for figure in missed)]), 3),
        "doubts": ["may_write", *fitted.doubts, *(["disagrees"] if missed else [])],
        "checksum": checksum(settings),
    }
    return fitted.table | {"sample": sample}, figures


def _doubts(scenario: Scenario) -> dict[str, Message]:
    """Each doubt once, with the tools that it concerns. Whoever shows the fit asks which tools write."""
    doubted: dict[str, list[str]] = {}
    for name, settings in scenario.tools.items():
        for doubt in settings.sample.doubts if settings.sample else ():
            doubted.setdefault(doubt, []).append(name)
    return {
        doubt: say("input.at", key=some_of(names), problem=say(f"fitting.doubt.{doubt}"))
        for doubt, names in doubted.items()
        if doubt != "may_write"
    }


def _minutes(fitted: FittedTool) -> list[Minute]:
    if not fitted.limit:
        return []
    minutes = (fitted.log.start // 60).astype(np.int64)
    # The stretch that holds the most attempts.
    busiest = int(np.argmax(np.searchsorted(minutes, minutes + MOST_MINUTES) - np.arange(len(minutes))))
    since = minutes[busiest:] - minutes[busiest]
    shown = since < MOST_MINUTES
    sent, rejected = np.bincount(since[shown]), np.bincount(since[shown], fitted.limit.rejected[busiest:][shown])
    # The last minute is seldom a whole one.
    return [Minute(minute, float(sent[minute]), float(rejected[minute])) for minute in range(max(1, len(sent) - 1))]


def _short_names(names: list[str]) -> list[str]:
    """Names that are the same once cut to the limit are numbered, so that they stay apart."""
    taken, result = {name_key(name) for name in names}, []
    for name in names:
        if len(name) > MAX_NAME_LENGTH:
            stem = name[: MAX_NAME_LENGTH - len("… 100")]
            candidates = (f"{stem}… {number}" for number in range(1, 2 * len(names) + 1))
            name = next(candidate for candidate in candidates if name_key(candidate) not in taken)
            taken.add(name_key(name))
        result.append(name)
    return result
