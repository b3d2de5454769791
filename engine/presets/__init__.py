"""Ready-made scenarios, situations and starting points."""

from .bundled import presets, starters
from .own_assistant import SITUATION_NAMES, AssistantForm, System, form_of, scenario_from, situations

__all__ = [
    "SITUATION_NAMES",
    "AssistantForm",
    "System",
    "form_of",
    "presets",
    "scenario_from",
    "situations",
    "starters",
]
