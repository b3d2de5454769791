"""The story that a scenario tells, and the names in it. In the `custom` story each tool confirms one fixed fact."""

import dataclasses
from typing import Any

from ..scenario import (
    CUSTOM_KEYS,
    OWN_WORKER_SUFFIX,
    TEAMS,
    Scenario,
    StoryName,
    ToolSettings,
    make_scenario,
    scenario_of,
)
from ..text import LANGUAGES, Message, literal, render, say
from ..trace import Layer, Source, Trace
from .leave import LEAVE
from .shop import PRICE, SHOP
from .story import Arguments, Lookup, Reading, Story, Tool, ToolResult


def custom_story(scenario: Scenario) -> Story:
    team = scenario.team
    tools = {name: _tool(name, settings) for name, settings in scenario.tools.items()}
    question = scenario.default_question.as_message() or say("story.question.custom")
    reading = Reading(
        tasks={
            worker: say("story.task.custom", tools=tuple(tools[name].label for name in names))
            for worker, names in team.items()
        },
        lookups={
            name: Lookup(({},), settings.guess.as_message() or say("story.guess.unwritten"))
            for name, settings in scenario.tools.items()
        },
        notice=_fixed_facts(scenario, question),
    )
    # The names that the app itself gives are translated. Any other is the user's own word.
    known = {name + OWN_WORKER_SUFFIX: say("story.worker.own", tool=tool.label) for name, tool in tools.items()}
    known["assistant"] = say("story.worker.assistant")
    labels = {worker: known.get(worker, literal(worker)) for worker in team}
    return Story(team, tools, labels, (question,), lambda _question, _language: reading)


def _fixed_facts(scenario: Scenario, own_question: Message) -> Message | None:
    """Nothing here reads a question, so the answer to any but the story's own has to say so."""
    if scenario.question in (None, *(render(own_question, language) for language in LANGUAGES)):
        return None
    if not scenario.default_question.as_message():
        return say("story.notice.question_unread")
    return say("story.notice.fixed_facts", question=own_question)


def _tool(name: str, settings: ToolSettings) -> Tool:
    label = settings.label.as_message() or literal(name)
    result = ToolResult(settings.fact.as_message() or say("story.found.unwritten"))
    description = f"{'Carry out' if settings.writes else 'Look up'}: {settings.label.en or settings.label.ko or name}"
    return Tool(
        name,
        label,
        name,
        label,
        description,
        Arguments,
        lambda _: result,
        settings.writes,
        settings.topic.as_message(),
    )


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
