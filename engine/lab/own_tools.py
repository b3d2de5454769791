"""A `custom` scenario's tools as the rows of a table, and back."""

from collections.abc import Sequence
from typing import Any, TypedDict

from ..inputs import InputError, name_key, naming, quote, typed_percent
from ..scenario import (
    MAX_STEPS,
    OWN_WORKER_SUFFIX,
    Scenario,
    ToolSettings,
    Translations,
    kind_name,
    make_scenario,
    mix_text,
    typed_mix,
)
from ..text import Language, render, say

# An x is in neither: it ticks a box in English, and means no in Korean.
YES = {"yes", "y", "true", "1", "o", "✓", "✔", "예", "네"}
NO = {"no", "n", "false", "0", "", "-", "아니요", "아니오"}


class ToolRow(TypedDict, total=False):
    """`origin` is the tool's name before any edit. Through it, a renamed tool keeps what the table does not show.

    Any cell may be text, as it was typed or pasted.
    """

    origin: str | None
    name: str | None
    fact: str | None
    worker: str | None
    writes: bool | str | None
    percent: float | str | None
    failure: str | None
    latency: float | str | None
    latency_spread: float | str | None
    label: str | None


def starter(language: Language) -> Scenario:
    name, fact = (render(say(f"lab.tools.example_{part}"), language) for part in ("name", "fact"))
    tool = {"fact": fact, "failure_probability": 0.2, "latency_spread": 0.5}
    return make_scenario({"story": "custom", "language": language, "tools": {name: tool}})


def rows_of(scenario: Scenario) -> list[ToolRow]:
    return [
        ToolRow(
            origin=name,
            name=name,
            fact=_shown(tool.fact, scenario.language),
            worker=tool.worker,
            writes=tool.writes,
            percent=round(100.0 * tool.failure_probability, 9),
            failure=_kinds(tool, scenario.language),
            latency=float(tool.faults.good_latency.median),
            latency_spread=None if tool.latency_percentiles else float(tool.latency_spread),
            label=_shown(tool.label, scenario.language),
        )
        for name, tool in scenario.tools.items()
    ]


def with_rows(scenario: Scenario, rows: Sequence[ToolRow]) -> Scenario:
    """`scenario` is the one that the rows came from. Raises InputError."""
    if not rows:
        raise InputError(say("lab.tools.none_left"))
    data, origins = scenario.to_dict(), {}
    old_tools, data["tools"] = data["tools"], {}
    for number, row in enumerate(rows, 1):
        name, origin = (row.get("name") or "").strip(), row.get("origin") or ""
        if not name:
            raise InputError(say("lab.tools.needs_name", row=number))
        if name_key(name) in map(name_key, data["tools"]):
            raise InputError(say("input.twice", name=quote(name)))
        with naming(name):
            data["tools"][name] = old_tools.get(origin, {}) | _settings(row, scenario.tool(origin), scenario.language)
        origins[name_key(name)] = origin

    old_workers = data.pop("workers", {})
    team = make_scenario(data).team
    # A worker's settings follow its name or, if that is new, its first tool.
    kept = {name_key(worker): old_workers.get(worker, {}) for worker in scenario.team}
    data["workers"] = {
        worker: kept.get(
            name_key(worker),
            kept.get(name_key(_worker_of(scenario, origins[name_key(tools[0])])), {}),
        )
        for worker, tools in team.items()
    }
    if (most := max(map(len, team.values()))) > max(map(len, scenario.team.values())):
        # Or a tool that was just added would never get its turn.
        data["max_steps"] = min(MAX_STEPS, max(most, scenario.max_steps))
    return make_scenario(data)


def carried_over(rows: Sequence[ToolRow], applied: Sequence[ToolRow], made: Scenario, now: Scenario) -> list[ToolRow]:
    """Edits that are not applied yet, on top of what was changed elsewhere in the meantime.

    `applied` are the last rows that were taken, `made` is the scenario that they gave, and `now` is what became of it.
    """
    before, after = ({name_key(row["name"] or ""): row for row in rows_of(each)} for each in (made, now))
    renamed = {row.get("origin"): name_key(row.get("name") or "") for row in applied if row.get("origin")}
    carried: list[Any] = []
    taken = set()
    for row in rows:
        key = renamed.get(row.get("origin"), name_key(row.get("name") or ""))
        if key not in before or key in taken:
            carried.append({**row, "origin": None})
        elif key in after:
            changed = {column: cell for column, cell in after[key].items() if cell != before[key].get(column)}
            carried.append({**row, **changed, "origin": after[key]["origin"]})
            taken.add(key)
    return carried + [row for key, row in after.items() if key not in before]


def _settings(row: ToolRow, before: ToolSettings, language: Language) -> dict[str, Any]:
    with naming(say("lab.tools.column_percent")):
        percent = typed_percent(str(row.get("percent") or 0))
    with naming(say("lab.tools.column_writes")):
        writes = _yes_or_no(row.get("writes"))
    settings = {
        "fact": _reworded(before.fact, row.get("fact"), language),
        "label": _reworded(before.label, row.get("label"), language),
        "worker": (row.get("worker") or "").strip() or None,
        "failure_probability": round(percent / 100, 11),
        "writes": writes,
    }
    # The cells below stand for more than they show, which is kept until they are edited.
    if row.get("failure") != _kinds(before, language):
        with naming(say("lab.tools.column_failure")):
            mix = typed_mix(row.get("failure") or "") or {}
        settings |= {"failure": next(iter(mix), None), "failure_mix": mix if len(mix) > 1 else None}
    times = {key: _number(row.get(key)) for key in ("latency", "latency_spread")}
    if not before.latency_percentiles or times != {
        "latency": before.faults.good_latency.median,
        "latency_spread": None,
    }:
        settings |= times | {"latency_percentiles": None}
    return settings


def _kinds(tool: ToolSettings, language: Language) -> str:
    kinds = list(tool.faults.kinds)
    return mix_text(tool.failure_mix, language) if len(kinds) > 1 else kind_name(kinds[0], language)


def _yes_or_no(cell: object) -> bool:
    if (word := name_key(str(cell or ""))) not in YES | NO:
        raise InputError(say("input.choice", allowed=(say("lab.tools.yes"), say("lab.tools.no")), value=quote(cell)))
    return word in YES


def _number(cell: object) -> object:
    return (cell.strip() or None) if isinstance(cell, str) else cell


def _shown(wording: Translations, language: Language) -> str | None:
    return (wording.ko if language == "ko" else wording.en) or wording.en or wording.ko


def _reworded(wording: Translations, typed: str | None, language: Language) -> object:
    """Only the language on show is edited, so a translation is not lost."""
    if typed == _shown(wording, language):
        return wording.model_dump()
    return wording.model_dump() | {language: typed} if typed and wording.en != wording.ko else typed


def _worker_of(scenario: Scenario, tool: str) -> str:
    return scenario.tool(tool).worker or tool + OWN_WORKER_SUFFIX
