"""Numbers and CSV files as people and spreadsheets write them.

A number may be 1234.5, 1,234.5, 1.234,5 or 1 234,5, with or without a unit. A file may have any of four separators,
and titles above its header.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

# Milliseconds in each.
UNITS = {
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds", "inms", "밀리초"), 1.0),
    **dict.fromkeys(("s", "sec", "secs", "seconds", "초"), 1000.0),
    **dict.fromkeys(("us", "μs", "microseconds"), 1e-3),
    **dict.fromkeys(("ns", "nanoseconds"), 1e-6),
}

_AMOUNT = re.compile(r"\+?(?P<number>[\d.,][\d.,' ’]{0,40}?(?:e[+-]?\d{1,2})?) ?(?P<unit>[^\W\d]*)")
_FORMS = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{grouping}' ’]\d{{3}})+)(?:[{mark}]\d*)?(?:e[+-]?\d+)?")
    for mark, grouping in (".,", ",.")
}


class AmbiguousNumberError(ValueError):
    """1,234 is about one in Berlin and about a thousand in Seoul."""


class Numbers:
    """Reads the cells of one column, whose clear cells, or else its neighbours', settle what its unclear ones mean."""

    def __init__(self, cells: Iterable[str], neighbours: Iterable[str], separator: str) -> None:
        self._cells, self._neighbours, self._separator = cells, neighbours, separator

    def read(self, cell: str) -> tuple[float, float | None]:
        """The number, and its own unit in milliseconds if it has one. Raises ValueError."""
        whole, _, decimals = cell.partition(".")
        if whole.isdecimal() and (not decimals or (decimals.isdecimal() and len(decimals) != 3)):
            return float(cell), None
        readings, unit = _readings(cell)
        if not readings:
            raise ValueError(cell)
        if len(set(readings.values())) == 1:
            return readings.popitem()[1], unit
        marks = self._own_marks
        # Only where semicolons separate is there reason to doubt a point.
        if not marks and "." in cell and self._separator != ";":
            marks = {"."}
        # A neighbour can show that this mark is the decimal one. It is too weak a reason for a thousand times more.
        marks = marks or self._neighbours_marks & set(cell)
        if len(marks) != 1:
            raise AmbiguousNumberError(cell)
        return readings[min(marks)], unit

    @cached_property
    def _own_marks(self) -> set[str]:
        return _marks_in(self._cells)

    @cached_property
    def _neighbours_marks(self) -> set[str]:
        return _marks_in(self._neighbours)


def as_typed(number: float | None) -> str:
    return "" if number is None else f"{number:.10g}"


def _marks_in(cells: Iterable[str]) -> set[str]:
    all_readings = (_readings(cell)[0] for cell in set(cells))
    return {min(readings) for readings in all_readings if len(readings) == 1}


def _readings(cell: str) -> tuple[dict[str, float], float | None]:
    """The cell's value under each decimal mark that fits it."""
    amount = _AMOUNT.fullmatch(unicodedata.normalize("NFKC", cell).lower())
    if not amount or (amount["unit"] and amount["unit"] not in UNITS):
        return {}, None
    number = amount["number"].strip()
    readings = {
        mark: float(re.sub(rf"[^\de+{mark}-]", "", number).replace(",", "."))
        for mark, form in _FORMS.items()
        if form.fullmatch(number) and number.partition("e")[0] != mark
    }
    return readings, UNITS.get(amount["unit"])


SEPARATORS = ",;\t|"
MAX_LINES_ABOVE_HEADER = 100
LONGEST_HEADER = 20_000
CHARACTERS_AT_ONCE = 1_000_000

_NUMBER = re.compile(r"[\d.,\s]*\d[\d.,\s]*")


@dataclass(frozen=True, slots=True)
class Header:
    """`row` counts from 1. `titles` is how many lines of text stand above it, and `end` where the next row starts."""

    cells: list[str]
    separator: str
    row: int
    titles: int
    end: int


def find_header(text: str, has_columns: Callable[[list[str]], bool]) -> Header | None:
    """The first row that `has_columns` accepts under any separator, or else the one that looks most like a header."""
    others = []
    for header in _candidates(text):
        if has_columns(header.cells):
            return header
        if sum(map(bool, header.cells)) > 1 and "".join("".join(header.cells).split()).isprintable():
            others.append(header)
    return max(others, key=lambda header: _likeness(text, header), default=None)


def rows_below(text: str, header: Header) -> Iterator[list[str]]:
    """Raises csv.Error for a stray quote, which would otherwise swallow the rows after it."""
    return csv.reader(_lines(text, header.end), delimiter=header.separator, skipinitialspace=True, strict=True)


def _candidates(text: str) -> Iterator[Header]:
    titles = offset = 0
    for row, line in enumerate(islice(_lines(text, 0), MAX_LINES_ABOVE_HEADER + 1), 1):
        for separator in SEPARATORS:
            cells, end = _row_at(text, offset, separator)
            if len(cells) > 1:
                yield Header(cells, separator, row, titles, end)
        titles += any(map(str.isalnum, line))
        offset += len(line)


def _row_at(text: str, offset: int, separator: str) -> tuple[list[str], int]:
    # More than one line, since a cell may have a line break.
    ahead = io.StringIO(text[offset : offset + LONGEST_HEADER], newline="")
    return next(csv.reader(ahead, delimiter=separator, skipinitialspace=True), []), offset + ahead.tell()


def _likeness(text: str, header: Header) -> tuple[int, ...]:
    """A header has no numbers, is as wide as the row below it, and is wider than a title with a comma."""
    below, filled = _row_at(text, header.end, header.separator)[0], sum(map(bool, header.cells))
    has_numbers = any(map(_NUMBER.fullmatch, header.cells))
    return not has_numbers, len(below) == len(header.cells), min(filled, 3), -header.row, filled


def _lines(text: str, start: int) -> Iterator[str]:
    return chain.from_iterable(io.StringIO(piece, newline="") for piece in _pieces(text, start))


def _pieces(text: str, start: int) -> Iterator[str]:
    """StringIO takes four bytes for each character, so it gets a long text in pieces of whole lines."""
    while start < len(text):
        end = text.find("\n", start + CHARACTERS_AT_ONCE) + 1 or len(text)
        yield text[start:end]
        start = end
