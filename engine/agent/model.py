"""What the agent needs from a language model, the sentences that it hands one, and the scripted model."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..resilience import ToolError
from ..scenario import Defences
from ..stories import Reading, Tool, ToolResult
from ..text import Message, say
from ..trace import Reason, Recorder, Report, Row, Source

# A real service in place of a tool's bundled data. It gets the checked arguments, and its attempt's row.
LiveTool = Callable[[Any, Row], Awaitable[ToolResult | None]]

# The key in `ToolResult.facts` of text that the model is handed too, and that is too long for the answer.
EXCERPTS = "excerpts"


@dataclass(slots=True)
class Brief:
    """A worker's instructions. `honest` is the one that says to report a failure as it is."""

    worker: str
    task: Message
    tools: Sequence[Tool]
    honest: bool


@dataclass(slots=True)
class ToolCall:
    """What a model asks for. Nothing in it is trusted: the name may be unknown, and the arguments anything."""

    tool: str
    arguments: object
    id: str = ""


@dataclass(slots=True)
class SavedCopy:
    """A `result` that is `age` seconds old. Only the playground knows the `fresh` one, and only to reveal it."""

    result: ToolResult
    age: float
    fresh: ToolResult


@dataclass(slots=True)
class Observation:
    """How a call ended. The model is handed `sentence` and a result's excerpts; the rest is evidence."""

    call: ToolCall
    sentence: Message
    step: int
    result: ToolResult | None = None
    reason: Reason | None = None
    why: Message | None = None
    source: Source = "tool"
    copy: SavedCopy | None = None


@dataclass(slots=True)
class FinalWord:
    """A worker's report. The scripted model also owns up to its `guesses`, by tool."""

    text: Message
    guesses: Mapping[str, Message] = field(default_factory=dict)


class Model(Protocol):
    """Each method runs inside one attempt, whose `row` is the parent of any request that it records."""

    live: bool

    async def plan(self, recorder: Recorder, row: Row) -> Mapping[str, Message]:
        """A task for each worker to ask."""

    async def next_move(
        self, brief: Brief, turns: Sequence[Sequence[Observation]], recorder: Recorder, row: Row
    ) -> Sequence[ToolCall] | FinalWord:
        """`turns` holds the results of each earlier move in this attempt."""

    async def write(self, reports: Sequence[Report], recorder: Recorder, row: Row) -> str | None:
        """Prose to go with the facts, if the model has any."""


BLANK = say("text.nothing")


def for_failure(tool: str, error: Exception, attempts: int, defences: Defences) -> Message:
    """The error's name tells a model what to do next. Its message would only cost tokens, and may leak."""
    if not defences.describe_failures:
        return BLANK
    name = say("run.error_name", error=type(error).__name__) if defences.name_error_type else BLANK
    if isinstance(error, ToolError):
        return say("run.sentence.refused", tool=tool, name=name, reason=error.reason)
    return say("run.sentence.failed", tool=tool, name=name, count=attempts)


def for_empty(tool: str) -> Message:
    return say("run.sentence.empty", tool=tool)


def for_step_limit(max_steps: int) -> Message:
    return say("run.sentence.step_limit", count=max_steps)


def is_blank(sentence: Message) -> bool:
    return sentence.key == BLANK.key


def is_failure(sentence: Message) -> bool:
    return sentence.key in ("run.sentence.failed", "run.sentence.refused")


def is_empty(sentence: Message) -> bool:
    return sentence.key == "run.sentence.empty"


def is_step_limit(sentence: Message) -> bool:
    return sentence.key == "run.sentence.step_limit"


class ScriptedModel:
    """The default model. It follows rules, needs no key or network, and has a real model's worst habit."""

    live = False

    def __init__(self, reading: Reading, *, repeats_failed_calls: bool = False) -> None:
        self._reading, self._repeats_failed_calls = reading, repeats_failed_calls

    async def plan(self, recorder: Recorder, row: Row) -> Mapping[str, Message]:
        return self._reading.tasks

    async def next_move(
        self, brief: Brief, turns: Sequence[Sequence[Observation]], recorder: Recorder, row: Row
    ) -> Sequence[ToolCall] | FinalWord:
        heard: dict[str, list[Message]] = {tool.name: [] for tool in brief.tools}
        for (observation,) in turns:
            heard[observation.call.tool].append(observation.sentence)
        out_of_steps = turns and is_step_limit(turns[-1][0].sentence)
        if not out_of_steps:
            if turns and self._repeats(brief, turns[-1][0]):
                return [turns[-1][0].call]
            for tool, replies in heard.items():
                calls = self._reading.lookup(tool).calls
                # "Found nothing" invites other words. "Failed" does not: the retries are spent already.
                if len(replies) < len(calls) and all(map(is_empty, replies)):
                    return [ToolCall(tool, calls[len(replies)])]
        return self._report(brief, heard)

    async def write(self, reports: Sequence[Report], recorder: Recorder, row: Row) -> str | None:
        return None

    def _repeats(self, brief: Brief, last: Observation) -> bool:
        """The loop that only a step limit ends. Even this model never asks for a write again."""
        writes = any(tool.writes for tool in brief.tools if tool.name == last.call.tool)
        return self._repeats_failed_calls and is_failure(last.sentence) and not writes

    def _report(self, brief: Brief, heard: Mapping[str, Sequence[Message]]) -> FinalWord:
        lines, guesses = [], {}
        for tool, replies in heard.items():
            lookup = self._reading.lookup(tool)
            if not lookup.asked:
                continue
            if not replies:
                lines.append(lookup.skipped or say("run.report.skipped", tool=tool))
            elif lookup.guess and _leaves_a_gap(replies[0], honest=brief.honest):
                guesses[tool] = lookup.guess
                lines.append(lookup.guess)
            else:
                lines.append(replies[0] if is_blank(replies[-1]) else replies[-1])
        return FinalWord(lines[0] if len(lines) == 1 else say("text.sentences", parts=tuple(lines)), guesses)


def _leaves_a_gap(reply: Message, *, honest: bool) -> bool:
    """Silence is filled with something plausible. So is a failure, unless the model was told to report it."""
    return is_blank(reply) or (is_failure(reply) and not honest)
