"""The tables of a lesson file."""

import math
import re
import sys
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from ..inputs import InputError, SettingsTable, VersionedTable, checked_text, choice, number, optional_text, quote
from ..scenario import MAX_TEXT_LENGTH, Translations
from ..text import Language, Message, say

Bound = Annotated[float | None, number(-sys.maxsize, sys.maxsize)]
Phrase = Annotated[str | None, optional_text(MAX_TEXT_LENGTH)]


class Expectation(SettingsTable):
    """What a claim expects: a value, a list of values, or a table of conditions."""

    equals: list[Any] | None = None
    at_least: Bound = None
    at_most: Bound = None
    contains: Phrase = None
    lacks: Phrase = None

    @model_validator(mode="before")
    @classmethod
    def _bare_value(cls, data: object) -> object:
        table = data if isinstance(data, dict) else {"equals": data}
        return {
            key: [value] if key == "equals" and not isinstance(value, list) else value for key, value in table.items()
        }

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise InputError(say("lessons.input.no_condition", allowed=tuple(type(self).model_fields)))
        return self

    def met_by(self, values: Sequence[object]) -> bool:
        """Bounds are for every value, and no value at all meets none. `contains` needs only one."""
        if self.equals is not None and not (len(values) == len(self.equals) and all(map(_same, values, self.equals))):
            return False
        if self.at_least is not None or self.at_most is not None:
            low = -math.inf if self.at_least is None else self.at_least
            high = math.inf if self.at_most is None else self.at_most
            if not values or not all(isinstance(value, int | float) and low <= value <= high for value in values):
                return False
        together = "\n".join(map(str, values))
        return (not self.contains or self.contains in together) and not (self.lacks and self.lacks in together)

    def __str__(self) -> str:
        conditions = self.model_dump(exclude_none=True)
        return ", ".join(repr(value) if key == "equals" else f"{key} {value!r}" for key, value in conditions.items())


def _same(found: object, expected: object) -> bool:
    if isinstance(found, float) and isinstance(expected, int | float):
        return abs(found - expected) <= 1e-6 if abs(expected) < sys.float_info.max else False
    return found == expected


LETTERS = "ABCDEF"
MOST_POINTS = 10
MOST_CLAIMS = 50
MOST_RUNS = 5_000
LONGEST_CODE = 10_000
LONGEST_NAME = 200

Take = Literal["count", "sum", "min", "max", "first", "last"]


class Words(Translations):
    """One text for everybody, or `en` and `ko`. Where one is missing, the other stands in."""

    @model_validator(mode="before")
    @classmethod
    def _plain_text(cls, data: object) -> object:
        return data if isinstance(data, dict) else {"en": data}

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.en or self.ko):
            raise InputError(say("lessons.input.blank"))
        return self

    @property
    def message(self) -> Message:
        message = self.as_message()
        assert message
        return message


class Part(SettingsTable):
    """A table with keys that must be given."""

    @model_validator(mode="before")
    @classmethod
    def _nothing_missing(cls, data: object) -> object:
        if isinstance(data, dict):
            given = {str(key).strip().casefold() for key in data}
            missing = tuple(key for key, field in cls.model_fields.items() if field.is_required() and key not in given)
            # A misspelt key is missing too, and the message about its spelling helps more.
            if missing and given <= cls.model_fields.keys():
                raise InputError(say("lessons.input.missing", keys=missing))
        return data


def list_of(least: int, most: int) -> BeforeValidator:
    def check(value: object) -> object:
        entries = value if isinstance(value, list) else [value]
        if not least <= len(entries) <= most:
            raise InputError(say("lessons.input.entries", least=least, most=most, count=len(entries)))
        return entries

    return BeforeValidator(check)


def _table(value: object) -> object:
    if not isinstance(value, dict):
        raise InputError(say("input.not_a_table", value=quote(value)))
    return value


Settings = Annotated[dict[str, Any], BeforeValidator(_table)]
Name = Annotated[str, optional_text(LONGEST_NAME)]
Code = Annotated[str, BeforeValidator(lambda value: checked_text(value, LONGEST_CODE))]


class Prediction(Part):
    question: Words
    choices: Annotated[tuple[Words, ...], list_of(2, len(LETTERS))]
    answer: Annotated[str, BeforeValidator(lambda value: str(value).strip().upper())]

    @model_validator(mode="after")
    def _answer_is_a_choice(self) -> Self:
        if self.answer not in self.by_letter:
            problem = say("input.choice", allowed=tuple(self.by_letter), value=quote(self.answer))
            raise InputError(say("input.at", key="answer", problem=problem))
        return self

    @property
    def by_letter(self) -> dict[str, Words]:
        return dict(zip(LETTERS, self.choices, strict=False))


class SideTable(Part):
    label: Words
    settings: Settings = {}  # noqa: RUF012


class Claim(Part):
    """What to read from each side's results, and what it should be."""

    label: Words | None = None
    read: Name
    where: Annotated[dict[str, Expectation], BeforeValidator(_table)] = {}  # noqa: RUF012
    take: Annotated[Take | None, choice(Take)] = None
    left: Expectation | None = None
    right: Expectation | None = None

    @model_validator(mode="after")
    def _claims_something(self) -> Self:
        if self.left is None and self.right is None:
            raise InputError(say("lessons.input.empty_claim"))
        return self


class Snippet(Part):
    """One program for both languages: `ko` gives the Korean for phrases in its comments and strings."""

    source: Code
    prints: Annotated[tuple[Code, ...], list_of(0, MOST_CLAIMS)] = ()
    ko: Annotated[dict[Name, Code], BeforeValidator(_table)] = {}  # noqa: RUF012

    @model_validator(mode="after")
    def _is_python(self) -> Self:
        for phrase in self.ko:
            if phrase not in self.source:
                raise InputError(say("lessons.input.stray_phrase", phrase=quote(phrase)))
        for source in (self.source, self.translated(self.source, "ko")):
            try:
                compile(source, "lesson.py", "exec", dont_inherit=True)
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                line, detail = getattr(error, "lineno", None) or 1, getattr(error, "msg", str(error))
                raise InputError(say("lessons.input.syntax", line=line, detail=detail)) from None
        return self

    def translated(self, text: str, language: Language) -> str:
        if language != "ko" or not self.ko:
            return text
        phrases = "|".join(map(re.escape, sorted(self.ko, key=len, reverse=True)))
        return re.sub(phrases, lambda match: self.ko[match[0]], text)


class LessonFile(VersionedTable, Part):
    title: Words
    setup: Words
    changed: Words | None = None
    inspect: Words | None = None
    odds_runs: Annotated[int | None, number(100, MOST_RUNS, whole=True)] = None
    prediction: Prediction
    notice: Annotated[tuple[Words, ...], list_of(1, MOST_POINTS)]
    scenario: Settings | None = None
    storm: Settings | None = None
    left: SideTable | None = None
    right: SideTable | None = None
    claims: Annotated[tuple[Claim, ...], list_of(0, MOST_CLAIMS)] = ()
    code: Snippet | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if self.storm is not None and (self.scenario is not None or self.inspect or self.odds_runs):
            raise InputError(say("lessons.input.storm_alone"))
        about_runs = (self.left, self.right, self.scenario, self.storm, self.changed, self.inspect, self.odds_runs)
        if self.claims or any(part is not None for part in about_runs):
            if missing := tuple(key for key in ("left", "right", "changed") if getattr(self, key) is None):
                raise InputError(say("lessons.input.missing", keys=missing))
        elif self.code is None:
            raise InputError(say("lessons.input.nothing_to_show"))
        return self
