"""One run, as the parent sees it: it hears the worker, builds the Run, and says what each attempt meets.

An attempt is failed if the injector says so. Otherwise the gate decides between sending it and a reply from before.
"""

import time
from collections import Counter
from dataclasses import replace

from ...inputs import InputError
from ...text import say
from . import gate
from .discovery import Asker, is_a_search
from .gate import Passage
from .injection import Injection, Injector, emptied, failure_instruction, no_faults
from .knowledge import Knowledge
from .model_replies import cut_short, in_providers_form
from .models import MODEL, is_model_request
from .offline import made_up_reply
from .process import SILENCE, WorkerProcess
from .replay import Replay, Turns
from .runs import Attempt, ObservedCall, Run, wait_between
from .spec import AgentSpec
from .traffic import SAFE_METHODS, label
from .worker import messages as told
from .worker.messages import Instruction, Reply, Request, Sender

MOST_ATTEMPTS = 200
# An agent that makes many requests may try each of them this often, on top of MOST_ATTEMPTS.
TRIES_PER_REQUEST = 20
MOST_IN_FIRST_RUN = 10_000
# Real seconds in one run.
MOST_REAL_WAITING = 60.0
# Real seconds without a word. The worker ends a run that is stuck, unless C code keeps it from doing even that.
SILENCE_PER_LIMIT = 7
SILENCE_WHILE_SENDING = 900

_STAND_IN = Reply(200, "{}", [("Content-Type", "application/json")])


