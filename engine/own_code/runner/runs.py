"""What happened in one run of somebody's agent. Nothing here is masked yet, so none of it is shown as it is."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

from ...resilience import Failure
from .models import MODEL, conversation_of, is_model_request, is_streamed, question_of
from .traffic import endpoint, identity, is_recognised, without_ids_and_times
from .worker.messages import Caller, Client, Ending, Place, Reply, Request

# A scenario's failures, and those that only a check injects.
Injected = Failure | Literal["server_error", "bad_reply", "cut_stream"]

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
    # What it returned, in readable form. `result` is a copy to replay, which only its first run needs.
    text: str | None = None
    error: str | None = None
    # What it did that cannot be replayed piece by piece, and whether the gate stopped any of it.
    changed: set[Client] = field(default_factory=set)
    was_held_back: bool = False


@dataclass(eq=False)
class Attempt:
    """One request, or one whole call of a tool whose I/O is unknown.

    It is the tool's `number`-th in the run, from 1, and came after `turn` turns of a model. Times are virtual seconds
    from the run's start. `failure` is the one injected; `error` and `reply` are what the agent saw.

    A request to a model `asks_turn` 1, 2, and so on, and its retries share that number. Outside the tools, its `tool`
    is MODEL. `cut_text` is what arrived of a stream that was cut.
    """

    call: ObservedCall
    request: Request
    stack: list[Place]
    start: float
    number: int = 1
    turn: int = 0
    writes: bool = False
    caller: Caller = field(default_factory=Caller)
    failure: Injected | None = None
    end: float | None = None
    error: str | None = None
    reply: Reply | None = None
    asks_turn: int = 0
    cut_text: str | None = None

    @property
    def tool(self) -> str:
        return self.call.tools[-1] if self.call.tools else ""

    @cached_property
    def identity(self) -> tuple[str, str]:
        return self.tool, question_of(self.request) if self.asks_a_model else identity(self.request)

    @cached_property
    def asks_a_model(self) -> bool:
        return is_model_request(self.request)

    @cached_property
    def conversation(self) -> str:
        return conversation_of(self.request)

    @property
    def streams(self) -> bool:
        return is_streamed(self.request)

    @property
    def succeeded(self) -> bool:
        """A 404 counts: "there is no such order" is an answer."""
        if self.error or self.reply is None or self.failure in ("server_error", "bad_reply", "cut_stream"):
            return False
        return self.reply.status < 500 and not self.was_turned_away

    @property
    def was_turned_away(self) -> bool:
        return self.reply is not None and self.reply.status in _NO_ANSWER

    @property
    def error_name(self) -> str:
        if self.failure and self.streams and self.reply and self.reply.status == 200:
            return "StreamError"
        return self.error or (f"HTTP {self.reply.status}" if self.reply else "CancelledError")

    @property
    def acted(self) -> bool:
        return self.writes and (self.succeeded or self.acted_unseen)

    @property
    def acted_unseen(self) -> bool:
        """The service carried it out, and the agent was not told so."""
        return self.writes and self.failure in ("lost_reply", "server_error")


@dataclass(eq=False)
class Run:
    """`attempts` are the tools'; `outside` are the requests of the user's other code, apart from those to a model.

    `stack` is where it crashed or was stopped. A run is `guessed` if it got a reply that the first run could not
    supply, and `needed_a_read` if a declared write asked for one, which is never sent. `real_failures` are the requests
    that were really sent and never worked, unless the first run had them too.

    `model_attempts` are all the requests to a model; one that a tool made is among `attempts` too. A run that
    `met_the_cap` on those was ended there.
    """

    calls: list[ObservedCall] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    outside: list[Attempt] = field(default_factory=list)
    model_attempts: list[Attempt] = field(default_factory=list)
    model_turns: int = 0
    met_the_cap: bool = False
    ending: Ending = "died"
    duration: float = 0.0
    answer: str | None = None
    error: str | None = None
    error_message: str = ""
    stack: list[Place] = field(default_factory=list)
    later: "Run | None" = None
    guessed: bool = False
    needed_a_read: bool = False
    held_back: bool = False
    real_failures: set[tuple[str, str]] = field(default_factory=set)

    def attempts_of(self, tool: str) -> list[Attempt]:
        if tool == MODEL and self.model_attempts:
            return list(self.model_attempts)
        return [attempt for attempt in self.attempts if tool in attempt.call.tools]

    @property
    def all_attempts(self) -> list[Attempt]:
        return sorted(dict.fromkeys([*self.attempts, *self.model_attempts]), key=lambda attempt: attempt.start)

    def turns(self) -> list[Attempt]:
        """For each of the model's turns, the first attempt that got a reply."""
        answered: dict[int, Attempt] = {}
        for attempt in self.model_attempts:
            if attempt.succeeded:
                answered.setdefault(attempt.asks_turn, attempt)
        return list(answered.values())

    def tools_within(self, tool: str) -> frozenset[str]:
        """Itself and those that it called. One that it turns to only after a fault does not share that fault."""
        return frozenset({tool, *(attempt.tool for attempt in self.attempts_of(tool))})

    def by_request(self) -> dict[tuple[str, str], list[Attempt]]:
        grouped: dict[tuple[str, str], list[Attempt]] = {}
        for attempt in self.attempts:
            grouped.setdefault(attempt.identity, []).append(attempt)
        return grouped

    def effects(self) -> list[Attempt]:
        """The writes that a service would carry out: those that reached it, less the ones it knows for repeats."""
        done: list[Attempt] = []
        for attempt in self.attempts:
            if attempt.acted and not any(is_recognised(earlier.request, attempt.request) for earlier in done):
                done.append(attempt)
        return done

    def written_twice(self, first: "Run | None" = None) -> list[tuple[Attempt, Attempt]]:
        """Each write that would happen again, with the attempt that repeats it.

        That is the same request, more often than in the `first` run. Since a model may reword a request, it is also
        one more to the same endpoint than the first run sent.
        """
        repeats: dict[Attempt, Attempt] = {}
        for likeness in (_same_endpoint, _same_request) if first else (_same_request,):
            usual = Counter(map(likeness, first.effects() if first else []))
            alike: dict[tuple[str, str], list[Attempt]] = {}
            for attempt in self.effects():
                alike.setdefault(likeness(attempt), []).append(attempt)
            for kind, writes in alike.items():
                repeats.update(pairwise(writes) if len(writes) > usual[kind] else ())
        return list(repeats.items())


def _same_request(attempt: Attempt) -> tuple[str, str]:
    return attempt.identity


def _same_endpoint(attempt: Attempt) -> tuple[str, str]:
    return attempt.tool, without_ids_and_times(endpoint(attempt.request))


def wait_between(earlier: Attempt, later: Attempt) -> float:
    """Zero for attempts that overlap."""
    return 0.0 if earlier.end is None else max(0.0, round(later.start - earlier.end, 6))


def file_text(place: Place) -> str:
    file = Path(place.file)
    return str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)


def place_text(place: Place | None) -> str:
    if place is None:
        return "?"
    return f"{file_text(place)}{f' In[{place.cell}]' if place.cell else ''}:{place.line}"
