"""A `custom` scenario whose tools fail and take their time as the imported ones did."""

from dataclasses import dataclass

from ..importing import ToolSummary, some_of, too_few_warning
from ..inputs import name_key
from ..scenario import TOOL_POLICY, Scenario, ToolSettings, checksum, limits, make_scenario, masked
from ..text import Language, Message, say
from .agreement import Figure, compare
from .tool import fit_tool


@dataclass(slots=True)
class Fit:
    """By the scenario's names, `tools` has the sample behind each tool, and `figures` its observed and simulated ones.

    `notes` say where the scenario may differ from the service. `warnings` say where it is not to be relied on.
    """

    scenario: Scenario
    tools: dict[str, ToolSummary]
    figures: dict[str, list[Figure]]
    notes: list[Message]
    warnings: list[Message]


def fit_scenario(tools: list[ToolSummary], language: Language = "en") -> Fit:
    """`tools` as `summarise` orders them, so that those past the limit are the ones that fail least."""
    kept, left_out = tools[: limits.MAX_TOOLS], tools[limits.MAX_TOOLS :]
    names, fitted = _short_names([tool.name for tool in kept]), [_checked(tool) for tool in kept]
    tables = {name: table for name, (table, _) in zip(names, fitted, strict=True)}
    scenario = masked(make_scenario({"story": "custom", "language": language, "tools": tables}))

    doubted: dict[str, list[str]] = {}
    for name, settings in scenario.tools.items():
        for doubt in settings.sample.doubts if settings.sample else ():
            doubted.setdefault(doubt, []).append(name)
    # Whoever shows the fit asks which tools write.
    del doubted["may_write"]
    doubts = {
        doubt: say("input.at", key=some_of(names), problem=say(f"fitting.doubt.{doubt}"))
        for doubt, names in doubted.items()
    }
    warnings = [warning for warning in (too_few_warning(kept), doubts.pop("disagrees", None)) if warning]
    notes = list(doubts.values())
    if left_out:
        notes.append(say("fitting.left_out", names=some_of([tool.name for tool in left_out]), most=limits.MAX_TOOLS))
    if shortened := [name for name, tool in zip(names, kept, strict=True) if name != tool.name]:
        notes.append(say("fitting.shortened", names=some_of(shortened), longest=limits.MAX_NAME_LENGTH))
    return Fit(
        scenario,
        {name: tool.without_calls() for name, tool in zip(scenario.tools, kept, strict=True)},
        {name: figures for name, (_, figures) in zip(scenario.tools, fitted, strict=True)},
        notes,
        warnings,
    )


def _checked(tool: ToolSummary) -> tuple[dict[str, object], list[Figure]]:
    """The tool's table, with a `sample` that says how it fared against the log."""
    fitted = fit_tool(tool)
    settings = ToolSettings.model_validate(fitted.table)
    timeout = settings.retry.over(TOOL_POLICY).timeout
    figures = compare(fitted.evidence, settings.faults, timeout, cut_short=fitted.cut_short)
    missed = [figure for figure in figures if not figure.agrees]
    overstated = max([0, *(figure.simulated - figure.observed for figure in missed if not figure.is_time)])
    sample = {
        "calls": tool.count,
        "failures": tool.failures,
        "outages": fitted.outages,
        "overstated": round(overstated, 3),
        "doubts": ["may_write", *fitted.doubts, *(["disagrees"] if missed else [])],
        "checksum": checksum(settings),
    }
    return fitted.table | {"sample": sample}, figures


def _short_names(names: list[str]) -> list[str]:
    """Names that are the same once cut to the limit are numbered, so that they stay apart."""
    taken, result = {name_key(name) for name in names}, []
    for name in names:
        if len(name) > limits.MAX_NAME_LENGTH:
            stem = name[: limits.MAX_NAME_LENGTH - len("… 100")]
            candidates = (f"{stem}… {number}" for number in range(1, 2 * len(names) + 1))
            name = next(candidate for candidate in candidates if name_key(candidate) not in taken)
            taken.add(name_key(name))
        result.append(name)
    return result
