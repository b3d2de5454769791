"""Finds the table in a CSV as people save it, or in JSON objects with a CSV's fields.

Its cells are kept by column, so that millions of rows fit in memory.
"""

import csv
import math
import re
import sys
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import chain, compress, islice
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..inputs import UNITS, AmbiguousNumberError, Header, InputError, Numbers, find_header, quote, rows_below
from ..text import Message, Value, say
from .calls import MAX_BYTES
from .columns import DECIMAL_MARKS, Layout, ReadOptions, UnreadTableError, layout_of
from .outcomes import as_text

ROWS_AT_ONCE = 20_000

_NUMERIC = ("duration", "start", "wait")
# How databases, data frames and spreadsheets write an empty cell.
_NULL = re.compile(r"\\{1,2}N|[-–—]*|[(<\[#]?(?:null|none|nil|nan|nat|n/?a|undefined|없음)[)>\]]?", re.IGNORECASE)
# In the other columns such a word may be meant, or is worth quoting in a message.
_NULLABLE = ("verdict", "code", "error", "message", "call_id", "trace_id", "attempt", "start", "end", "date")
_THOUSANDS_OR_DECIMALS = re.compile(r"([1-9]\d{0,2})([.,])(\d{3})(\D*)")
_WHOLE_AMOUNT = re.compile(r"(?P<number>\d{1,30}) ?(?P<unit>\D*)")
_PLAIN_NUMBER = re.compile(r"(?:\d{1,30}(?:\.\d+)?)?")

MOST_FIELDS = 200
# Objects with these keys are spans, whose `name` may be that of any step.
_SPAN_IDS = frozenset({"spanId", "spanID", "span_id", "context.span_id", "attributes", "traceId"})


