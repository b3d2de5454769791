"""Which agent to run, and what its tools may do."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from ...inputs import InputError
from ...text import say


@dataclass(frozen=True, slots=True)
class AgentSpec:
    """With no `tools`, the frameworks' declared tools are found. With `fork` off, each run imports the agent again."""

    file: Path
    function: str
    question: str = ""
    tools: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    python: str = sys.executable
    fork: bool = True

    @property
    def name(self) -> str:
        return f"{self.file.name}:{self.function}"


def agent_spec(
    target: str,
    *,
    question: str = "",
    tools: str = "",
    writes: str = "",
    reads: str = "",
    python: str | None = None,
    fork: bool = True,
) -> AgentSpec:
    """From the command line's words: `target` is FILE.py:FUNCTION, and the lists are separated by commas."""
    path, _, function = target.rpartition(":")
    if not path.endswith(".py") or not all(part.isidentifier() for part in function.split(".")):
        raise InputError(say("check.problem.target", target=target))
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError(say("check.problem.no_file", file=path))
    if both := [name for name in names_in(writes) if name in names_in(reads)]:
        raise InputError(say("check.problem.both", tools=tuple(both)))
    interpreter = _interpreter(python) if python else sys.executable
    lists = names_in(tools), names_in(writes), names_in(reads)
    return AgentSpec(file.resolve(), function, question, *lists, python=interpreter, fork=fork)


def names_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text.replace(",", " ").split()))


def _interpreter(given: str) -> str:
    """A program, or a virtual environment's folder. Links are not followed, since that would leave the environment."""
    path = Path(given).expanduser()
    for candidate in (given, path, path / "bin" / "python", path / "Scripts" / "python.exe"):
        if found := shutil.which(str(candidate)):
            return found
    raise InputError(say("check.problem.python", python=given))
