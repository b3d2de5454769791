"""Somebody's agent, kept loaded in a worker so that it can be run again and again, and why one cannot be checked."""

import difflib
import re
import threading
from pathlib import Path
from typing import Self

from ...inputs import InputError
from ...library import short_text
from ...text import Message, say
from .discovery import Asker
from .dispatch import Listener
from .injection import Injector, no_faults
from .knowledge import Knowledge
from .process import WorkerProcess
from .runs import Run, place_text
from .spec import AgentSpec
from .worker.messages import Ended, Idle, Load, Loaded, NoFunction, Play

HORIZON = 3600
# CPU seconds that a later run may use between two attempts: a multiple of what the first one took.
LEAST_LIMIT = 4.0
LIMIT_FACTOR = 10
# How alike two names are, from 0 to 1, when one is taken for a slip of the other.
MISSPELT = 0.8
# Shorter names, such as `get` and `set`, are often one letter apart on purpose.
SHORTEST_SLIP = 4


class OwnAgent:
    """Making one imports the agent. Close it, or use it in `with`. Any problem is an InputError.

        with OwnAgent(agent_spec("desk.py:answer", question="Well?", tools="stock")) as agent:
            run = agent.play(lambda attempt: Injection("connection" if attempt.number == 1 else None))

    Runs from several threads take turns. `asker` is asked in the first run about what would otherwise end it.
    """

    def __init__(self, spec: AgentSpec, asker: Asker | None = None) -> None:
        self.knowledge = Knowledge(spec, asker)
        self._first_ending = Ended("died")
        self._worker: WorkerProcess | None = None
        self._lock = threading.RLock()
        self._limit = spec.cpu_seconds
        self._preload: list[str] | None = None
        self._problem: InputError | None = None
        _refuse_slips(spec)
        self._load()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def spec(self) -> AgentSpec:
        return self.knowledge.spec

    @property
    def tools(self) -> list[str]:
        return self.knowledge.tools

    def first_run(self) -> Run:
        """The run with no faults, which really calls the services. It is played once, however often it is asked for."""
        with self._lock:
            if self._problem:
                raise self._problem
            if self.knowledge.first is None:
                try:
                    self._record()
                except InputError as problem:
                    self._problem = problem  # Another try could send a write for the second time.
                    raise
            assert self.knowledge.first
            return self.knowledge.first

    def play(self, injector: Injector = no_faults, *, seed: int = 0, again_after: float | None = None) -> Run:
        """One run on the first run's replies. `seed` is for the agent's own `random`, and so its jitter.

        With `again_after`, the agent is asked once more that much later, with no faults. That is the run's `later`.
        """
        with self._lock:
            self.first_run()
            listener = self._play(injector, seed, again_after)
            return listener.earlier or listener.run

    def notes(self) -> list[Message]:
        return self.knowledge.notes(self.first_run())

    def replayed_run(self) -> Run | None:
        """A second run with no faults, if later runs start otherwise than the first, which is no fault's doing.

        What a replayed tool does besides returning is missing from then on, and what the first run saved is there.
        """
        tools = self.replayed_tools
        if not (tools or self.knowledge.changes_files):
            return None
        run = self.play()
        if run.answer is None:
            problem = "check.problem.replay" if tools else "check.problem.second_run"
            raise InputError(say(problem, tools=tools, what=_ending_problem(run)))
        if tools:
            self.knowledge.learn_replayed_run(run)
        return run

    @property
    def replayed_tools(self) -> tuple[str, ...]:
        """Those of the first run."""
        first = self.first_run()
        return tuple(tool for tool in self.tools if tool in self.knowledge.replayed and first.attempts_of(tool))

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _record(self) -> None:
        # Not seeded, or an id that the agent draws would be one that the real service has already seen.
        given, listener = self.spec, self._play(no_faults, None)
        if self.spec != given:
            self.close()  # The next worker is told what the user has declared meanwhile.
        self._first_ending, knowledge = listener.ended, self.knowledge
        knowledge.learn_code(listener.ended.loaded or knowledge.code)
        knowledge.learn_tools(listener.run)
        _refuse_a_bad_first_run(listener, knowledge)
        knowledge.learn_first_run(listener.run)
        self._limit = max(LEAST_LIMIT, LIMIT_FACTOR * listener.own_seconds)

    def _play(self, injector: Injector, seed: int | None, again_after: float | None = None) -> Listener:
        is_fresh, knowledge = self._worker is None, self.knowledge
        listener = Listener(worker := self._worker or self._load(), knowledge, injector)
        known, replayed = sorted(knowledge.known), sorted(knowledge.replayed)
        last = None
        try:
            limits, imports = (HORIZON, self._limit), (self._first_ending.libraries, self._first_ending.environment)
            worker.send(Play(knowledge.first is None, seed, known, replayed, *limits, *imports, again_after))
            last = listener.listen(self._limit)
        finally:
            if not isinstance(last, Idle):
                self.close()
        if not listener.has_started:
            if is_fresh or knowledge.first is None:
                raise self._import_problem(listener.run)
            # Some modules cannot be imported twice in one process.
            self.close()
            return self._play(injector, seed, again_after)
        knowledge.learn_run(listener.earlier or listener.run)
        return listener

    def _load(self) -> WorkerProcess:
        spec, is_first = self.spec, self.knowledge.first is None
        worker = self._worker = WorkerProcess(spec.python)
        try:
            worker.send(
                Load(
                    file=str(spec.file),
                    function=spec.function,
                    question=spec.question,
                    tools=list(spec.tools),
                    writes=list(spec.writes),
                    reads=list(spec.reads),
                    fork=spec.fork,
                    preload=self._preload,
                    limit=spec.cpu_seconds,
                    scratch_folder=worker.scratch.name,
                    is_first=is_first,
                    offline=spec.offline,
                    has_keyboard=spec.has_keyboard,
                )
            )
            listener = Listener(worker, self.knowledge)
            loaded = listener.listen(spec.cpu_seconds)
            if isinstance(loaded, NoFunction):
                raise _cannot_be_asked(spec, loaded)
            if not isinstance(loaded, Loaded):
                raise listener.dispatcher.refusal or self._import_problem(listener.run)
            if is_first:
                self._accept(loaded)
        except BaseException:
            self.close()
            raise
        return worker

    def _accept(self, loaded: Loaded) -> None:
        if loaded.needs_question and not self.spec.question:
            raise InputError(say("check.problem.no_question", name=self.spec.function))
        self.knowledge.learn_code(loaded)
        self._preload = loaded.preload
        if not loaded.may_gain_tools:
            _refuse_unknown_names([*self.spec.tools, *self.spec.writes, *self.spec.reads], loaded.defined)

    def _import_problem(self, run: Run) -> InputError:
        return InputError(say("check.problem.import", file=self.spec.file.name, what=_ending_problem(run)))


