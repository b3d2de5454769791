"""Decides each attempt of one run: fail it, replay it, or let it really be sent."""

import time
from collections import Counter
from dataclasses import dataclass, field

from ...inputs import InputError
from ...text import say
from .injection import Injector, emptied, failure_instruction
from .permission import is_declared_write, is_undeclared_write, not_allowed
from .reading_requests import may_ask_a_model
from .replay import Key, Replies
from .runs import Attempt, Run, wait_between
from .spec import AgentSpec
from .worker.messages import Instruction, Reply

MOST_ATTEMPTS = 200
# An agent that makes many requests may try each of them this often, on top of MOST_ATTEMPTS.
TRIES_PER_REQUEST = 20
MOST_IN_FIRST_RUN = 10_000
# Seconds in one run.
MOST_REAL_WAITING = 60.0

_STAND_IN = Reply(200, "{}", [("Content-Type", "application/json")])


@dataclass
class Knowledge:
    """What the runs so far have shown. `first` is None until the first run has ended."""

    spec: AgentSpec
    replies: Replies = field(default_factory=Replies)
    first: Run | None = None
    # With no tools at all, the one run only lists the functions that make requests.
    is_survey: bool = False
    # The tools that have run, and those among them that never run again.
    known: set[str] = field(default_factory=set)
    replayed: set[str] = field(default_factory=set)
    # Replayed tools that send requests as well, which are no longer seen.
    hidden_requests: set[str] = field(default_factory=set)
    # Declared writes that send nothing but GETs, which must then be what acts.
    write_by_get: set[str] = field(default_factory=set)
    # Whether the answer changes with no fault, once whole tools are replayed.
    replay_differs: bool = False
    # In any run so far: an agent may turn to a model only when a tool fails.
    calls_a_model: bool = False
    starts_processes: bool = False


class Dispatcher:
    def __init__(self, knowledge: Knowledge, run: Run, injector: Injector) -> None:
        self._knowledge, self._run, self._injector = knowledge, run, injector
        self._served: Counter[Key] = Counter()
        self._numbers: Counter[str] = Counter()
        self._failures: Counter[tuple[str, str]] = Counter()
        self._lost_replies: set[str] = set()
        self._last_sent: dict[tuple[str, str], Attempt] = {}
        self._failed_by_itself: set[tuple[str, str]] = set()
        self._requests, self._real_waiting = 0, 0.0
        self.sending: set[Attempt] = set()

    def start(self, attempt: Attempt) -> Instruction:
        knowledge, run = self._knowledge, self._run
        self._requests += 1
        if self._is_endless(attempt):
            return Instruction(stop=True)
        if is_undeclared_write(attempt, knowledge.spec):
            if not knowledge.is_survey:
                raise not_allowed(attempt)
            run.outside.append(attempt)
            return Instruction(reply=_STAND_IN)
        if not attempt.tool:
            if may_ask_a_model(attempt.request):
                run.model_turns += 1
            elif attempt.stack:
                run.outside.append(attempt)
            return self._really_send(attempt, 0.0)

        self._numbers[attempt.tool] += 1
        attempt.number = self._numbers[attempt.tool]
        attempt.writes = is_declared_write(attempt, knowledge.spec) or attempt.tool in knowledge.write_by_get
        run.attempts.append(attempt)
        injection = self._injector(attempt)
        attempt.failure = injection.failure
        if instruction := failure_instruction(injection, attempt.request):
            self._failures[attempt.identity] += 1
            if instruction.delay is not None and instruction.delay < injection.latency:
                attempt.failure = "timeout"  # The agent gave up before anything else could happen.
            if attempt.acted:
                self._lost_replies.add(attempt.tool)
            return instruction
        reply = self._replay(attempt)
        if injection.failure == "empty":
            reply = emptied(reply, attempt.request)
        return Instruction(injection.latency, reply=reply) if reply else self._really_send(attempt, injection.latency)

    def end(self, attempt: Attempt) -> None:
        if attempt not in self.sending:
            return
        self.sending.remove(attempt)
        if attempt.succeeded and attempt.tool:
            self._knowledge.replies.keep(attempt, after_lost_reply=self._looks_after_lost_reply(attempt))
        if attempt.succeeded:
            self._failed_by_itself.discard(attempt.identity)
        elif attempt.error != "CancelledError" and (attempt.stack or may_ask_a_model(attempt.request)):
            self._failures[attempt.identity] += 1
            self._failed_by_itself.add(attempt.identity)
        first = self._knowledge.first
        self._run.real_failures = self._failed_by_itself - (first.real_failures if first else set())

    def _replay(self, attempt: Attempt) -> Reply | None:
        knowledge, client = self._knowledge, attempt.request.client
        looks = self._looks_after_lost_reply(attempt)
        found = dict(knowledge.replies.find(attempt, self._served, after_lost_reply=looks))
        if knowledge.first is None:
            return found.get("exact") if attempt.writes else None
        if reply := found.get("exact") or found.get("similar"):
            return reply
        is_safe = client in ("http", "ddgs") or (client == "mcp" and attempt.tool in knowledge.spec.reads)
        if is_safe and not attempt.writes:
            return None
        self._run.guessed |= not (attempt.writes and "order" in found)
        return found.get("order") or (_STAND_IN if client == "http" else emptied(None, attempt.request))

    def _looks_after_lost_reply(self, attempt: Attempt) -> bool:
        """A tool may ask whether its write went through, and what the service said before the write cannot tell it."""
        return attempt.tool in self._lost_replies and not attempt.writes

    def _really_send(self, attempt: Attempt, latency: float) -> Instruction:
        earlier = self._last_sent.get(attempt.identity)
        if earlier and earlier.end is not None:
            if attempt.writes and earlier.error:
                raise InputError(say("check.problem.write_failed", tool=attempt.tool, error=earlier.error))
            if self._run.answer is None and (self._knowledge.first is None or not earlier.succeeded):
                # A real service that is polled or tried again is owed the wait that the agent meant it to get.
                wait = min(MOST_REAL_WAITING - self._real_waiting, wait_between(earlier, attempt))
                self._real_waiting += wait
                time.sleep(max(0.0, wait))
        self._last_sent[attempt.identity] = attempt
        self.sending.add(attempt)
        return Instruction(latency)

    def _is_endless(self, attempt: Attempt) -> bool:
        first = self._knowledge.first
        usual = len(first.attempts) + len(first.outside) + first.model_turns if first else None
        most = MOST_IN_FIRST_RUN if usual is None else MOST_ATTEMPTS + TRIES_PER_REQUEST * usual
        return self._failures[attempt.identity] >= MOST_ATTEMPTS or self._requests > most
