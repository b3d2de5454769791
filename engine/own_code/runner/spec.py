"""Which agent to run, and what its tools may do."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from ...inputs import InputError
from ...text import say

_SUFFIXES = (".py", ".ipynb")


@dataclass(frozen=True, slots=True)
class AgentSpec:
    """With no `function`, the file is run. With no `tools`, they are found. With no `fork`, each run imports anew.

    `allow` has hosts, each with its port or None for any. Odds need fresh answers, so they turn `replays_models` off.
    A check plays only the `faults` named, or else all, and leaves out the rows in `skip`.
    """

    file: Path
    function: str
    question: str = ""
    tools: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    allow: tuple[tuple[str, int | None], ...] = ()
    python: str = sys.executable
    fork: bool = True
    replays_models: bool = True
    # The most that the import, and the first run between two attempts, may use.
    cpu_seconds: float = 60.0
    faults: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    max_model_calls: int | None = None
    offline: bool = False
    # Then a tool in `tools` may be for another question to reach.
    has_more_questions: bool = False
    # Without one, reading it ends the run. An EOFError could be caught, and what followed be blamed on the agent.
    has_keyboard: bool = True

    @property
    def name(self) -> str:
        return f"{self.file.name}:{self.function}".removesuffix(":")


def agent_spec(
    target: str,
    *,
    question: str = "",
    tools: str = "",
    writes: str = "",
    reads: str = "",
    allow: str = "",
    python: str | None = None,
    fork: bool = True,
    replays_models: bool = True,
    faults: str = "",
    skip: str = "",
    max_model_calls: int | None = None,
    offline: bool = False,
) -> AgentSpec:
    """From the command line's words: `target` is FILE or FILE:NAME, and the lists are separated by commas."""
    path, _, function = (target, "", "") if target.endswith(_SUFFIXES) else target.rpartition(":")
    if not path.endswith(_SUFFIXES) or (function and not all(part.isidentifier() for part in function.split("."))):
        raise InputError(say("check.problem.target", target=target))
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError(say("check.problem.no_file", file=path))
    if both := [name for name in names_in(writes) if name in names_in(reads)]:
        raise InputError(say("check.problem.both", tools=tuple(both)))
    return AgentSpec(
        file=file.resolve(),
        function=function,
        question=question,
        tools=names_in(tools),
        writes=names_in(writes),
        reads=names_in(reads),
        allow=tuple(map(_host_and_port, names_in(allow))),
        python=_interpreter(python) if python else sys.executable,
        fork=fork,
        replays_models=replays_models,
        faults=names_in(faults),
        skip=names_in(skip),
        max_model_calls=max_model_calls,
        offline=offline,
    )


def names_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text.replace(",", " ").split()))


def _host_and_port(text: str) -> tuple[str, int | None]:
    """A path is refused, since the whole host would be allowed and not only that path."""
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        if parts.hostname and "*" not in text and not (parts.path.strip("/") or parts.query or parts.username):
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError(say("check.problem.allow", given=text))


def _interpreter(given: str) -> str:
    """A program, or a venv's or conda's folder. Links are not followed, since that would leave the environment."""
    path = Path(given).expanduser()
    for candidate in (given, path, path / "bin" / "python", path / "Scripts" / "python.exe", path / "python.exe"):
        if found := shutil.which(str(candidate)):
            return found
    raise InputError(say("check.problem.python", python=given))