class Listener:
    """It may hear an import before the run: the first of all, or a new one where the worker cannot fork."""

    def __init__(self, worker: WorkerProcess, knowledge: Knowledge, injector: Injector = no_faults) -> None:
        self._worker, self._knowledge, self._injector = worker, knowledge, injector
        self.has_started = self.starts_processes = False
        self.ended = told.Ended("died")
        self.own_seconds = 0.0
        self.run = Run()
        # Once the agent is asked again, the run before that.
        self.earlier: Run | None = None
        self.dispatcher = Dispatcher(knowledge, self.run, no_faults)
        self._calls: dict[int, ObservedCall] = {}
        self._attempts: dict[int, Attempt] = {}

    def listen(self, limit: float) -> told.Loaded | told.NoFunction | told.Idle | None:
        """Until the worker has nothing more to do. Gives its last message, or None if it is of no more use."""
        while True:
            is_sending, since = bool(self.dispatcher.sending), time.monotonic()
            heard = self._worker.receive(SILENCE_WHILE_SENDING if is_sending else SILENCE_PER_LIMIT * limit)
            self.own_seconds += 0 if is_sending else time.monotonic() - since
            if heard is SILENCE:
                self.run.ending = "stuck"
            if heard is None or heard is SILENCE:
                return None
            if isinstance(heard.message, told.Loaded | told.NoFunction | told.Idle):
                return heard.message
            if self.run.answer is None:
                self.run.duration = round(heard.time, 6)
            self._hear(heard.message, heard.time)

    def _hear(self, message: object, now: float) -> None:
        match message:
            case told.NoAdapter():
                raise InputError(say("check.problem.no_adapter", module=message.module, error=message.error))
            case told.Started():
                self.run, self.has_started, self.own_seconds = Run(), True, 0.0
                self.dispatcher = Dispatcher(self._knowledge, self.run, self._injector)
            case told.AskedAgain():
                self._end(message.ended)
                self.earlier, self.run, self._attempts = self.run, Run(), {}
                self.earlier.later = self.run
                self.dispatcher = Dispatcher(self._knowledge, self.run, no_faults)
            case told.CallStarted():
                self._start_call(message, now)
            case told.CallEnded() if call := self._calls.get(message.id):
                call.end, call.error, call.result, call.text = now, message.error, message.result, message.text
                call.changed.update(message.changed)
            case told.AttemptStarted():
                self._start_attempt(message, now)
            case told.AttemptSent() if attempt := self._attempts.get(message.id):
                self.dispatcher.sent(attempt)
            case told.AttemptEnded() if attempt := self._attempts.pop(message.id, None):
                attempt.end, attempt.error = now, message.error
                attempt.reply = None if attempt.error else message.reply or attempt.reply
                self.dispatcher.end(attempt)
            case told.MayItLeave():
                message.sender = self._as_declared(message.request, message.sender)
                call = self._call_of(message.sender)
                self._worker.send(self.dispatcher.permit(message, call, is_import=not self.has_started))
            case told.ModelTurn():
                self.run.model_turns += 1
            case told.OtherProcess():
                self.starts_processes = True
            case told.Answered():
                self.run.answer, self.run.ending = message.text.encode(errors="replace").decode(), "answered"
            case told.Ended():
                self._end(message)

    def _call_of(self, sender: Sender) -> ObservedCall:
        return self._calls.get(sender.call) or ObservedCall(tuple(sender.tools))

    def _as_declared(self, request: Request, sender: Sender) -> Sender:
        """Adds what the worker cannot know: the plain function that is a row, and what the user says of it."""
        knowledge = self._knowledge
        if not self.has_started or sender.is_background or is_model_request(request):
            return sender
        if not sender.tools and request.client not in ("http", "ddgs"):
            return sender
        if knowledge.first is None and knowledge.asker:
            sender = self._after_asking(request, sender, knowledge.asker)
        name = None if sender.tools else knowledge.plain_function(sender.stack)
        return replace(sender, tools=[name]) if name else sender

    def _after_asking(self, request: Request, sender: Sender, ask: Asker) -> Sender:
        """The agent waits meanwhile. To start again would repeat all that the first run has done so far."""
        knowledge = self._knowledge
        name = gate.name_to_declare(sender, self.run, knowledge.spec)
        if name is None:
            return sender
        is_new = name not in (*knowledge.spec.writes, *knowledge.spec.reads)
        if is_new and gate.passage_of(request, sender, knowledge.spec) is Passage.NEVER:
            declaration = ask(name, label(request), is_a_search(name, request))
            if declaration:
                knowledge.learn_declaration(name, declaration, is_plain=not sender.tools)
        return replace(sender, reads=sender.reads or name in knowledge.spec.reads)

    def _start_call(self, message: told.CallStarted, now: float) -> None:
        call = ObservedCall(tuple(message.tools), message.arguments, message.stack, now, turn=self.run.model_turns)
        if not self.has_started and call.tools[-1] in self._knowledge.spec.writes:
            raise InputError(say("check.problem.write_on_import", tool=call.tools[-1]))
        self._calls[message.id] = call
        self.run.calls.append(call)

    def _start_attempt(self, message: told.AttemptStarted, now: float) -> None:
        message.sender = self._as_declared(message.request, message.sender)
        call, stack = self._call_of(message.sender), message.sender.stack
        if not call.tools and is_model_request(message.request):
            call = ObservedCall((MODEL,))
        # On a thread of its own, a request has only the lines that ran there.
        stack = stack if stack[: len(call.stack)] == call.stack else [*call.stack, *stack]
        attempt = self._attempts[message.id] = Attempt(call, message.request, stack, now, turn=self.run.model_turns)
        attempt.caller = message.caller
        instruction = self.dispatcher.start(attempt, message.sender)
        attempt.reply = instruction.reply
        self._worker.send(instruction)

    def _end(self, ended: told.Ended) -> None:
        self.ended = ended
        for attempt in self._attempts.values():
            attempt.reply = None
        if self.run.answer is None:
            self.run.ending, self.run.stack = ended.ending, ended.stack
            self.run.error, self.run.error_message = ended.error, ended.error_message


