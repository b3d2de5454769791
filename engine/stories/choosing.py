"""The story that a scenario or a trace tells."""

import dataclasses

from ..scenario import Scenario, scenario_of
from ..trace import Trace
from .custom import custom_story
from .leave import LEAVE
from .shop import PRICE, SHOP
from .story import Story

_BUILT_IN = {"shop": SHOP, "price": PRICE, "leave": LEAVE}


def story_of(scenario: Scenario) -> Story:
    story = custom_story(scenario) if scenario.story == "custom" else _BUILT_IN[scenario.story]
    labels = {
        name: label
        for name, tool in scenario.tools.items()
        if tool.backup and (label := tool.backup.label.as_message())
    }
    return dataclasses.replace(story, backup_labels=labels) if labels else story


def story_of_trace(trace: Trace) -> Story | None:
    """None for somebody's own code, whose tools go by their own names."""
    scenario = scenario_of(trace)
    return story_of(scenario) if scenario else None
