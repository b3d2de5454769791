"""A table's cells, kept by column so that millions of rows fit in memory."""

import math
import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, compress, islice
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ...inputs import Numbers, quote
from ...text import Message, Value, say
from ..options import Layout

ROWS_AT_ONCE = 20_000

_NUMERIC = ("duration", "start", "wait")
_PLAIN_NUMBER = re.compile(r"(?:\d{1,30}(?:\.\d+)?)?")


@dataclass(slots=True)
class Table:
    """`row_numbers` count as a spreadsheet does. `place` is what a row is called in a message."""

    layout: Layout
    separator: str
    place: Literal["row", "entry"] = "row"
    row_numbers: "array[int]" = field(default_factory=lambda: array("i"))
    by_place: list[list[str]] = field(init=False)
    notes: list[Message] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.by_place = [[] for _ in self.layout.header]

    def __len__(self) -> int:
        return len(self.row_numbers)

    def extend(self, rows: Iterable[tuple[int, Sequence[str]]]) -> None:
        """Each row has its number, and a cell for every heading."""
        rows = iter(rows)
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            numbers, cells = zip(*batch, strict=True)
            self.row_numbers.extend(numbers)
            for column, new in zip(self.by_place, zip(*cells, strict=True), strict=True):
                # Equal cells become one object.
                shared = {cell: cell.strip() for cell in set(new)}
                column.extend(map(shared.__getitem__, new))

    def keep(self, wanted: list[bool]) -> None:
        self.row_numbers = array("i", compress(self.row_numbers, wanted))
        self.by_place = [list(compress(column, wanted)) for column in self.by_place]

    def has(self, column: str) -> bool:
        return column in self.layout.columns

    def cells(self, column: str) -> list[str]:
        return self.by_place[self.layout.columns[column]] if self.has(column) else [""] * len(self)

    def cell(self, position: int, column: str) -> str:
        return self.cells(column)[position] if self.has(column) else ""

    def numbers(self, column: str) -> Numbers:
        """A spreadsheet saves every column with the same decimal mark, so the others may show which."""
        others = (cell for other in _NUMERIC if other != column for cell in self.cells(other))
        return Numbers(self.cells(column), others, self.separator)

    def amounts(self, column: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each cell's number, and the milliseconds in its own unit or the column's. NaN where there is none."""
        cells, column_unit = self.cells(column), self.layout.units.get(column, math.nan)
        if self.separator != ";" and all(map(_PLAIN_NUMBER.fullmatch, cells)):
            plain = np.fromiter((float(cell or "nan") for cell in cells), np.float64, len(cells))
            return plain, np.broadcast_to(column_unit, len(cells))
        numbers = self.numbers(column)

        @lru_cache(maxsize=ROWS_AT_ONCE)
        def amount(cell: str) -> tuple[float, float]:
            try:
                number, unit = numbers.read(cell)
            except ValueError:
                return math.nan, column_unit
            return number, unit or column_unit

        pairs = np.fromiter(chain.from_iterable(map(amount, cells)), np.float64)
        return pairs[::2], pairs[1::2]

    def at(self, position: int, column: str, problem: str, **values: Value) -> Message:
        """A sentence about one cell, with its row and column."""
        what = say(f"importing.cell.{problem}", value=quote(self.cell(position, column)), **values)
        row, heading = str(self.row_numbers[position]), quote(self.layout.heading(column))
        return say(f"importing.cell.{self.place}", row=row, column=heading, problem=what)
