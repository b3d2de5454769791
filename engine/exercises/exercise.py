"""What an exercise is: a few trials, each with faults to inject and requirements that the run must meet."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..own_code import Injector, Run
from ..text import Message, say


class Played(NamedTuple):
    """A trial's run, and the figure that each tool's reply or guest's booking holds."""

    run: Run
    figures: Mapping[str, int]
    earlier_answers: Sequence[str | None]

    @property
    def answer(self) -> str:
        return self.run.answer or ""


class Miss(NamedTuple):
    """`rule` is the one of `check` whose lesson explains it, if that is not the exercise's own lesson."""

    text: Message
    rule: str | None = None


Requirement = Callable[[Played], Miss | None]


@dataclass(frozen=True)
class Trial:
    """Only the first requirement that is missed is told: the later ones often follow from it."""

    title: Message
    injector: Injector
    requirements: tuple[Requirement, ...]


@dataclass(frozen=True)
class Exercise:
    """`lesson` is a bundled lesson's file name, without `.toml`."""

    name: str
    lesson: str
    trials: tuple[Trial, ...]
    tools: tuple[str, ...]
    writes: tuple[str, ...] = ()

    @property
    def file_name(self) -> str:
        return f"{self._key}.py"

    @property
    def title(self) -> Message:
        return say(f"exercises.{self._key}.title")

    @property
    def task(self) -> Message:
        return say(f"exercises.{self._key}.task")

    @property
    def _key(self) -> str:
        return self.name.replace("-", "_")