class Dispatcher:
    """`refusal` is about the first thing that was held back without ending the first run."""

    def __init__(self, knowledge: Knowledge, run: Run, injector: Injector) -> None:
        self._knowledge, self._run, self._injector = knowledge, run, injector
        self._is_first_run = knowledge.first is None
        self._replay = Replay(knowledge.replies)
        self._turns = Turns(run, knowledge.first)
        # Requests to a model that may leave, and have not yet.
        self._promised: set[Attempt] = set()
        self._numbers: Counter[str] = Counter()
        self._failures: Counter[tuple[str, str]] = Counter()
        self._last_sent: dict[tuple[str, str], Attempt] = {}
        self._failed_by_itself: set[tuple[str, str]] = set()
        # The tools whose write has really gone through, and those that were left in doubt about theirs.
        self._have_acted: set[str] = set()
        self._lost_replies: set[str] = set()
        self._requests, self._real_waiting = 0, 0.0
        self.sending: set[Attempt] = set()
        self.refusal: InputError | None = None

    @property
    def _spec(self) -> AgentSpec:
        return self._knowledge.spec

    def permit(self, asked: told.MayItLeave, call: ObservedCall, *, is_import: bool) -> Instruction:
        """For what has no reply that could be replayed."""
        request, sender = asked.request, asked.sender
        passage = gate.passage_of(request, sender, self._spec)
        if passage is not Passage.NEVER and gate.is_made_up(request, sender, self._spec):
            self._knowledge.learn_held_back(request)
            call.changed.add(request.client)
            return Instruction()
        if is_model_request(request) and self._is_at_the_cap():
            return self._meet_the_cap()
        if passage is Passage.ONCE and self._is_first_run and not (is_import or sender.tools or sender.is_background):
            # Every later run would meet a failure there, and be judged for it.
            raise gate.cannot_be_replayed(request, sender, self._run, self._spec)
        is_new = passage is Passage.ONCE and not self._knowledge.was_sent_unrecorded(request)
        if not (passage is Passage.ALWAYS or is_new or (self._is_first_run and passage is not Passage.NEVER)):
            self._hold_back(request, sender, call)
            self._requests += not sender.is_background
            return Instruction(stop=self._requests > self._most_requests())
        if passage is not Passage.ALWAYS:
            call.changed.add(request.client)
        if not asked.continues:
            self._knowledge.learn_sent(request, is_recorded=False)
        return Instruction(may_leave=True)

    def start(self, attempt: Attempt, sender: Sender) -> Instruction:
        self._requests += 1
        if self._failures[attempt.identity] >= MOST_ATTEMPTS or self._requests > self._most_requests():
            return Instruction(stop=True)
        passage = gate.passage_of(attempt.request, sender, self._spec)
        # A whole call is never sent, so the gate has no say in it.
        if passage is Passage.NEVER and attempt.request.client != "call":
            self._hold_back(attempt.request, sender, attempt.call)
            return Instruction(reply=_stand_in(attempt.request))
        is_a_turn = attempt.asks_a_model and not sender.is_background
        if not (sender.tools or is_a_turn):
            self._note_outside(attempt, sender)
            return self._let_through(attempt, sender, passage, Injection(latency=0.0))

        self._numbers[attempt.tool] += 1
        attempt.number = self._numbers[attempt.tool]
        acts_by_get = attempt.tool in self._knowledge.write_by_get and not attempt.asks_a_model
        attempt.writes = acts_by_get or gate.acts(attempt.request, sender, self._spec)
        if sender.tools:
            self._run.attempts.append(attempt)
        if attempt.asks_a_model:
            self._turns.add(attempt)
        injection = self._injector(attempt)
        attempt.failure = injection.failure
        self._run.model_turns += not (sender.tools or injection.failure)
        instruction = failure_instruction(injection, attempt)
        if instruction is None:
            return self._let_through(attempt, sender, passage, injection)
        self._failures[attempt.identity] += 1
        if instruction.delay is not None and instruction.delay < injection.latency:
            attempt.failure = "timeout"  # The agent gave up before anything else could happen.
        if attempt.asks_a_model and instruction.reply:
            instruction.reply = in_providers_form(
                instruction.reply, attempt.request, injection.failure, injection.retry_after
            )
        if attempt.acted:
            self._lost_replies.add(attempt.tool)
        return instruction

    def sent(self, attempt: Attempt) -> None:
        self._promised.discard(attempt)
        self._knowledge.learn_sent(attempt.request)

    def end(self, attempt: Attempt) -> None:
        self._promised.discard(attempt)
        if attempt not in self.sending:
            return
        self.sending.remove(attempt)
        if attempt.succeeded:
            self._knowledge.learn_reply(attempt, after_a_write=attempt.tool in self._have_acted)
            self._have_acted.update([attempt.tool] if attempt.writes else [])
            self._failed_by_itself.discard(attempt.identity)
        elif attempt.error != "CancelledError" and (attempt.stack or attempt.asks_a_model):
            self._failures[attempt.identity] += 1
            self._failed_by_itself.add(attempt.identity)
        first = self._knowledge.first
        self._run.real_failures = self._failed_by_itself - (first.real_failures if first else set())

    def _hold_back(self, request: Request, sender: Sender, call: ObservedCall) -> None:
        """In the first run that ends the check, unless it is a library's background work."""
        self._knowledge.learn_held_back(request)
        if self._is_first_run:
            refusal = gate.refusal(request, sender, self._run, self._spec)
            if not sender.is_background:
                raise refusal
            self.refusal = self.refusal or refusal
        if not sender.is_background:
            self._run.held_back = call.was_held_back = True
            self._run.guessed |= bool(sender.tools)

    def _note_outside(self, attempt: Attempt, sender: Sender) -> None:
        if sender.is_background:
            return
        self._run.outside.append(attempt)
        # What is posted to an allowed host may well be a turn of a model that we do not know.
        if attempt.request.method not in SAFE_METHODS and gate.is_allowed(attempt.request, self._spec):
            self._run.model_turns += 1

    def _let_through(self, attempt: Attempt, sender: Sender, passage: Passage, injection: Injection) -> Instruction:
        reply = None if passage is Passage.ALWAYS else self._reply_from_before(attempt, sender, passage)
        if attempt.asks_a_model and passage is Passage.ONCE:
            reply = self._models_reply(attempt, reply)
        if injection.failure == "empty":
            reply = emptied(reply, attempt.request)
        if reply:
            return Instruction(injection.latency, reply=reply)
        if gate.is_made_up(attempt.request, sender, self._spec):
            if not attempt.asks_a_model and gate.is_in_a_write(sender, self._spec):
                self._knowledge.learn_held_back(attempt.request)
            self.sending.add(attempt)
            return Instruction(injection.latency, reply=made_up_reply(attempt.request))
        if attempt.asks_a_model:
            if self._is_at_the_cap():
                return self._meet_the_cap()
            self._promised.add(attempt)
        self._wait_as_the_agent_did(attempt)
        self.sending.add(attempt)
        return Instruction(injection.latency, may_leave=True)

    def _models_reply(self, attempt: Attempt, from_before: Reply | None) -> Reply | None:
        """None if the model itself has to be asked."""
        first = self._knowledge.first
        if first and attempt.failure == "cut_stream":
            usual = next((turn.reply for turn in first.turns() if turn.asks_turn == attempt.asks_turn), None)
            cut, attempt.cut_text = cut_short(from_before or usual or Reply())
            return cut
        return from_before or self._turns.repeated_reply(attempt)

    def _is_at_the_cap(self) -> bool:
        most = self._spec.max_model_calls
        return most is not None and self._knowledge.model_calls + len(self._promised) >= most

    def _meet_the_cap(self) -> Instruction:
        """Requests that are under way have been paid for, so the run lasts until their replies are kept."""
        if self._is_first_run:
            raise InputError(say("check.problem.cap", count=self._knowledge.model_calls + len(self._promised)))
        self._run.met_the_cap = True
        return Instruction(delay=None, stop=not self.sending)

    def _reply_from_before(self, attempt: Attempt, sender: Sender, passage: Passage) -> Reply | None:
        """None only if it may really be sent."""
        is_whole_call = attempt.request.client == "call"
        # A tool may ask whether its write went through, and what the service said before the write cannot tell it.
        looks = attempt.tool in self._lost_replies and not attempt.writes
        found = self._replay.find(attempt, after_a_write=looks)
        if self._is_first_run and not is_whole_call:
            return found.get("exact") if attempt.writes else None
        reply = found.get("exact") or found.get("similar")
        if reply or (passage is Passage.ONCE and not is_whole_call):
            return reply
        if not is_whole_call:
            self._knowledge.learn_held_back(attempt.request)
        if attempt.writes or is_whole_call or not gate.is_in_a_write(sender, self._spec):
            self._run.guessed |= not (attempt.writes and "method" in found)
        else:
            self._run.needed_a_read |= "endpoint" not in found
        any_of_its_kind = found.get("method") if attempt.writes or is_whole_call else None
        return found.get("endpoint") or any_of_its_kind or _stand_in(attempt.request)

    def _wait_as_the_agent_did(self, attempt: Attempt) -> None:
        """A real service that is polled or tried again is owed the wait that the agent meant it to get."""
        earlier, self._last_sent[attempt.identity] = self._last_sent.get(attempt.identity), attempt
        if earlier is None or earlier.end is None:
            return
        if attempt.writes and earlier.error:
            raise InputError(say("check.problem.write_failed", tool=attempt.tool, error=earlier.error))
        if self._run.answer is None and (self._is_first_run or not earlier.succeeded):
            wait = min(MOST_REAL_WAITING - self._real_waiting, wait_between(earlier, attempt))
            self._real_waiting += wait
            time.sleep(max(0.0, wait))

    def _most_requests(self) -> int:
        first = self._knowledge.first
        if first is None:
            return MOST_IN_FIRST_RUN
        return MOST_ATTEMPTS + TRIES_PER_REQUEST * (len(first.attempts) + len(first.outside) + first.model_turns)


def _stand_in(request: Request) -> Reply:
    return _STAND_IN if request.client == "http" else emptied(None, request)
