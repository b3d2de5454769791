"""What happened in one run of somebody's agent. Nothing here is masked yet, so none of it is shown as it is."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...resilience import Failure
from .reading_requests import identity
from .worker.messages import Ending, Place, Reply, Request

_NO_ANSWER = (401, 403, 408, 429)


@dataclass(eq=False)
class ObservedCall:
    """One call of a tool. `tools` ends with its name, after those of the tools that it was called from."""

    tools: tuple[str, ...]
    arguments: dict[str, Any] = field(default_factory=dict)
    stack: list[Place] = field(default_factory=list)
    start: float = 0.0
    end: float | None = None
    turn: int = 0
    result: Reply | None = None
    error: str | None = None
    has_side_effects: bool = False


@dataclass(eq=False)
class Attempt:
    """One request, or one whole call of a tool whose I/O is unknown.

    It is the tool's `number`-th in the run, from 1, and came after `turn` turns of a model. Times are virtual seconds
    from the run's start. `failure` is the one injected; `error` and `reply` are what the agent saw.
    """

    call: ObservedCall
    request: Request
    stack: list[Place]
    start: float
    number: int = 1
    turn: int = 0
    writes: bool = False
    failure: Failure | None = None
    end: float | None = None
    error: str | None = None
    reply: Reply | None = None

    @property
    def tool(self) -> str:
        return self.call.tools[-1] if self.call.tools else ""

    @cached_property
    def identity(self) -> tuple[str, str]:
        return self.tool, identity(self.request)

    @property
    def succeeded(self) -> bool:
        """A 404 counts: "there is no such order" is an answer."""
        return not self.error and self.reply is not None and self.reply.status < 500 and not self.was_turned_away

    @property
    def was_turned_away(self) -> bool:
        return self.reply is not None and self.reply.status in _NO_ANSWER

    @property
    def error_name(self) -> str:
        return self.error or (f"HTTP {self.reply.status}" if self.reply else "CancelledError")

    @property
    def acted(self) -> bool:
        return self.writes and (self.succeeded or self.failure == "lost_reply")


@dataclass(eq=False)
class Run:
    """`attempts` are the tools'; `outside` are the requests of the user's other code, apart from those to a model.

    `stack` is where it crashed or was stopped. A run is `guessed` if it got a reply that the first run could not
    supply. `real_failures` are the requests that were really sent and never worked, unless the first run had them too.
    """

    calls: list[ObservedCall] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    outside: list[Attempt] = field(default_factory=list)
    model_turns: int = 0
    ending: Ending = "died"
    duration: float = 0.0
    answer: str | None = None
    error: str | None = None
    error_message: str = ""
    stack: list[Place] = field(default_factory=list)
    guessed: bool = False
    real_failures: set[tuple[str, str]] = field(default_factory=set)

    def attempts_of(self, tool: str) -> list[Attempt]:
        return [attempt for attempt in self.attempts if tool in attempt.call.tools]

    def tools_within(self, tool: str) -> frozenset[str]:
        """Itself and those that it called. One that it turns to only after a fault does not share that fault."""
        return frozenset({tool, *(attempt.tool for attempt in self.attempts_of(tool))})

    def by_request(self) -> dict[tuple[str, str], list[Attempt]]:
        grouped: dict[tuple[str, str], list[Attempt]] = {}
        for attempt in self.attempts:
            grouped.setdefault(attempt.identity, []).append(attempt)
        return grouped


def wait_between(earlier: Attempt, later: Attempt) -> float:
    """Zero for attempts that overlap."""
    return 0.0 if earlier.end is None else max(0.0, round(later.start - earlier.end, 6))
