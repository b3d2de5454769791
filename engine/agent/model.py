"""What the agent needs from a language model, scripted or live, and what it tells the model."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..stories import Finding, Tool
from ..text import Message
from ..trace import Reason, Recorder, Report, Row, Source

# A real service in place of a tool's bundled data. It gets the checked arguments, and its attempt's row.
LiveTool = Callable[[Any, Row], Awaitable[Finding | None]]

# The key in `Finding.facts` of text that the model is handed too, and that is too long for the answer.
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
    """A `finding` that is `age` seconds old. Only the playground knows the `fresh` one, and only to reveal it."""

    finding: Finding
    age: float
    fresh: Finding


@dataclass(slots=True)
class Observation:
    """How a call ended. The model is handed `sentence` and a finding's excerpts; the rest is evidence."""

    call: ToolCall
    sentence: Message
    step: int
    finding: Finding | None = None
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
