"""The last answer that was kept of a tool."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from ..resilience import ToolError
from ..scenario import Scenario
from ..stories import Arguments, Finding, Tool
from ..text import Language, Message, render
from .figures import values_in
from .model import SavedCopy


def saved_copy(scenario: Scenario, tool: Tool, arguments: Arguments) -> SavedCopy | None:
    """None if the tool keeps no copy, or has never had an answer to this request."""
    settings = scenario.tool(tool.name).saved_copy
    try:
        fresh = tool.function(arguments) if settings else None
    except ToolError:
        return None
    if not settings or not fresh:
        return None
    if text := settings.fact.as_message():
        facts = _facts_in(text, fresh, tool.item, scenario.language)
        return SavedCopy(dataclasses.replace(fresh, text=text, facts=facts), settings.age, fresh)
    return SavedCopy(fresh, settings.age, fresh)


def _facts_in(text: Message, fresh: Finding, item: str, language: Language) -> Mapping[str, Any]:
    """The facts with the item's own one read from `text`: 41 from "Fit 5: 41 in stock". None are guessed."""
    if isinstance(fresh.facts.get(item), Message):
        return {**fresh.facts, item: text}
    words = render(text, language).casefold().replace(str(fresh.facts.get("product", "")).casefold(), "")
    figures = values_in(words)
    for name, other in fresh.facts.items():
        if name != item and len(figures) > 1 and other in figures:
            figures.remove(other)
    return {**fresh.facts, item: float(figures[0])} if item in fresh.facts and len(figures) == 1 else {}
