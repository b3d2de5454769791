"""Carries settings over to another story."""

from typing import Any

from ..scenario import CUSTOM_KEYS, TEAMS, Scenario, StoryName, make_scenario
from ..text import LANGUAGES, render
from .choosing import story_of
from .story import Tool


def with_story(scenario: Scenario, story: StoryName) -> Scenario:
    """Tools and workers that both stories have keep their settings. `custom` starts as a copy of the present team."""
    data = scenario.to_dict()
    tools, workers = data.get("tools", {}), data.get("workers", {})
    if story == "custom":
        present = story_of(scenario)
        data["tools"] = {
            name: _as_custom(present.tools[name]) | tools.get(name, {}) | {"worker": worker}
            for worker, names in scenario.team.items()
            for name in names
        }
    else:
        data["workers"] = {worker: workers[worker] for worker in TEAMS[story] if worker in workers}
        data["tools"] = {
            name: {key: value for key, value in tools.get(name, {}).items() if key not in CUSTOM_KEYS}
            for names in TEAMS[story].values()
            for name in names
        }
    return make_scenario(data | {"story": story, "question": None, "default_question": None})


def _as_custom(tool: Tool) -> dict[str, Any]:
    return {"label": {language: render(tool.label, language) for language in LANGUAGES}, "writes": tool.writes}