@dataclass(slots=True)
class Table:
    """`row_numbers` count as a spreadsheet does. `place` is what a row is called in a message."""

    layout: Layout
    options: ReadOptions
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
        nullable = {place for column, place in self.layout.columns.items() if column in _NULLABLE}
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            numbers, cells = zip(*batch, strict=True)
            self.row_numbers.extend(numbers)
            for place, new in enumerate(zip(*cells, strict=True)):
                # Equal cells become one object.
                shared = {cell: cell.strip() for cell in set(new)}
                if place in nullable:
                    shared |= {cell: "" for cell, text in shared.items() if is_null(text)}
                self.by_place[place].extend(map(shared.__getitem__, new))

    def keep(self, wanted: list[bool]) -> None:
        self.row_numbers = array("i", compress(self.row_numbers, wanted))
        self.by_place = [list(compress(column, wanted)) for column in self.by_place]

    def has(self, column: str) -> bool:
        return column in self.layout.columns

    def cells(self, column: str) -> list[str]:
        return self.by_place[self.layout.columns[column]] if self.has(column) else [""] * len(self)

    def cell(self, position: int, column: str) -> str:
        return self.cells(column)[position] if self.has(column) else ""

    def number_reader(self, column: str) -> Callable[[str], tuple[float, float | None]]:
        """Gives a cell's number and its own unit, or raises ValueError."""
        # A spreadsheet saves every column with the same decimal mark, so the others may show which.
        others = (cell for other in _NUMERIC if other != column for cell in self.cells(other))
        numbers = Numbers(self.cells(column), others, self.separator)
        chosen = DECIMAL_MARKS.get(self.options.decimal or "")
        counts_whole = cache(lambda: self._counts_whole_units(column))

        def read(cell: str) -> tuple[float, float | None]:
            if chosen and (marked := _THOUSANDS_OR_DECIMALS.fullmatch(cell)):
                # A fourth decimal leaves no doubt.
                whole, mark, rest, unit = marked.groups()
                return numbers.read(f"{whole}.{rest}0{unit}" if mark == chosen else whole + rest + unit)
            try:
                return numbers.read(cell)
            except AmbiguousNumberError:
                # Semicolons are the separator where a comma is the decimal mark.
                if not counts_whole() or (self.separator == ";" and "," in cell):
                    raise
                return numbers.read(re.sub(r"[.,]", "", cell))

        return read

    def _counts_whole_units(self, column: str) -> bool:
        """Beside 413 ms, 1,064 is a thousand and more. Beside 2 s, or 7 ms in a European file, it may be about one."""
        column_unit, least = self.layout.units.get(column, math.inf), 0 if self.separator == "," else 10
        wholes = filter(None, map(_WHOLE_AMOUNT.fullmatch, self.cells(column)))
        return any(int(each["number"]) >= least and UNITS.get(each["unit"], column_unit) <= 1 for each in wholes)

    def amounts(self, column: str, cells: list[str] | None = None) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each cell's number, and the milliseconds in its own unit or the column's. NaN where there is none."""
        cells, column_unit = cells or self.cells(column), self.layout.units.get(column, math.nan)
        if self.separator != ";" and not self.options.decimal and all(map(_PLAIN_NUMBER.fullmatch, cells)):
            plain = np.fromiter((float(cell or "nan") for cell in cells), np.float64, len(cells))
            return plain, np.broadcast_to(column_unit, len(cells))
        read = self.number_reader(column)

        @lru_cache(maxsize=ROWS_AT_ONCE)
        def amount(cell: str) -> tuple[float, float]:
            try:
                number, unit = read(cell)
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


def is_null(cell: str) -> bool:
    return _NULL.fullmatch(cell) is not None


def table_of_csv(text: str, options: ReadOptions) -> Table:
    """Raises InputError."""
    header = find_header(text, lambda cells: layout_of(cells, options).is_complete)
    if header is None:
        raise InputError(say("importing.file.unknown"))
    table = Table(layout_of(header.cells, options), options, header.separator)
    if not table.layout.is_complete:
        raise UnreadTableError(table.layout.lack(), table.layout)
    if header.titles:
        table.notes.append(say("importing.note.titles", count=header.titles, row=str(header.row)))
    table.extend(_rows(text, header, table))
    return table


def _rows(text: str, header: Header, table: Table) -> Iterator[tuple[int, list[str]]]:
    number, width, rest = header.row, len(header.cells), header.cells[1:]
    skipped = first_skipped = 0
    # The default is less than a long stack trace.
    csv.field_size_limit(MAX_BYTES)
    try:
        for number, cells in enumerate(rows_below(text, header), header.row + 1):
            if not "".join(cells).strip():
                continue
            remark = cells[0].startswith(("#", "```")) and not "".join(cells[1:]).strip()
            if len(cells) != width and not remark:
                cells = _fitted(cells, table, number)
            if remark or (cells[-1] == rest[-1] and cells[1:] == rest and cells[0].lstrip("\ufeff") == header.cells[0]):
                skipped, first_skipped = skipped + 1, first_skipped or number
            else:
                yield number, cells
    except csv.Error:
        raise InputError(say("importing.csv.quotes", row=str(number + 1))) from None
    if skipped:
        table.notes.append(say("importing.note.skipped", count=skipped, row=str(first_skipped)))


def _fitted(cells: list[str], table: Table, number: int) -> list[str]:
    """Spreadsheets leave off empty cells at the end, or add some. A cell too many may be half of 100,5."""
    width, duration = len(table.layout.header), table.layout.columns.get("duration", 0)
    if len(cells) < width:
        return cells + [""] * (width - len(cells))
    split_number = cells[duration].isdecimal() and cells[duration + 1].replace(".", "").isdecimal()
    if "".join(cells[width:]).strip() or (split_number and table.separator == ","):
        raise InputError(say("importing.csv.too_wide", row=str(number), column=str(width + 1), width=width))
    return cells[:width]


def table_of_records(documents: Iterable[object], options: ReadOptions) -> Table:
    """The fields of an inner object are columns too, as in "error.type". Raises InputError."""
    records = [dict(_flattened(record)) for record in _records(iter(documents))]
    # Inner fields come last, since arguments with ever new keys would crowd out an `error` that first appears late.
    fields = dict.fromkeys(key for record in records for key in record)
    header = sorted(fields, key=lambda key: "." in key and key not in options.columns.values())[:MOST_FIELDS]
    layout = layout_of(header, options)
    if layout.heading("tool") == "name" and not options.columns and not _SPAN_IDS.isdisjoint(header):
        del layout.columns["tool"]
    if not layout.is_complete:
        problem = layout.lack() if options.columns or len(layout.missing) == 1 else say("importing.file.unknown_json")
        raise UnreadTableError(problem, layout)
    table, tool = Table(layout, options, separator=",", place="entry"), layout.heading("tool")
    # A log has other events between its calls, and may have a line for each call's start as well as for its end.
    ending = {layout.heading(column) for column in ("status", "verdict", "code", "error", "duration", "end")}
    calls = [
        (number, record)
        for number, record in enumerate(records, 1)
        if (not tool or tool in record) and not ending.isdisjoint(map(str.strip, record))
    ]
    table.extend((number, [as_text(record.get(key)) for key in header]) for number, record in calls)
    if len(calls) < len(records):
        table.notes.append(say("importing.note.strangers", count=len(records) - len(calls)))
    return table


def _records(documents: Iterator[object]) -> Iterator[dict[str, Any]]:
    first = list(islice(documents, 2))
    if len(first) == 1 and isinstance(only := first[0], dict):
        # As in {"calls": [...]}.
        lists = [value for value in only.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
        first = max(lists, key=len, default=first)
    return _objects_in(chain(first, documents))


def _objects_in(entries: Iterable[object]) -> Iterator[dict[str, Any]]:
    for entry in entries:
        if isinstance(entry, list):
            yield from _objects_in(entry)
        elif isinstance(entry, dict):
            yield entry


def _flattened(record: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        # Each of a million lines has its own copy of every key.
        yield sys.intern(key), value
        if isinstance(value, dict) and len(value) <= MOST_FIELDS // 10:
            yield from ((f"{key}.{inner}", entry) for inner, entry in value.items())
