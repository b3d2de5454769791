"""Reads what a claim is about from a side's real results."""

import logging
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ..agent import run
from ..inputs import InputError, quote, unknown_name
from ..storm import storm_figures
from ..text import Language, render, say
from ..trace import log_lines
from ..views import trace_as_json
from .expectations import Expectation
from .file_format import Claim, Take
from .lesson import Side


def reading(claim: Claim, side: Side, language: Language = "en") -> list[Any]:
    """The values that the claim points at, without nulls. Raises InputError if it points at nothing."""
    name, *keys = claim.read.split(".")
    english, values = _entries(_results(side, "en"), name), _entries(_results(side, language), name)
    # `where` is written against the English results, and picks the same entries in any language.
    values = [value for value, entry in zip(values, english, strict=True) if _matches(entry, claim.where)]
    for key in keys:
        values = [found for value in values for found in _entries(value, key)]
    return _taken(claim.take, values) if claim.take else values


def _results(side: Side, language: Language) -> dict[str, Any]:
    return _worked_out(side, "en" if side.is_storm else language)


@lru_cache(maxsize=128)
def _worked_out(side: Side, language: Language) -> dict[str, Any]:
    """What `storm --json` or `run --json` prints; for a run, also its log."""
    if side.is_storm:
        return storm_figures(side.settings)
    trace = run(side.scenario(language), listener=None)
    log = [
        {"time": line.time, "level": logging.getLevelName(line.level), "text": render(line.message, language)}
        for line in log_lines(trace)
    ]
    return trace_as_json(trace) | {"log": log}


def _entries(table: object, key: str) -> list[Any]:
    if not isinstance(table, dict):
        raise InputError(say("lessons.check.no_parts", name=quote(key)))
    if key not in table:
        raise InputError(unknown_name("input.unknown_key", key, table))
    value = table[key]
    return [entry for entry in (value if isinstance(value, list) else [value]) if entry is not None]


def _matches(entry: object, where: Mapping[str, Expectation]) -> bool:
    return all(expected.met_by(_entries(entry, key)) for key, expected in where.items())


def _taken(take: Take, values: list[Any]) -> list[Any]:
    if take == "count":
        return [len(values)]
    if take in ("first", "last"):
        return values[:1] if take == "first" else values[-1:]
    if not all(isinstance(value, int | float) for value in values):
        raise InputError(say("lessons.check.not_numbers", take=take))
    if take == "sum":
        return [sum(values)]
    return sorted(values, reverse=take == "max")[:1]
