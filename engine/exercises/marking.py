"""Marks a student's file, in a process of its own. Only the command line calls this, never the server."""

import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..inputs import InputError
from ..own_code import RULES, AgentSpec, OwnAgent, agent_spec, trace_of
from ..text import Message, redact, say
from ..trace import Trace
from .definitions import Exercise, Trial
from .practice_shop import FIGURES
from .requirements import Played
from .starter_files import SHOP

# It has the student's file's name, for the messages. It imports our shop first, so that theirs is never used.
_ENTRY = """
import importlib.util, sys
import practice_shop

practice_shop.FIGURES.update({figures!a})
sys.path.append({folder!a})
spec = importlib.util.spec_from_file_location("solution", {file!a})
sys.modules["solution"] = solution = importlib.util.module_from_spec(spec)
spec.loader.exec_module(solution)
if hasattr(solution, "answer"):
    answer = solution.answer
"""


@dataclass(frozen=True)
class Mark:
    """Masked, and so fit to show. There is no `trace` if the file did not get as far as a trial."""

    title: Message
    lesson: str
    miss: Message | None
    trace: Trace | None = None


def mark(exercise: Exercise, file: Path, python: str | None = None) -> list[Mark]:
    """A mark for each trial. Raises InputError if the file cannot be imported."""
    if file.suffix != ".py" or file.name == SHOP.name:
        raise InputError(say("exercises.problem.not_a_solution", file=str(file), usual=exercise.file_name))
    if not file.is_file():
        raise InputError(say("exercises.problem.no_file", file=str(file), name=exercise.name))
    # New each time, so that only an answer which really comes from the tools has them.
    figures = dict(zip(FIGURES, random.sample(range(1_000, 10_000), len(FIGURES)), strict=True))
    with tempfile.TemporaryDirectory() as folder:
        entry, own = Path(folder, file.name), file.resolve()
        entry.write_text(_ENTRY.format(figures=figures, folder=str(own.parent), file=str(own)), "utf-8")
        entry.with_name(SHOP.name).write_bytes(SHOP.read_bytes())
        tools, writes = ",".join(exercise.tools), ",".join(exercise.writes)
        spec = agent_spec(f"{entry}:answer", question=exercise.name, tools=tools, writes=writes, python=python)
        with OwnAgent(spec) as agent:
            if problem := _first_run_problem(exercise, agent):
                return [Mark(exercise.trials[0].title, exercise.lesson, redact(problem))]
            runs = [agent.play(trial.injector) for trial in exercise.trials]
    return [
        _mark(exercise, trial, Played(run, figures, [each.answer for each in runs[:index]]), spec)
        for index, (trial, run) in enumerate(zip(exercise.trials, runs, strict=True))
    ]


def _first_run_problem(exercise: Exercise, agent: OwnAgent) -> Message | None:
    """What keeps `check` from starting is, in an exercise, a miss like any other."""
    try:
        agent.first_run()
    except InputError as error:
        unused = tuple(tool for tool in exercise.tools if tool not in agent.knowledge.known)
        has_answered = error.message.key != "check.problem.first_run" and not agent.knowledge.held_back
        return say("exercises.miss.never_calls", tools=unused) if unused and has_answered else error.message
    return None


def _mark(exercise: Exercise, trial: Trial, played: Played, spec: AgentSpec) -> Mark:
    miss = next(filter(None, (require(played) for require in trial.requirements)), None)
    lesson = RULES[miss.rule][1] if miss and miss.rule else exercise.lesson
    trace = trace_of(played.run, spec, trial.title, [miss.text] if miss else [])
    return Mark(trial.title, lesson, redact(miss.text) if miss else None, trace)
