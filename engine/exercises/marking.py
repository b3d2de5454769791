"""Marks a student's code, in a process of its own. The command line and notebooks call this, never the server."""

import random
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from ..inputs import InputError
from ..own_code import RULES, AgentSpec, OwnAgent, agent_spec, trace_of
from ..text import Message, redact, say
from ..trace import Trace
from .definitions import Exercise, Trial
from .practice_shop import FIGURES
from .requirements import Played
from .student_files import SHOP, SUFFIXES, read_solution

# A solution needs milliseconds, so this is time enough to import a large library, and an endless loop ends soon.
CPU_SECONDS = 10.0
PROJECT = Path(__file__).parents[2]

# The file that is checked. It imports our shop first, so that the student's own is never used, and then their code.
_ENTRY = """
import importlib.machinery, importlib.util, os, sys
import practice_shop

practice_shop.FIGURES.update({figures!a})
sys.path[:] = [folder for folder in sys.path if folder != {started_in!a}] + {folders!a}
os.chdir({works_in!a})
# Only what answer() returns is marked.
sys.stdout = open(os.devnull, "w", encoding="utf-8", errors="replace")

loader = importlib.machinery.SourceFileLoader("solution", {shown_as!a})
loader.get_data = lambda path: {code!a}
spec = importlib.util.spec_from_loader("solution", loader)
sys.modules["solution"] = solution = importlib.util.module_from_spec(spec)
solution.__file__ = {file!a}
loader.exec_module(solution)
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
    if file.suffix.lower() not in SUFFIXES or file.name == SHOP.name:
        raise InputError(say("exercises.problem.not_a_solution", file=str(file), usual=exercise.file_name))
    if not file.is_file():
        raise InputError(say("exercises.problem.no_file", file=str(file), name=exercise.name))
    return mark_code(exercise, read_solution(exercise, file), python, home=file.resolve())


def mark_code(exercise: Exercise, code: str, python: str | None = None, *, home: Path | None = None) -> list[Mark]:
    """Code that has a `home` can import the files beside that one. Any other runs alone, in an empty folder."""
    # New each time, so that only an answer which really comes from the tools has them.
    figures = dict(zip(FIGURES, random.sample(range(1_000, 10_000), len(FIGURES)), strict=True))
    shown_as = home if home and home.suffix == ".py" else Path.cwd() / exercise.file_name
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        entry = _write_entry(Path(folder), code, figures, shown_as, home)
        tools, writes = ",".join(exercise.tools), ",".join(exercise.writes)
        spec = agent_spec(f"{entry}:answer", question=exercise.name, tools=tools, writes=writes, python=python)
        with OwnAgent(replace(spec, cpu_seconds=CPU_SECONDS)) as agent:
            if problem := _first_run_problem(exercise, agent):
                return [Mark(exercise.trials[0].title, exercise.lesson, redact(problem))]
            runs = [agent.play(trial.injector) for trial in exercise.trials]
    return [
        _mark(exercise, trial, Played(run, figures, [each.answer for each in runs[:index]]), spec)
        for index, (trial, run) in enumerate(zip(exercise.trials, runs, strict=True))
    ]


def _write_entry(folder: Path, code: str, figures: dict[str, int], shown_as: Path, home: Path | None) -> Path:
    """It has the name of the student's file, so that a message names that one."""
    entry = folder / shown_as.name
    works_in, file = (Path.cwd(), home) if home else (folder, entry)
    source = _ENTRY.format(
        figures=figures,
        started_in=str(Path.cwd()),
        folders=[str(each) for each in (file.parent, works_in, PROJECT)],
        works_in=str(works_in),
        shown_as=str(shown_as),
        code=code,
        file=str(file),
    )
    entry.write_text(source, "utf-8")
    entry.with_name(SHOP.name).write_bytes(SHOP.read_bytes())
    return entry


def _first_run_problem(exercise: Exercise, agent: OwnAgent) -> Message | None:
    """What keeps `check` from starting is, in an exercise, a miss like any other."""
    try:
        agent.first_run()
    except InputError as error:
        problem = _first_sentence(error.message)
        unused = tuple(tool for tool in exercise.tools if tool not in agent.knowledge.known)
        has_answered = problem.key != "check.problem.first_run" and not agent.knowledge.held_back
        return say("exercises.miss.never_calls", tools=unused) if unused and has_answered else problem
    return None


def _first_sentence(message: Message) -> Message:
    """The rest advises on the flags of `check`, which an exercise does not have."""
    parts = message.values.get("parts")
    return parts[0] if isinstance(parts, tuple) and isinstance(parts[0], Message) else message


def _mark(exercise: Exercise, trial: Trial, played: Played, spec: AgentSpec) -> Mark:
    miss = next(filter(None, (require(played) for require in trial.requirements)), None)
    lesson = RULES[miss.rule][1] if miss and miss.rule else exercise.lesson
    trace = trace_of(played.run, spec, trial.title, [miss.text] if miss else [])
    return Mark(trial.title, lesson, redact(miss.text) if miss else None, trace)
