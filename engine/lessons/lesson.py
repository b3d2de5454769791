"""A lesson, read from its file, with the settings of its two sides worked out."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ..inputs import InputError, parse_toml, validate
from ..scenario import Scenario
from ..storm import Storm, make_storm
from ..text import Language, Message, say
from ..text.masking import redact
from .file_format import LessonFile, SideTable
from .misplaced import advice_for_lessons, check_places
from .settings import merged, scenario_in

SideName = Literal["left", "right"]


@dataclass(frozen=True, eq=False)
class Side:
    """`settings` is what a scenario file or a storm file would hold. `changes` is the side's own part, as lines."""

    name: SideName
    label: Message
    settings: dict[str, Any]
    changes: tuple[str, ...]
    is_storm: bool

    def scenario(self, language: Language) -> Scenario:
        return scenario_in(language, self.settings)


# Compared by identity, so that what was worked out for a file is kept until the file changes.
@dataclass(frozen=True, eq=False)
class Lesson:
    """`id` is its name in links. A lesson of code alone has no `sides`."""

    id: str
    file: LessonFile
    sides: tuple[Side, ...]


def parse_lesson(lesson_id: str, content: bytes | str) -> Lesson:
    """Raises InputError. Nothing is run."""
    data = parse_toml(content)
    check_places(data, LessonFile.model_fields.keys())
    file = validate(LessonFile, data)
    if not (file.left and file.right):
        return Lesson(lesson_id, file, ())
    sides = _side("left", file.left, file), _side("right", file.right, file)
    left, right = map(_validated, sides)
    if left.seed != right.seed:
        raise InputError(say("lessons.input.other_luck"))
    if left == right:
        raise InputError(say("lessons.input.same_sides"))
    return Lesson(lesson_id, file, sides)


def _side(name: SideName, table: SideTable, file: LessonFile) -> Side:
    settings = merged(file.storm or file.scenario or {}, table.settings)
    changes = tuple(map(redact, _lines(table.settings)))
    return Side(name, table.label.message, settings, changes, is_storm=file.storm is not None)


def _validated(side: Side) -> Scenario | Storm:
    try:
        return make_storm(side.settings) if side.is_storm else side.scenario("en")
    except InputError as error:
        problem = advice_for_lessons(error.message, "storm" if side.is_storm else "scenario")
        raise InputError(say("lessons.input.in_settings", side=side.name, problem=problem)) from None


def _lines(settings: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in settings.items():
        if isinstance(value, dict) and value:
            yield from _lines(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key} = {json.dumps(value, ensure_ascii=False, default=str)}"
