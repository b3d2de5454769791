"""Scenarios as TOML files and as tokens for links, and without their secrets, which is how every run starts."""

from collections.abc import Iterator
from pathlib import Path

import tomli_w

from ..inputs import SettingsTable, name_key, pack, parse_toml, read_file, unpack
from ..text import redact, redact_wording
from . import limits
from .model import Scenario, make_scenario
from .tables import wordings


def load_scenario(path: Path) -> Scenario:
    return parse_scenario(read_file(path))


def parse_scenario(content: bytes | str) -> Scenario:
    return make_scenario(parse_toml(content))


def dump_scenario(scenario: Scenario) -> str:
    return tomli_w.dumps(masked(scenario).to_dict())


def scenario_token(scenario: Scenario) -> str:
    return pack(masked(scenario).to_dict())


def scenario_from_token(token: str) -> Scenario:
    return make_scenario(unpack(token))


_ROOM_FOR_SUFFIXES = 12


def masked(scenario: Scenario) -> Scenario:
    # Most have no secret, and building one anew would be a quarter of the cost of a run.
    if all(redact(text) == text for text in (*_texts_in(scenario), *scenario.team)):
        return scenario
    data = scenario.model_dump(exclude_defaults=True)
    # Texts are cut to their limits again, since a mask can be longer than the secret that it replaces.
    for table, key in wordings(scenario, data):
        table[key] = {language: redact_wording(text)[: limits.MAX_TEXT_LENGTH] for language, text in table[key].items()}
    if scenario.question:
        data["question"] = redact(scenario.question)[: limits.MAX_QUESTION_LENGTH]
    if scenario.story == "custom":
        tool_names, worker_names = _masked_names(list(scenario.tools)), _masked_names(list(scenario.team))
        for worker, tools in scenario.team.items():
            for name in tools:
                if worker_names[worker] != worker or tool_names[name] != name:
                    data["tools"][name]["worker"] = worker_names[worker]
        data["tools"] = {tool_names[name]: tool for name, tool in data["tools"].items()}
        data["workers"] = {worker_names[name]: worker for name, worker in data.get("workers", {}).items()}
    return make_scenario(data)


def _texts_in(value: object) -> Iterator[str]:
    """Every text that was given, and every name of a table."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, SettingsTable):
        for key in value.model_fields_set:
            yield from _texts_in(getattr(value, key))
    elif isinstance(value, dict):
        for name, entry in value.items():
            yield name
            yield from _texts_in(entry)


def _masked_names(names: list[str]) -> dict[str, str]:
    """Names that differ only in their secrets are numbered, so that they stay apart."""
    result = {name: name for name in names}
    for name in names:
        if redact(name) != name:
            stem = redact(name)[: limits.MAX_NAME_LENGTH - _ROOM_FOR_SUFFIXES]
            taken = {name_key(other) for other in result.values()}
            candidates = (stem, *(f"{stem} {number}" for number in range(2, len(names) + 2)))
            result[name] = next(candidate for candidate in candidates if name_key(candidate) not in taken)
    return result
