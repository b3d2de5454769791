"""A lesson, read from its file, with the settings of its two sides worked out.

Lessons and challenges hold the keys of a scenario file under [scenario], or those of a storm file under [storm]. A key
in the wrong place gets a message that says where it belongs.
"""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Any, Literal

from ..inputs import InputError, VersionedTable, name_key, parse_toml, validate
from ..scenario import Scenario, make_scenario, masked
from ..storm import Contention, Overload, Storm, make_storm
from ..text import LANGUAGES, Language, Message, render, say
from .file_format import LessonFile, SideTable, Words

SideName = Literal["left", "right"]


@dataclass(frozen=True, eq=False)
class Side:
    """`settings` is what a scenario file or a storm file would hold."""

    name: SideName
    label: Message
    settings: dict[str, Any]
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
    return Side(name, table.label.message, settings, is_storm=file.storm is not None)


def _validated(side: Side) -> Scenario | Storm:
    try:
        return make_storm(side.settings) if side.is_storm else side.scenario("en")
    except InputError as error:
        problem = advice_for_lessons(error.message, "storm" if side.is_storm else "scenario")
        raise InputError(say("lessons.input.in_settings", side=side.name, problem=problem)) from None


def scenario_in(language: Language, settings: Mapping[str, Any]) -> Scenario:
    """Unlike a scenario file, they may give the question in both languages."""
    settings = {**settings, "language": language}
    if isinstance(question := settings.get("question"), dict):
        settings["question"] = render(validate(Words, question).message, language)
    return masked(make_scenario(settings))


def merged(shared: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    both = dict(shared)
    for key, value in own.items():
        spelling = next((known for known in shared if name_key(known) == name_key(key)), key)
        below = shared.get(spelling)
        both[spelling] = merged(below, value) if isinstance(below, dict) and isinstance(value, dict) else value
    return both


_TOP_KEYS = ("title", "setup", "changed", "notice", "inspect", "odds_runs", "hints", "explanation", "runs")
# The keys of these tables are the teacher's own words.
_FREE_TABLES = ("ko", "where")
# Advice that is right for a scenario file, and what a lesson file needs in its place.
_ADVICE = {"input.own_tools": "lessons.input.own_tools", "input.belongs_at_top": "lessons.input.belongs_under"}


def check_places(data: Mapping[str, Any], own_keys: Set[str]) -> None:
    """Raises InputError for one of the file's `own_keys` inside a table, or a setting outside its table."""
    # In a later version the keys may belong elsewhere.
    validate(VersionedTable, {key: value for key, value in data.items() if name_key(key) == "version"})
    given = set(map(name_key, data))
    for table, key in _inner_keys(data):
        if key in _TOP_KEYS and key in own_keys - given:
            raise InputError(say("lessons.input.inside_table", name=key, table=table))
    is_storm = "storm" in given
    settings = Overload.model_fields | Contention.model_fields if is_storm else Scenario.model_fields
    if strays := sorted(given & settings.keys() - own_keys):
        advice = say("lessons.input.belongs_under", table="storm" if is_storm else "scenario")
        raise InputError(say("input.at", key=strays[0], problem=advice))


def advice_for_lessons(problem: Message, table: str) -> Message:
    """A problem with the settings, sending the teacher to `table` and not to the top of the file."""

    def reworded(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(reworded, value))
        return advice_for_lessons(value, table) if isinstance(value, Message) else value

    if problem.key in _ADVICE:
        return say(_ADVICE[problem.key], table=table)
    return Message(problem.key, {gap: reworded(value) for gap, value in problem.values.items()})


def _inner_keys(table: Mapping[str, Any], path: str = "") -> Iterator[tuple[str, str]]:
    """Each key below the top that holds a text or a number, with the name of its table."""
    for key, value in table.items():
        is_table = isinstance(value, dict) and not (value and value.keys() <= set(LANGUAGES))
        if path and not is_table:
            yield path, name_key(key)
        for entry in value if isinstance(value, list) else [value]:
            if isinstance(entry, dict) and name_key(key) not in _FREE_TABLES:
                yield from _inner_keys(entry, f"{path}.{key}" if path else key)
