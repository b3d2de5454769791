"""Somebody's agent, kept loaded in a worker process so that it can be run again and again."""

import threading
from typing import Self

from ...inputs import InputError
from ...text import say
from .dispatch import Knowledge
from .first_run import ending_problem, no_such_function, refuse_a_bad_first_run, refuse_unknown_names
from .injection import Injector, no_faults
from .learning import learn
from .listening import Listener
from .mentions import is_same_answer
from .process import WorkerProcess
from .runs import Run
from .spec import AgentSpec
from .worker.messages import Place

HORIZON = 3600
# CPU seconds that a run may use between two attempts. After the first run it is a multiple of what that one took.
FIRST_LIMIT = 60.0
LEAST_LIMIT = 4.0
LIMIT_FACTOR = 10


class OwnAgent:
    """Making one imports the agent. Close it, or use it in `with`. Any problem is an InputError.

        with OwnAgent(agent_spec("desk.py:answer", question="Well?", tools="stock")) as agent:
            run = agent.play(lambda attempt: Injection("connection" if attempt.number == 1 else None))

    Runs from several threads take turns.
    """

    def __init__(self, spec: AgentSpec) -> None:
        self.spec = spec
        self.knowledge = Knowledge(spec)
        # The tools that have a `try` of their own, or in a function that they call.
        self.catching: set[str] = set()
        self._places: dict[str, Place] = {}
        self._defined: list[str] = []
        self._worker: WorkerProcess | None = None
        self._lock = threading.RLock()
        self._limit, self._libraries = FIRST_LIMIT, list[str]()
        self._preload: list[str] | None = None
        self._problem: InputError | None = None
        self._load()
        self.knowledge.is_survey = not spec.tools and self._places.keys() <= set(spec.writes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def tools(self) -> list[str]:
        return list(dict.fromkeys([*(self.spec.tools or self._places), *self.spec.writes]))

    def definition(self, tool: str) -> list[Place]:
        """The line of its `def`, or none for a tool of an MCP server."""
        return [self._places[tool]] if tool in self._places else []

    def first_run(self) -> Run:
        """The run with no faults, which really calls the services. It is played once, however often it is asked for."""
        with self._lock:
            if self._problem:
                raise self._problem
            if self.knowledge.first is None:
                try:
                    self.knowledge.first = self._record()
                except InputError as problem:
                    self._problem = problem  # Another try could send a write for the second time.
                    raise
            return self.knowledge.first

    def play(self, injector: Injector = no_faults, *, seed: int = 0) -> Run:
        """One run on the first run's replies. `seed` is for the agent's own `random`, and so its jitter."""
        with self._lock:
            self.first_run()
            return self._play(injector, seed).run

    def replayed_run(self) -> Run | None:
        """A second run with no faults, if whole tools are replayed.

        What such a tool does besides returning is missing from then on, which must not be blamed on a fault.
        """
        first = self.first_run()
        if not (tools := self.replayed_tools):
            return None
        run = self.play()
        if run.answer is None:
            raise InputError(say("check.problem.replay", tools=tools, what=ending_problem(run)))
        self.knowledge.replay_differs = not (first.model_turns or is_same_answer(run.answer, first.answer or ""))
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

    def _record(self) -> Run:
        # Not seeded, or an id that the agent draws would be one that the real service has already seen.
        listener = self._play(no_faults, None)
        refuse_a_bad_first_run(listener.run, self.knowledge, self._defined)
        # A write that only a fault leads to, such as calling for help, never really acts.
        unreached = set(self.spec.writes) - self.knowledge.known
        self.knowledge.known |= unreached
        self.knowledge.replayed |= unreached
        self._limit, self._libraries = max(LEAST_LIMIT, LIMIT_FACTOR * listener.own_seconds), listener.libraries
        return listener.run

    def _play(self, injector: Injector, seed: int | None) -> Listener:
        is_fresh = self._worker is None
        listener = Listener(worker := self._worker or self._load(), self.knowledge, injector)
        known, replayed = sorted(self.knowledge.known), sorted(self.knowledge.replayed)
        order = {"horizon": HORIZON, "limit": self._limit, "seed": seed, "libraries": self._libraries}
        last = None
        try:
            worker.send("run", known=known, replayed=replayed, **order)
            last = listener.listen(self._limit)
        finally:
            self.knowledge.calls_a_model |= listener.run.model_turns > 0
            if last is None or last["kind"] != "idle":
                self.close()
        if not listener.has_started:
            if is_fresh:
                raise self._import_problem(listener.run)
            # Some modules cannot be imported twice in one process.
            self.close()
            return self._play(injector, seed)
        learn(self.knowledge, listener.run)
        return listener

    def _load(self) -> WorkerProcess:
        spec = self.spec
        worker = self._worker = WorkerProcess(spec.python)
        try:
            named = {"file": str(spec.file), "function": spec.function, "tools": [*spec.tools, *spec.writes]}
            flags = {"question": spec.question, "writes": spec.writes, "reads": spec.reads, "fork": spec.fork}
            worker.send("load", discover=not spec.tools, preload=self._preload, limit=FIRST_LIMIT, **named, **flags)
            listener = Listener(worker, self.knowledge)
            loaded = listener.listen(FIRST_LIMIT)
            if loaded is None:
                raise self._import_problem(listener.run)
            if self._preload is not None:
                return worker
            if loaded["kind"] == "no_function":
                raise no_such_function(spec, loaded["defined"], loaded["needs_arguments"])
            if loaded["needs_question"] and not spec.question:
                raise InputError(say("check.problem.no_question", name=spec.function))
            self._places |= {name: Place(*place) for name, place in loaded["tools"].items()}
            self.catching, self._defined = set(loaded["catching"]), loaded["defined"]
            self._preload = loaded["preload"]
            if not loaded["may_gain_tools"]:
                refuse_unknown_names(spec, self._defined)
        except BaseException:
            self.close()
            raise
        return worker

    def _import_problem(self, run: Run) -> InputError:
        return InputError(say("check.problem.import", file=self.spec.file.name, what=ending_problem(run)))
