"""The settings that a lesson or a challenge holds: those of a scenario file or a storm file."""

from collections.abc import Mapping
from typing import Any

from ..inputs import name_key, validate
from ..scenario import Scenario, make_scenario, masked
from ..text import Language, render
from .file_format import Words


def scenario_in(language: Language, settings: Mapping[str, Any]) -> Scenario:
    """Unlike a scenario file, they may give the question in both languages."""
    settings = {**settings, "language": language}
    if isinstance(question := settings.get("question"), dict):
        settings["question"] = render(validate(Words, question).message, language)
    return masked(make_scenario(settings))


def merged(shared: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    both = dict(shared)
    for key, value in own.items():
        spelling = next((known for known in shared if name_key(known) == name_key(key)), key)
        below = shared.get(spelling)
        both[spelling] = merged(below, value) if isinstance(below, dict) and isinstance(value, dict) else value
    return both
