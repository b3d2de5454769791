"""The `custom` story: the scenario's own tools, each of which confirms one fact."""

from ..scenario import OWN_WORKER_SUFFIX, Scenario, ToolSettings
from ..text import LANGUAGES, Message, literal, render, say
from .story import Arguments, Finding, Lookup, Reading, Story, Tool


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
            name: Lookup(({},), settings.guess.as_message() or say("story.guess.custom"))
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
    finding = Finding(settings.fact.as_message() or say("story.found.custom"))
    description = f"{'Carry out' if settings.writes else 'Look up'}: {settings.label.en or settings.label.ko or name}"
    return Tool(
        name,
        label,
        name,
        label,
        description,
        Arguments,
        lambda _: finding,
        settings.writes,
        settings.topic.as_message(),
    )
