"""Builds a run from the worker's messages."""

import time
from typing import Any

from ...inputs import InputError
from ...text import say
from .dispatch import Dispatcher, Knowledge
from .injection import Injector, no_faults
from .learning import learn_at_once
from .process import WorkerProcess
from .runs import Attempt, ObservedCall, Run
from .worker.messages import Place, Reply, Request

# Real seconds without a word. The worker ends a run that is stuck, unless C code keeps it from doing even that.
SILENCE_PER_LIMIT = 7
SILENCE_WHILE_SENDING = 900


class Listener:
    """It may hear an import before the run: the first of all, or a new one where the worker cannot fork."""

    def __init__(self, worker: WorkerProcess, knowledge: Knowledge, injector: Injector = no_faults) -> None:
        self._worker, self._knowledge, self._injector = worker, knowledge, injector
        self.run = Run()
        self.has_started = False
        self.libraries: list[str] = []
        self.own_seconds = 0.0
        self._dispatcher = Dispatcher(knowledge, self.run, no_faults)
        self._calls: dict[int, ObservedCall] = {0: ObservedCall(())}
        self._attempts: dict[int, Attempt] = {}

    def listen(self, limit: float) -> dict[str, Any] | None:
        """Until the worker has nothing more to do. Gives its last message, or None if it is of no more use."""
        while True:
            is_sending, since = bool(self._dispatcher.sending), time.monotonic()
            message = self._worker.receive(SILENCE_WHILE_SENDING if is_sending else SILENCE_PER_LIMIT * limit)
            self.own_seconds += 0 if is_sending else time.monotonic() - since
            if message is None or message["kind"] in ("loaded", "no_function", "idle"):
                return message
            if message["kind"] == "silent":
                self.run.ending = "stuck"
                return None
            if self.run.answer is None:
                self.run.duration = round(message["time"], 6)
            getattr(self, "_on_" + message["kind"])(message)

    def _on_started(self, _: dict[str, Any]) -> None:
        self.run, self.has_started, self.own_seconds = Run(), True, 0.0
        self._dispatcher = Dispatcher(self._knowledge, self.run, self._injector)

    def _on_call(self, message: dict[str, Any]) -> None:
        call = ObservedCall(tuple(message["tools"]), message["arguments"], _places(message), message["time"])
        if not self.has_started and call.tools[-1] in self._knowledge.spec.writes:
            raise InputError(say("check.problem.write_on_import", tool=call.tools[-1]))
        call.turn = self.run.model_turns
        self._calls[message["id"]] = call
        self.run.calls.append(call)

    def _on_call_ended(self, message: dict[str, Any]) -> None:
        if call := self._calls.get(message["id"]):
            call.end, call.error, call.has_side_effects = message["time"], message["error"], message["side_effects"]
            call.result = _reply(message)

    def _on_new_tool_ended(self, message: dict[str, Any]) -> None:
        self._on_call_ended(message)
        if self.has_started:
            learn_at_once(self._knowledge, self.run, message["tool"])
        is_known = self.has_started and message["tool"] in self._knowledge.known
        is_replayed = is_known and message["tool"] in self._knowledge.replayed
        self._worker.send("learned", is_known=is_known, is_replayed=is_replayed)

    def _on_attempt(self, message: dict[str, Any]) -> None:
        call = self._calls.get(message["call"]) or ObservedCall(tuple(message["tools"]))
        # On a thread of its own, a request has only the lines that ran there.
        stack = _places(message)
        stack = stack if stack[: len(call.stack)] == call.stack else [*call.stack, *stack]
        attempt = Attempt(call, Request(**message["request"]), stack, message["time"], turn=self.run.model_turns)
        instruction = self._dispatcher.start(attempt)
        attempt.reply = instruction.reply
        self._attempts[message["id"]] = attempt
        self._worker.send("instruction", **vars(instruction))

    def _on_attempt_ended(self, message: dict[str, Any]) -> None:
        if attempt := self._attempts.pop(message["id"], None):
            attempt.end, attempt.error = message["time"], message["error"]
            attempt.reply = None if attempt.error else _reply(message) or attempt.reply
            self._dispatcher.end(attempt)

    def _on_model_turn(self, _: dict[str, Any]) -> None:
        self.run.model_turns += 1

    def _on_other_process(self, _: dict[str, Any]) -> None:
        self._knowledge.starts_processes = True

    def _on_answer(self, message: dict[str, Any]) -> None:
        self.run.answer, self.run.ending = message["text"].encode(errors="replace").decode(), "answered"

    def _on_ended(self, message: dict[str, Any]) -> None:
        self.libraries = message.get("libraries", [])
        for attempt in self._attempts.values():
            attempt.reply = None
        if self.run.answer is None:
            self.run.ending, self.run.stack = message["ending"], _places(message)
            self.run.error, self.run.error_message = message.get("error"), message.get("message", "")


def _places(message: dict[str, Any]) -> list[Place]:
    return [Place(*place) for place in message.get("stack", [])]


def _reply(message: dict[str, Any]) -> Reply | None:
    return Reply(**message["reply"]) if message["reply"] else None
