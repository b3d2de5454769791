"""Tables that go by a tool's or a worker's name, however that name is typed."""

from collections.abc import Callable, Collection
from typing import TypeVar

from pydantic import BeforeValidator

from ..inputs import InputError, name_key, quote, unknown_name
from ..text import say
from . import limits

T = TypeVar("T")


def named_tables(checked: Callable[[object], str]) -> BeforeValidator:
    def check(value: object) -> dict[str, object]:
        if not isinstance(value, dict):
            raise InputError(say("input.not_a_table", value=quote(value)))
        if len(value) > limits.MAX_TOOLS:
            raise InputError(say("input.too_many", most=limits.MAX_TOOLS, count=len(value)))
        seen = set()
        for name in value:
            if name_key(checked(name)) in seen:
                raise InputError(say("input.twice", name=quote(name)))
            seen.add(name_key(name))
        return {checked(name): table for name, table in value.items()}

    return BeforeValidator(check)


def spelling_of(name: str, known: Collection[str], problem: str) -> str:
    for spelling in known:
        if name_key(spelling) == name_key(name):
            return spelling
    raise InputError(unknown_name(problem, name, known))


def respell(tables: dict[str, T], known: Collection[str], problem: str, default: T) -> None:
    """Use the story's spellings and drop tables that say nothing, so that equal settings compare equal."""
    respelled = {spelling_of(name, known, problem): table for name, table in tables.items()}
    tables.clear()
    tables.update({name: table for name, table in respelled.items() if table != default})
