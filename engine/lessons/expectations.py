"""What a claim expects: a value, a list of values, or a table of conditions."""

import math
import sys
from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import model_validator

from ..inputs import InputError, SettingsTable, number, text
from ..scenario import MAX_TEXT_LENGTH
from ..text import say

Bound = Annotated[float | None, number(-sys.maxsize, sys.maxsize)]
Phrase = Annotated[str | None, text(MAX_TEXT_LENGTH)]


class Expectation(SettingsTable):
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
