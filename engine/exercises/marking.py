"""Marks a student's code, in a process of its own. The command line and notebooks call this, never the server."""

import random
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from ..inputs import InputError
from ..own_code import RULES, AgentSpec, OwnAgent, agent_spec, trace_of
from ..text import Message, Value, redact, say
from ..trace import Trace
from .definitions import Exercise, Trial
from .practice_shop import FIGURES
from .requirements import Played
from .student_files import SHOP, SUFFIXES, read_solution

# A solution needs milliseconds, so this is time enough to import a large library, and an endless loop ends soon.
CPU_SECONDS = 10.0
PROJECT = Path(__file__).parents[2]

# The file that is checked. It imports our shop first, so that the student's own is never used, and then their code.
# Both are compiled under the names that a message should show, and neither is read from a file.
_ENTRY = """
import importlib.machinery, os, sys, types

def load(name, shown_as, file, code):
    loader = importlib.machinery.SourceFileLoader(name, shown_as)
    loader.get_data = lambda path: code
    try:
        compiled = loader.get_code(name)
    except Exception as error:
        if getattr(error, "filename", None):
            raise
        # Python names no file for a null byte, and the error would be placed in this one.
        raise SyntaxError(str(error) or type(error).__name__, (shown_as, 1, 1, "")) from None
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = file
    exec(compiled, vars(module))
    return module

load("practice_shop", *{shop!a}).FIGURES.update({figures!a})
sys.path[:] = [folder for folder in sys.path if folder != {started_in!a}] + {folders!a}
os.chdir({works_in!a})
# Only what answer() returns is marked.
sys.stdout = open(os.devnull, "w", encoding="utf-8", errors="replace")

answer = getattr(load("solution", *{solution!a}), "answer", None)
"""
_ENTRY_NAME = "marking_entry.py"
# What `check` says of these would name the entry file, or advise on flags and services that an exercise does not have.
_OWN_WORDS = {
    f"check.problem.{theirs}": f"exercises.{ours}"
    for ours, problems in {
        "problem.no_answer": ("no_function", "no_agent", "no_question", "more_arguments"),
        "problem.import": ("import",),
        "miss.never_calls": ("not_reached",),
        "miss.other_process": ("other_process",),
        "miss.wrong_call": ("tool_failed",),
    }.items()
    for theirs in problems
}


@dataclass(frozen=True)
class Mark:
    """Masked, and so fit to show. There is no `trace` if the file did not get as far as a trial."""

    title: Message
    lesson: str
    miss: Message | None
    trace: Trace | None = None


def mark(exercise: Exercise, file: Path, python: str | None = None) -> list[Mark]:
    """A mark for each trial. Raises InputError if the file cannot be imported."""
    if file.suffix.lower() not in SUFFIXES or file.name == SHOP.name:
        raise InputError(say("exercises.problem.not_a_solution", file=str(file), usual=exercise.file_name))
    if not file.is_file():
        raise InputError(say("exercises.problem.no_file", file=str(file), name=exercise.name))
    return mark_code(exercise, str(file), read_solution(exercise, file), python, home=file.resolve())


def mark_code(
    exercise: Exercise, name: str, code: str, python: str | None = None, *, home: Path | None = None
) -> list[Mark]:
    """Messages call the code `name`. With a `home` it can import the files beside that one, and else it runs alone."""
    # New each time, so that only an answer which really comes from the tools has them.
    figures = dict(zip(FIGURES, random.sample(range(1_000, 10_000), len(FIGURES)), strict=True))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        entry = _write_entry(Path(folder), name, code, figures, home)
        tools, writes = ",".join(exercise.tools), ",".join(exercise.writes)
        spec = agent_spec(f"{entry}:answer", tools=tools, writes=writes, python=python)
        try:
            agent = OwnAgent(replace(spec, cpu_seconds=CPU_SECONDS, has_keyboard=False))
        except InputError as error:
            raise InputError(_for_a_student(error.message)) from None
        with agent:
            try:
                agent.first_run()
            except InputError as error:  # What keeps `check` from starting is, in an exercise, a miss like any other.
                unused = tuple(tool for tool in exercise.tools if tool not in agent.knowledge.known)
                problem = _for_a_student(error.message, tools=unused)
                return [Mark(exercise.trials[0].title, exercise.lesson, redact(problem))]
            runs = [agent.play(trial.injector) for trial in exercise.trials]
    return [
        _mark(exercise, trial, Played(run, figures, [each.answer for each in runs[:index]]), spec)
        for index, (trial, run) in enumerate(zip(exercise.trials, runs, strict=True))
    ]


def _write_entry(folder: Path, name: str, code: str, figures: dict[str, int], home: Path | None) -> Path:
    """A message shows a file in the current folder by its name alone."""
    here, entry = Path.cwd(), folder / _ENTRY_NAME
    works_in, file = (here, home) if home else (folder, entry)
    source = _ENTRY.format(
        shop=(str(here / SHOP.name), SHOP.name, SHOP.read_text("utf-8")),
        solution=(str(here / name), str(file), code),
        figures=figures,
        started_in=str(here),
        folders=[str(each) for each in (file.parent, works_in, PROJECT)],
        works_in=str(works_in),
    )
    entry.write_text(source, "utf-8")
    return entry


def _for_a_student(message: Message, **values: Value) -> Message:
    """Only its first sentence, also of `what` happened. The rest advises on the flags of `check`."""
    match message.values:
        case {"parts": (Message() as first, *_)}:
            return _for_a_student(first, **values)
        case {"what": Message() as what}:
            values["what"] = _for_a_student(what)
    return Message(_OWN_WORDS.get(message.key, message.key), message.values | values)


def _mark(exercise: Exercise, trial: Trial, played: Played, spec: AgentSpec) -> Mark:
    miss = next(filter(None, (require(played) for require in trial.requirements)), None)
    lesson = RULES[miss.rule][1] if miss and miss.rule else exercise.lesson
    trace = trace_of(played.run, spec, trial.title, [miss.text] if miss else [])
    return Mark(trial.title, lesson, redact(miss.text) if miss else None, trace)
