"""What the import and the runs so far have shown about an agent. Only the methods here change it."""

import json
from collections import Counter
from collections.abc import Iterable

from ...inputs import InputError
from ...text import say
from .models import is_model_request
from .replay import Replies
from .runs import Attempt, ObservedCall, Run
from .spec import AgentSpec
from .traffic import is_same_answer, label
from .worker.messages import Definition, Loaded, Place, Request


class Knowledge:
    def __init__(self, spec: AgentSpec) -> None:
        self.spec = spec
        self.definitions: dict[str, Definition] = {}
        # None until the first run has ended well.
        self.first: Run | None = None
        self.replies = Replies()
        # The tools that have run, and those among them that never run again.
        self.known: set[str] = set()
        self.replayed: set[str] = set()
        # Replayed tools that send requests as well, which are no longer seen.
        self.hidden_requests: set[str] = set()
        # Declared writes that send nothing but GETs, which must then be what acts.
        self.write_by_get: set[str] = set()
        # Whether the answer changes with no fault, once whole tools are replayed.
        self.replay_differs = False
        # In any run so far: an agent may turn to a model only when a tool fails.
        self.calls_a_model = False
        # The requests that really went to a model.
        self.model_calls = 0
        # How often each thing really went out, and how often the gate held it back.
        self.sent: Counter[str] = Counter()
        self.held_back: Counter[str] = Counter()
        self._is_imported = False
        self._sent_unrecorded: set[tuple[str, str, str]] = set()

    @property
    def tools(self) -> list[str]:
        return list(dict.fromkeys([*(self.spec.tools or self.definitions), *self.spec.writes]))

    @property
    def is_survey(self) -> bool:
        """With no tools at all, the one run only lists the functions that make requests."""
        return self._is_imported and not self.spec.tools and self.definitions.keys() <= set(self.spec.writes)

    def definition(self, tool: str) -> list[Place]:
        """The line of its `def`, or none for a tool of an MCP server."""
        return [self.definitions[tool].place] if tool in self.definitions else []

    def expected_model_calls(self, tools: Iterable[str]) -> int:
        """In all, after one more run for each of `tools` in which it fails: each turn after a failure may be new.

        It is fewer where two faults read alike to the model, and more where the model tries again.
        """
        assert self.first
        turns, expected = self.first.turns(), self.model_calls
        for tool in () if self.spec.offline else tools:
            failed = next((attempt for attempt in self.first.attempts if tool in attempt.call.tools), None)
            expected += sum(turn.start > failed.start for turn in turns) if failed else 0
        return expected

    def was_sent_unrecorded(self, request: Request) -> bool:
        return (request.method, request.url, request.body) in self._sent_unrecorded

    def learn_import(self, loaded: Loaded) -> None:
        self.definitions, self._is_imported = loaded.tools, True

    def learn_reply(self, attempt: Attempt, *, after_a_write: bool = False) -> None:
        self.replies.keep(attempt, after_a_write=after_a_write)

    def learn_sent(self, request: Request, *, is_recorded: bool = True) -> None:
        if request.client not in ("file", "program"):
            self.sent[label(request)] += 1
        self.model_calls += is_model_request(request)
        if not is_recorded:
            self._sent_unrecorded.add((request.method, request.url, request.body))

    def learn_held_back(self, request: Request) -> None:
        self.held_back[label(request)] += 1

    def learn_run(self, run: Run) -> None:
        """Decides, for each tool that ran for the first time, whether it may run again or is replayed as a whole."""
        self.calls_a_model |= run.model_turns > 0 or any(attempt.asks_a_model for attempt in run.attempts)
        # The innermost first, so that a tool which only calls other tools is known by their attempts.
        for tool in dict.fromkeys(call.tools[-1] for call in sorted(run.calls, key=lambda call: -len(call.tools))):
            if tool not in self.known:
                self._learn_tool(run, tool)

    def learn_first_run(self, run: Run) -> None:
        self.first = run
        # A write that only a fault leads to, such as calling for help, never really acts.
        unreached = set(self.spec.writes) - self.known
        self.known |= unreached
        self.replayed |= unreached

    def learn_replayed_run(self, run: Run) -> None:
        assert self.first
        self.replay_differs = not (self.first.model_turns or is_same_answer(run.answer or "", self.first.answer or ""))

    def _learn_tool(self, run: Run, tool: str) -> None:
        calls, attempts = [call for call in run.calls if call.tools[-1] == tool], run.attempts_of(tool)
        if any(call.was_held_back for call in calls):
            return  # What it returned is not what it would really return.
        self.known.add(tool)
        changed = {kind for call in calls for kind in call.changed}
        # Its files can go to the scratch copy, so a tool that is declared harmless may run again.
        does_more = changed - {"file"} if tool in self.spec.reads else changed
        if does_more or not attempts:
            self.replayed.add(tool)
            self.hidden_requests.update([tool] if attempts or "http" in changed else [])
            whole = [self._as_attempt(call, number) for number, call in enumerate(calls, 1)]
            others = [attempt for attempt in run.attempts if tool not in attempt.call.tools]
            run.model_attempts = [attempt for attempt in run.model_attempts if tool not in attempt.call.tools]
            run.attempts = sorted([*others, *whole], key=lambda attempt: attempt.start)
        elif tool in self.spec.writes and not any(attempt.writes for attempt in attempts):
            self.write_by_get.add(tool)
            for attempt in attempts:
                attempt.writes = not attempt.asks_a_model

    def _as_attempt(self, call: ObservedCall, number: int) -> Attempt:
        tool = call.tools[-1]
        if call.end is not None and call.result is None:
            raise InputError(say("check.problem.cannot_copy", tool=tool))
        request = Request("call", "CALL", tool, json.dumps(call.arguments))
        attempt = Attempt(call, request, call.stack, call.start, number, call.turn)
        attempt.end, attempt.error, attempt.reply = call.end, call.error, call.result
        attempt.writes = tool not in self.spec.reads and not set(self.spec.writes).isdisjoint(call.tools)
        if attempt.reply:
            self.learn_reply(attempt)
        return attempt
