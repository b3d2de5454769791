"""The stories: who works with which tools, on what data, and what follows from the results."""

from .bundle import normal_form, sheet
from .choosing import assistant_name, friendly_name, story_of, story_of_trace, with_story
from .shop import copy_answers
from .shop_tools import Query
from .story import Arguments, Lookup, Reading, RecommendationRule, Story, Tool, ToolResult
from .vocabulary import products_in
from .what_to_do import guidance

__all__ = [
    "Arguments",
    "Lookup",
    "Query",
    "Reading",
    "RecommendationRule",
    "Story",
    "Tool",
    "ToolResult",
    "assistant_name",
    "copy_answers",
    "friendly_name",
    "guidance",
    "normal_form",
    "products_in",
    "sheet",
    "story_of",
    "story_of_trace",
    "with_story",
]
