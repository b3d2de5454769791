"""When each row's call started, and how long it took."""

import contextlib
import re
from array import array
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ...inputs import AmbiguousNumberError, InputError
from ..limits import MAX_DURATION_MS
from ..names import word
from ..spans.times import SECOND, unit_of_epoch
from .table import Table

Floats = NDArray[np.float64]

DATE_FORMS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d")
NAMED_MONTH_FORMS = ("%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y", "%d %b %y")
# A spreadsheet's day numbers for the years 2009 to 2064, which could as well be seconds.
DAY_NUMBERS = (40_000, 60_000)
LATEST = 1e20
NO_DURATION = ("", "na", "nan", "none", "null", "없음")

_DATE_AND_TIME = re.compile(
    r"(?P<date>.{0,30}?)(?:[ T]*(?P<before>오전|오후)? ?(?<!\d)(?P<hour>\d\d?):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?\s?(?P<after>[ap]m)?(?: ?(?:utc|kst|z))?)?",
    re.IGNORECASE,
)
_TIME = re.compile(r"(?:오전|오후)? ?\d\d?:")


class _UnreadTimeError(Exception):
    def __init__(self, position: int, column: str, problem: str) -> None:
        self.cell = (position, column, problem)


def read_times(table: Table, may_lack: NDArray[np.bool_] | bool) -> tuple[Floats, Floats]:
    """Starts in seconds, for every row or for none, and durations in milliseconds. Raises InputError.

    The rows of `may_lack` need no duration. A doubtful start is only a note, unless the duration rests on it.
    """
    by_ends = table.has("start") and table.has("end") and not (table.has("duration") and _has_unit(table))
    stamp = "start" if any(table.cells("start")) else "end"
    starts = np.broadcast_to(np.nan, len(table))
    try:
        if any(table.cells(stamp)) and (stamp == "start" or not by_ends):
            starts = _moments(table, stamp, table.cells(stamp))
        if by_ends:
            return starts, _until_ends(table, starts, may_lack)
    except _UnreadTimeError as error:
        if by_ends:
            raise InputError(table.at(*error.cell[:2], "time")) from None
        table.notes.append(table.at(*error.cell))
    durations = _durations(table, may_lack)
    if stamp == "end" and not np.isnan(starts[0]):
        starts = starts - np.nan_to_num(durations) / 1000
    return starts, durations


def _has_unit(table: Table) -> bool:
    return "duration" in table.layout.units or not np.isnan(table.amounts("duration")[1]).all()


def _durations(table: Table, may_lack: NDArray[np.bool_] | bool) -> Floats:
    numbers, units = table.amounts("duration")
    durations = numbers * units
    durations.round(6, out=durations)
    cells, excused = table.cells("duration"), np.broadcast_to(may_lack, len(table))
    for position in np.flatnonzero(~(durations <= MAX_DURATION_MS)):
        cell = cells[position]
        if excused[position] and (not cell or word(cell) in NO_DURATION):
            continue
        try:
            table.numbers("duration").read(cell)
            problem = "unit" if np.isnan(units[position]) else "too_long"
        except ValueError as error:
            problem = "ambiguous" if isinstance(error, AmbiguousNumberError) else "number" if cell else "empty"
        raise InputError(table.at(int(position), "duration", problem))
    return durations


def _until_ends(table: Table, starts: Floats, may_lack: NDArray[np.bool_] | bool) -> Floats:
    cells = table.cells("end")
    lacking = np.array([word(cell) in (*NO_DURATION, "nat") for cell in cells], np.bool_) & may_lack
    filled = [start if lacks else end for start, end, lacks in zip(table.cells("start"), cells, lacking, strict=True)]
    durations = ((_moments(table, "end", filled) - starts) * 1000).round(3)
    for position in np.flatnonzero(~lacking & ~((durations >= 0) & (durations <= MAX_DURATION_MS)))[:1]:
        raise InputError(table.at(int(position), "end", "end"))
    return np.where(lacking, np.nan, durations)


def _moments(table: Table, column: str, cells: list[str]) -> Floats:
    try:
        table.numbers(column).read(cells[0])
    except ValueError:
        dated = zip(table.cells("date"), cells, strict=True)
        return _from_dates(column, [f"{day} {cell}" if day and _TIME.match(cell) else cell for day, cell in dated])
    numbers, units = table.amounts(column)
    for position in np.flatnonzero(~(numbers < LATEST)):
        if cells[position] == table.cell(int(position), column):
            raise _UnreadTimeError(int(position), column, "start")
    if column not in table.layout.units and DAY_NUMBERS[0] < numbers.min() <= numbers.max() < DAY_NUMBERS[1]:
        raise _UnreadTimeError(0, column, "start_unclear")
    by_size = np.fromiter(map(unit_of_epoch, map(float, numbers)), np.float64) / SECOND
    return numbers * np.where(np.isnan(units), by_size, units / 1000)


def _from_dates(column: str, cells: list[str]) -> Floats:
    with contextlib.suppress(ValueError):
        return np.fromiter((_seconds(datetime.fromisoformat(cell.strip('"'))) for cell in cells), np.float64)
    readings, furthest = [], 0
    for form in DATE_FORMS + NAMED_MONTH_FORMS:
        moments = array("d")
        with contextlib.suppress(ValueError):
            moments.extend(_moment(cell, form) for cell in cells)
            readings.append(np.array(moments))
        furthest = max(furthest, len(moments))
    if not readings:
        raise _UnreadTimeError(furthest, column, "start")
    # Which of 01/02 is the month matters only if it changes the time between calls.
    for position in np.flatnonzero(np.ptp([reading - reading[0] for reading in readings], axis=0) > 1)[:1]:
        raise _UnreadTimeError(int(position), column, "start_unclear")
    return readings[0]


def _moment(cell: str, form: str) -> float:
    parts = _DATE_AND_TIME.fullmatch(cell)
    if not cell or not parts:
        raise ValueError(cell)
    hour, half = int(parts["hour"] or 0), (parts["before"] or parts["after"] or "").lower()
    if half:
        hour = hour % 12 + (12 if half in ("오후", "pm") else 0)
    second = float((parts["second"] or "0").replace(",", "."))
    return _midnight(parts["date"], form) + 3600 * hour + 60 * int(parts["minute"] or 0) + second


@lru_cache(maxsize=256)
def _midnight(date: str, form: str) -> float:
    if not date and form == DATE_FORMS[0]:
        return 0
    return _seconds(datetime.strptime(" ".join(re.findall(r"\d+|[A-Za-z]+", date)), form))


def _seconds(moment: datetime) -> float:
    # Not the machine's zone, whose daylight saving would make the result depend on where it is read.
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
