"""What the import and the runs so far have shown about an agent. Only the methods here change it."""

import json
from collections import Counter
from dataclasses import replace

from ...inputs import InputError
from ...text import Message, redact, say, shortened
from .discovery import Asker, Declaration, Functions, is_only_wrapped
from .models import is_model_request
from .replay import Replies
from .runs import Attempt, ObservedCall, Run
from .spec import AgentSpec
from .traffic import SAFE_METHODS, is_same_answer, label
from .worker.messages import Definition, Loaded, Place, Request

LONGEST_LABEL = 60


class Knowledge:
    def __init__(self, spec: AgentSpec, asker: Asker | None = None) -> None:
        # It gains what the user answers to `asker` in the first run.
        self.spec, self.asker = spec, asker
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
        # Whether the import or the first run changed a file, which later runs then start from.
        self.changes_files = False
        # How often each thing really went out, and how often the gate held it back.
        self.sent: Counter[str] = Counter()
        self.held_back: Counter[str] = Counter()
        self.code = Loaded()
        # The rows that the first run found, and among them the plain functions, which only a stack tells.
        self._found: list[str] = []
        self._plain: set[str] = set()
        self._functions = Functions(Run(), spec)
        self._sent_unrecorded: set[tuple[str, str, str]] = set()

    @property
    def definitions(self) -> dict[str, Definition]:
        return self.code.tools

    @property
    def tools(self) -> list[str]:
        """Unless they are named, this is a guess until the first run is over."""
        if self.first and not self.spec.tools:
            return list(self._found)
        named = self.spec.tools or (*self.definitions, *self.code.offered)
        return list(dict.fromkeys([*named, *self.spec.writes]))

    def notes(self, first: Run) -> list[Message]:
        """What has no row, and why."""
        called = dict.fromkeys(call.tools[-1] for call in first.calls)
        # With the declared names, since a script cannot be searched for a misspelt one before it runs.
        offered = (
            () if self.spec.tools else (*self.definitions, *self.code.offered, *self.spec.writes, *self.spec.reads)
        )
        named = {
            "no_io": [tool for tool in called if not first.attempts_of(tool)],
            "not_called": [tool for tool in offered if tool not in called and not self.spec.has_more_questions],
            "other_requests": [self._described(each) for each in first.outside if each.request.client != "mcp"],
        }
        rows = {*self.spec.tools, *self._found}
        notes = [say("check.note.own_question")] if self.spec.question and self.code.ignores_question else []
        for key, names in named.items():
            if without_row := tuple(name for name in dict.fromkeys(names) if name not in rows):
                notes.append(say(f"check.note.{key}", names=without_row))
        return notes

    def plain_function(self, stack: list[Place]) -> str | None:
        """The row of a request that no tool has reported as its own."""
        nearest = self._functions.behind(stack) or self.spec.file.name
        return next((name for name in (nearest, *(each.function for each in stack[::-1])) if name in self._plain), None)

    def definition(self, tool: str) -> list[Place]:
        """The line of its `def`, or none for a tool of an MCP server."""
        return [self.definitions[tool].place] if tool in self.definitions else []

    def was_sent_unrecorded(self, request: Request) -> bool:
        return (request.method, request.url, request.body) in self._sent_unrecorded

    def learn_code(self, loaded: Loaded) -> None:
        self.code = loaded

    def learn_declaration(self, name: str, declaration: Declaration, *, is_plain: bool) -> None:
        if declaration == "writes":
            self.spec = replace(self.spec, writes=(*self.spec.writes, name))
        else:
            self.spec = replace(self.spec, reads=(*self.spec.reads, name))
        self._plain.update([name] if is_plain and (declaration == "writes" or not self.spec.tools) else [])

    def learn_writes_of(self, earlier: "Knowledge") -> None:
        """What has been written for an earlier question is replayed, and not written again."""
        self.write_by_get |= earlier.write_by_get
        for attempt in earlier.first.attempts if earlier.first else ():
            if attempt.writes and attempt.succeeded:
                self.learn_reply(attempt)
                if attempt.request.client == "call":
                    self.known.add(attempt.tool)
                    self.replayed.add(attempt.tool)

    def learn_tools(self, run: Run) -> None:
        """From the first run: the tools that did I/O, then each other function that made a request."""
        called = dict.fromkeys(tool for attempt in run.attempts for tool in attempt.call.tools)
        own = {*self.definitions, *self.spec.writes}
        self._found = [tool for tool in called if tool in own or not is_only_wrapped(tool, run)]
        self._functions = Functions(run, self.spec)
        if not self.spec.tools:
            # A POST to an allowed host may be a model's turn, and a request that fails by itself cannot be replayed.
            reads = [each for each in run.outside if each.succeeded and each.request.method in SAFE_METHODS]
            names = dict.fromkeys(filter(None, (self._functions.behind(each.stack) for each in reads)))
            if reads and not (names or self._found):
                names = {self.spec.file.name: None}
            self._found += names
            self._plain.update(names)
        for attempt in list(run.outside):
            if name := self.plain_function(attempt.stack):
                run.outside.remove(attempt)
                run.attempts.append(attempt)
                attempt.call = ObservedCall((name,))
                if attempt.succeeded:
                    self.learn_reply(attempt)
        run.attempts.sort(key=lambda attempt: (attempt.start, attempt.end or attempt.start))
        order = dict.fromkeys(tool for attempt in run.attempts for tool in attempt.call.tools)
        self._found = [tool for tool in order | dict.fromkeys(self._plain) if tool in {*self._found, *self._plain}]
        self.known |= self._plain

    def learn_reply(self, attempt: Attempt, *, after_a_write: bool = False) -> None:
        self.replies.keep(attempt, after_a_write=after_a_write)

    def learn_sent(self, request: Request, *, is_recorded: bool = True) -> None:
        self.changes_files |= request.client == "file"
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

    def _described(self, attempt: Attempt) -> str:
        name, request = self._functions.behind(attempt.stack), shortened(redact(label(attempt.request)), LONGEST_LABEL)
        return f"{name} ({request})" if name else request

    def _learn_tool(self, run: Run, tool: str) -> None:
        calls, attempts = [call for call in run.calls if call.tools[-1] == tool], run.attempts_of(tool)
        if any(call.was_held_back for call in calls):
            return  # What it returned is not what it would really return.
        self.known.add(tool)
        changed = {kind for call in calls for kind in call.changed}
        # Its files can go to the scratch copy, so a tool that is declared harmless may run again.
        does_more = changed - {"file"} if tool in self.spec.reads else changed
        # A tool with no I/O, such as a calculator, is left to run unless the user has named it.
        is_named = tool in (*self.spec.tools, *self.spec.writes, *self.spec.reads)
        if does_more or (is_named and not attempts):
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