_IMPORTED = re.compile(r"(?:from|import) \.?(\w+)")
_OF_A_WRONG_CALL = ("TypeError", "AttributeError", "KeyError", "ValueError", "ValidationError", "UserError")
_HINTS = {
    "ModuleNotFoundError": "check.problem.use_python",
    "EOFError": "check.problem.no_keyboard",
    "NoPasswordError": "check.problem.no_password",
}


def _cannot_be_asked(spec: AgentSpec, why: NoFunction) -> InputError:
    method = spec.function.rpartition(".")[2]
    problem = say(f"check.problem.{why.reason}", file=spec.file.name, name=why.name, method=method)
    return InputError(_with_suggestion(problem, why.name, why.defined) if why.reason == "no_function" else problem)


def _refuse_unknown_names(names: list[str], defined: list[str]) -> None:
    for name in names:
        if name not in defined:
            raise InputError(_with_suggestion(say("check.problem.no_tool", name=name), name, defined))


def _refuse_slips(spec: AgentSpec) -> None:
    """Before any code runs, or the function that was meant would run undeclared.

    A ready-made tool or an MCP server's is in no source, so only a name that is one letter off a function's is refused.
    """
    source = spec.file.read_text("utf-8", "replace")
    modules = filter(Path.is_file, (spec.file.with_name(f"{name}.py") for name in _IMPORTED.findall(source)))
    source = "\n".join([source, *(file.read_text("utf-8", "replace") for file in modules)])
    declared = {*spec.writes, *spec.reads}
    functions = [name for name in re.findall(r"def (\w+)", source) if name not in declared]
    for name in sorted(declared - set(re.findall(r"\w+", source))):
        if meant := [function for function in functions if _is_a_slip(name, function)]:
            raise InputError(_with_suggestion(say("check.problem.no_tool", name=name), name, meant))


