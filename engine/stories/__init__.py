"""The stories: who works with which tools, on what data, and what follows from the findings."""

from .bundle import normal_form, sheet
from .choosing import story_of, story_of_trace
from .guidance import guidance
from .names import assistant_name, friendly_name
from .products import products_in
from .shop_tools import Query
from .story import Arguments, Finding, Lookup, Reading, RecommendationRule, Story, Tool
from .switching import with_story

__all__ = [
    "Arguments",
    "Finding",
    "Lookup",
    "Query",
    "Reading",
    "RecommendationRule",
    "Story",
    "Tool",
    "assistant_name",
    "friendly_name",
    "guidance",
    "normal_form",
    "products_in",
    "sheet",
    "story_of",
    "story_of_trace",
    "with_story",
]
