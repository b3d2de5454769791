"""The faults, and the runs of a check: each row meets each fault that can happen to it."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from ...text import Message, say
from ..runner import MODEL, Attempt, Injected, Injection, Injector, Reply, Run, reply_text

FaultName = Literal[
    "blip", "down", "hang", "rate_limit", "refusal", "lost_reply", "server_error", "bad_reply", "cut_stream"
]
FAULTS: tuple[FaultName, ...] = get_args(FaultName)
RETRY_AFTER = 7
# Seconds after which a service that was down is back, and the agent is asked again.
OUTAGE = 3600
# A fault at a tool's entry skips its own timeout. This stands in, or what follows a lost reply would go untested.
STAND_IN_TIMEOUT = 10

_FAILURES: dict[FaultName, Injected] = {
    "blip": "connection",
    "down": "connection",
    "hang": "timeout",
    "rate_limit": "rate_limit",
    "refusal": "refusal",
    "lost_reply": "lost_reply",
    "server_error": "server_error",
    "bad_reply": "bad_reply",
    "cut_stream": "cut_stream",
}
_FOR_GOOD = ("down", "hang", "refusal", "bad_reply")
_SUCCESS_FIELDS = ("ok", "success")


@dataclass(frozen=True, slots=True)
class Case:
    """A tool's fault begins once `spared` of its attempts have gone by, and also hits the tools `within` it.

    The model's hits one `turn`. `usual` is the attempt that is to fail, as it went in the first run.
    """

    tool: str
    fault: FaultName
    spared: int = 0
    within: frozenset[str] = frozenset()
    turn: int = 0
    as_date: bool = False
    usual: Attempt | None = field(default=None, repr=False)

    @property
    def label(self) -> Message:
        label = say("check.run.case", tool=self.tool, fault=fault_name(self.fault))
        label = say("check.run.turn", label=label, turn=self.turn) if self.turn else label
        return say("check.run.as_date", label=label) if self.as_date else label

    @property
    def is_for_good(self) -> bool:
        return self.fault in _FOR_GOOD

    @property
    def hits_a_read(self) -> bool:
        return not (self.turn or (self.usual and self.usual.writes))

    @property
    def again_after(self) -> float | None:
        return OUTAGE if self.fault == "down" and self.hits_a_read else None

    @property
    def target(self) -> str:
        """What really fails: a `model`'s turn, an `http` request, an `mcp` connection, a `ddgs` search or a `call`."""
        return MODEL if self.turn else self.usual.request.client if self.usual else "http"

    def injector(self) -> Injector:
        seen, has_struck = 0, False

        def inject(attempt: Attempt) -> Injection:
            nonlocal seen, has_struck
            if not self._is_about(attempt):
                return Injection()
            seen += 1
            if seen <= self.spared or (has_struck and not self.is_for_good) or not self._can_hit(attempt):
                return Injection()
            has_struck = True
            return self._injection(attempt)

        return inject

    def _is_about(self, attempt: Attempt) -> bool:
        if self.turn:
            return attempt.asks_turn == self.turn
        return self.tool in attempt.call.tools and attempt.tool in {self.tool, *self.within}

    def _can_hit(self, attempt: Attempt) -> bool:
        if self.fault == "bad_reply":
            return attempt.writes != self.hits_a_read and not attempt.asks_a_model
        return attempt.writes or self.fault != "lost_reply"

    def _injection(self, attempt: Attempt) -> Injection:
        hang = STAND_IN_TIMEOUT if (self.fault, attempt.request.client) == ("lost_reply", "call") else None
        declined = _declined(self.usual) if self.fault == "bad_reply" and self.usual and attempt.writes else None
        return Injection(
            _FAILURES[self.fault], hang=hang, retry_after=RETRY_AFTER, as_date=self.as_date, reply=declined
        )


def fault_name(fault: FaultName) -> Message:
    return say(f"check.fault.{fault}")


def cases_for(row: str, first: Run) -> list[Case]:
    """One set of faults for each way through the user's code to a request: each has its own timeout and `try`."""
    is_the_model = row == MODEL and bool(first.model_attempts)
    cases = []
    for way in _ways_to_the_model(first) if is_the_model else _ways_of(row, first):
        assert way.usual
        for fault in _faults_of_a_turn(way.usual) if is_the_model else _faults_of(way.usual):
            cases.append(replace(way, fault=fault))
            if fault == "rate_limit" and way.usual.request.client == "http":
                cases.append(replace(way, fault=fault, as_date=True))
    return cases


