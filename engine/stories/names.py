"""Friendly names for the targets of a run."""

from ..scenario import scenario_of
from ..text import Message, literal, say
from ..trace import Layer, Source, Trace
from .story import Story


def friendly_name(story: Story | None, layer: Layer, target: str, source: Source = "tool") -> Message:
    """A target that the story lacks, or an imported one with no story, goes by its own name."""
    if source == "backup" and story and target in story.backup_labels:
        return story.backup_labels[target]
    if source != "tool":
        return say(f"story.source.{source}", tool=friendly_name(story, layer, target))
    if layer in ("planner", "synthesizer"):
        return say(f"names.layer.{layer}")
    if story and layer == "tool" and target in story.tools:
        return story.tools[target].label
    if story and layer == "worker" and target in story.worker_labels:
        return story.worker_labels[target]
    return literal(target)


def assistant_name(trace: Trace) -> Message | None:
    scenario = scenario_of(trace)
    return scenario.assistant.name.as_message() if scenario else None
