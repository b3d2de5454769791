"""Stands between a model and the tools: checks each call, makes it, and words the result."""

from pydantic import ValidationError

from ..stories import Finding, friendly_name
from ..text import Message, say
from ..trace import Reason, Row
from . import sentences
from .context import Context
from .model import Brief, Observation, ToolCall
from .sources import Sources


class UnknownToolError(Exception):
    """The model named a tool that this worker does not have."""


class ArgumentsError(Exception):
    """The model's arguments do not fit the tool."""


class StepLimitError(Exception):
    """The worker has used all its steps."""


async def dispatch(context: Context, brief: Brief, call: ToolCall, parent: Row) -> Observation:
    """A tool's failure comes back as a sentence. It is raised only when `catch_tool_errors` is off."""
    tool = next((tool for tool in brief.tools if tool.name == call.tool), None)
    if tool is None:
        sentence = say("run.sentence.unknown_tool", tools=tuple(tool.name for tool in brief.tools))
        return _turn_down(context, call, parent, UnknownToolError(), sentence, "permanent_error")
    try:
        arguments = tool.arguments.model_validate(call.arguments)
    except ValidationError as invalid:
        problems = tuple(".".join(map(str, error["loc"])) or "arguments" for error in invalid.errors()[:5])
        sentence = say("run.sentence.bad_arguments", tool=tool.name, problems=problems)
        return _turn_down(context, call, parent, ArgumentsError(), sentence, "permanent_error")

    sources = Sources(context, tool, arguments, parent, _shown_arguments(call))
    try:
        found = await sources.ask()
    except Exception:
        if not context.scenario.defences.catch_tool_errors:
            context.escaped[parent.id] = _why(sources)
            raise
        found = None

    row = sources.row
    observation = Observation(call, row.result or sentences.BLANK, row.step, source=row.source)
    if isinstance(found, Finding):
        observation.finding = found
        if tool.writes:
            context.receipts.append(observation)
    elif row.outcome == "empty":
        who = friendly_name(context.story, "tool", tool.name, row.source)
        observation.reason, observation.why = "no_results", say("run.why.no_results", who=who)
    else:
        observation.reason, observation.why = sources.failures[-1][0], _why(sources)
        observation.finding, observation.copy = found.finding if found else None, found
    return observation


def refuse_step(context: Context, call: ToolCall, parent: Row) -> Observation:
    sentence = sentences.for_step_limit(context.scenario.max_steps)
    return _turn_down(context, call, parent, StepLimitError(), sentence, "step_limit")


def _why(sources: Sources) -> Message:
    return say("text.sentences", parts=tuple(why for _, why in sources.failures))


def _turn_down(
    context: Context, call: ToolCall, parent: Row, error: Exception, sentence: Message, reason: Reason
) -> Observation:
    """The tool is not run. The same call would be just as wrong a second time, so it is never retried."""
    recorder = context.recorder
    row = recorder.begin("tool", call.tool, step=recorder.next_step(), parent=parent, args=_shown_arguments(call))
    recorder.fail(row, error, sentence, "permanent")
    why = say("run.why.step_limit" if reason == "step_limit" else "run.why.bad_call")
    return Observation(call, sentence, row.step, reason=reason, why=why)


def _shown_arguments(call: ToolCall) -> dict[str, object]:
    return call.arguments if isinstance(call.arguments, dict) else {"unreadable": str(call.arguments)}