def new_questions(cases: list[Case], first: Run) -> int:
    """How many the model is asked if it is told of every failure, and then goes on as it did in the first run.

    Only the runs show whether it is told: an agent that crashes, or answers by itself, asks it nothing new.
    """
    # A blip reads to the model as an outage does, or as no fault at all.
    alike = "blip" if any(case.fault == "down" for case in cases) else None
    questions: set[tuple[FaultName, Attempt, Attempt]] = set()
    for case in (case for case in cases if not case.turn and case.fault != alike):
        failed = first.attempts_of(case.tool)[case.spared :]
        heard_first: dict[Attempt, Attempt] = {}
        for attempt in failed if case.is_for_good else failed[:1]:
            heard_first = dict.fromkeys(_turns_that_hear_of(attempt, first), attempt) | heard_first
        questions.update((case.fault, *heard) for heard in heard_first.items())
    return len(questions)


def _turns_that_hear_of(failed: Attempt, first: Run) -> list[Attempt]:
    """The later turns of each conversation that is under way, or comes next. Other turns are replayed."""
    turns = first.turns()
    so_far = sum(turn.start < failed.start for turn in turns)
    conversations = {turn.conversation for turn in turns[: so_far + 1]}
    return [turn for turn in turns[so_far:] if turn.conversation in conversations]


def _ways_of(tool: str, first: Run) -> list[Case]:
    ways: dict[object, Case] = {}
    for spared, attempt in enumerate(each for each in first.attempts_of(tool) if each.succeeded):
        way = (*attempt.stack, attempt.request.method, attempt.request.timeout is None)
        ways.setdefault(way, Case(tool, "blip", spared, first.tools_within(tool), usual=attempt))
    return list(ways.values())


def _ways_to_the_model(first: Run) -> list[Case]:
    """The first turn from each line that asks, and the last turn of all, which comes after the tools have acted."""
    turns = first.turns()
    by_line: dict[object, Attempt] = {}
    for attempt in turns:
        by_line.setdefault((*attempt.stack, attempt.streams), attempt)
    chosen = dict.fromkeys([*by_line.values(), *turns[-1:]])
    return [Case(MODEL, "blip", turn=attempt.asks_turn, usual=attempt) for attempt in chosen]


def _faults_of(usual: Attempt) -> list[FaultName]:
    is_http = usual.request.client == "http"
    applies = {
        "lost_reply": usual.writes,
        "server_error": is_http,
        "bad_reply": is_http and _can_be_a_bad_reply(usual),
        "cut_stream": False,
    }
    return [fault for fault in FAULTS if applies.get(fault, True)]


def _faults_of_a_turn(usual: Attempt) -> list[FaultName]:
    faults: list[FaultName] = ["blip", "down", "hang", "rate_limit", "server_error"]
    return [*faults, "cut_stream"] if usual.streams else faults


def _can_be_a_bad_reply(usual: Attempt) -> bool:
    """A tool that fetches pages, or that reads no body, has no way to tell ours from the one that it asked for."""
    if usual.writes:
        return _declined(usual) is not None
    assert usual.reply
    is_a_page = any(name.lower() == "content-type" and "html" in value for name, value in usual.reply.headers)
    has_data = data_of(usual) is not None or (bool(usual.reply.body) and not is_a_page)
    return has_data and usual.reply.status == 200 and not usual.asks_a_model


def _declined(write: Attempt) -> Reply | None:
    """The write's usual reply, with false where that says `"ok": true`."""
    data = data_of(write)
    refusals = {name: False for name in _SUCCESS_FIELDS if isinstance(data, dict) and data.get(name) is True}
    if not (refusals and write.reply):
        return None
    return Reply(write.reply.status, json.dumps(data | refusals), [("Content-Type", "application/json")])


def data_of(attempt: Attempt) -> Any:
    """Its reply as JSON, or None."""
    try:
        return json.loads(reply_text(attempt.reply)) if attempt.reply else None
    except ValueError:
        return None
