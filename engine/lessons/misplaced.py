"""Says where a key belongs. Lessons and challenges hold a scenario's keys under [scenario] or [storm]."""

from collections.abc import Iterator, Mapping, Set
from typing import Any

from ..inputs import InputError, VersionedTable, name_key, validate
from ..scenario import Scenario
from ..storm import Contention, Overload
from ..text import LANGUAGES, Message, say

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