def _is_a_slip(name: str, other: str) -> bool:
    shared = difflib.SequenceMatcher(None, name, other).get_matching_blocks()
    return sum(block.size for block in shared) >= max(len(name), len(other), SHORTEST_SLIP) - 1


def _refuse_a_bad_first_run(listener: Listener, knowledge: Knowledge) -> None:
    spec, run, defined = knowledge.spec, listener.run, knowledge.code.defined
    if run.ending != "answered":
        parts = [say("check.problem.first_run", what=_ending_problem(run))]
        parts += [say("check.problem.offline")] if spec.offline else []
        if refusal := listener.dispatcher.refusal:
            parts.append(refusal.message)  # What was taken for background work may have been needed after all.
        elif run.error in _OF_A_WRONG_CALL and knowledge.code.called_as:
            parts.append(say("check.problem.called_as", call=knowledge.code.called_as))
        raise InputError(say("text.sentences", parts=tuple(parts)))
    unseen = tuple(tool for tool in dict.fromkeys((*spec.tools, *spec.writes)) if tool not in knowledge.known)
    if unseen and listener.starts_processes:
        raise InputError(say("check.problem.other_process", tools=unseen))
    for tool in spec.tools:
        if tool not in knowledge.known and not spec.has_more_questions:
            key = "not_reached" if tool in defined else "no_tool"
            raise InputError(_with_suggestion(say(f"check.problem.{key}", name=tool), tool, defined))
    # A script's functions are known only now. One that is like no other name may yet be imported after a fault.
    unknown = [name for name in (*spec.writes, *spec.reads) if name not in (*knowledge.known, *knowledge.code.offered)]
    _refuse_unknown_names([name for name in unknown if difflib.get_close_matches(name, defined, 1, MISSPELT)], defined)
    if not (run.attempts or run.model_attempts or (spec.tools and spec.has_more_questions)):
        raise InputError(say("text.sentences", parts=(say("check.problem.none_reached"), *knowledge.notes(run))))
    for tool in dict.fromkeys(attempt.tool for attempt in run.attempts):
        attempts = run.attempts_of(tool)
        if not any(attempt.succeeded for attempt in attempts):
            raise InputError(say("check.problem.tool_failed", tool=tool, error=attempts[-1].error_name))


def _ending_problem(run: Run) -> Message:
    where = place_text(run.stack[-1] if run.stack else None)
    if run.ending != "crashed":
        return say(f"check.ending.{run.ending}", where=where)
    error = f"{run.error}: {short_text(run.error_message)}".removesuffix(": ")
    raised = say("check.ending.crashed" if run.stack else "check.ending.crashed_at_once", error=error, where=where)
    return say("text.sentences", parts=(raised, say(_HINTS[run.error])) if run.error in _HINTS else (raised,))


def _with_suggestion(problem: Message, name: str, defined: list[str]) -> Message:
    close = [] if name in defined else difflib.get_close_matches(name, defined, 1)
    return say("text.sentences", parts=(problem, *(say("check.problem.did_you_mean", name=each) for each in close)))
