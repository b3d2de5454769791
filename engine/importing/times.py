"""When a call started and how long it took."""

import contextlib
import re
from array import array
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs import AmbiguousNumberError, InputError
from .calls import MAX_DURATION_MS, word
from .tables import Table

SECOND, MILLISECOND, MICROSECOND = 10**9, 10**6, 10**3

LATEST_START = 10**21

# The start in seconds and the duration in milliseconds. None is "not recorded", or impossible.
Times = tuple[float | None, float | None]

_EPOCH, _A_MILLISECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(milliseconds=1)
_ISO_DURATION = re.compile(r"PT(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_NUMBER = re.compile(r"\s*[\d.]+(?:[eE][+-]?\d\d?)?\s*")


def times_of(span: dict[str, Any]) -> Times:
    """Raises ValueError, TypeError or ArithmeticError for a time that cannot be read."""
    begun, end = span.get("start_time"), span.get("end_time")
    # Most producers write two dates, and counting their nanoseconds would be the dearest part of reading a span.
    if type(begun) is str and type(end) is str and begun[4:5] == "-" == end[4:5]:
        first, last = _date(begun), _date(end)
        milliseconds = (last - first) / _A_MILLISECOND
        return (first - _EPOCH).total_seconds(), milliseconds if 0 <= milliseconds <= MAX_DURATION_MS else None
    start, took = _nanoseconds(span)
    return (
        start / SECOND if start is not None and abs(start) < LATEST_START else None,
        took / MILLISECOND if took is not None and 0 <= took <= MAX_DURATION_MS * MILLISECOND else None,
    )


def _nanoseconds(span: dict[str, Any]) -> tuple[int | None, int | None]:
    """Whole numbers, since a float is too coarse for a date in nanoseconds."""
    end = span.get("endTimeUnixNano") or span.get("end_time_unix_nano")
    if end or "startTimeUnixNano" in span or "start_time_unix_nano" in span:
        start = _scaled(span.get("startTimeUnixNano") or span.get("start_time_unix_nano") or 0, 1)
        return start, _scaled(end, 1) - start if end else None
    if "operationName" in span:
        begun, took = span.get("startTime"), span.get("duration")
        return None if begun is None else _scaled(begun, MICROSECOND), _duration(took, MICROSECOND)
    begun = span.get("start_time")
    if begun is None:
        begun = span.get("startTime", span.get("started_at", span.get("timestamp")))
    end = span.get("end_time") or span.get("endTime") or span.get("ended_at")
    if begun is not None and end:
        # The end decides the unit of both, since a start may be 0.
        unit = unit_of_epoch(end) if type(end) is int or type(end) is float else None
        # A test's clock starts near 0 and still counts nanoseconds. As seconds, the call would take days.
        if unit == SECOND and type(begun) is int and end - begun > 86_400:
            unit = 1
        start = _moment(begun, unit)
        return start, _moment(end, unit) - start
    milliseconds = span.get("duration_ms", span.get("latency_ms", span.get("latencyMs")))
    # JavaScript's console exporter writes a bare `duration` in microseconds.
    took = (
        _duration(span.get("duration"), MICROSECOND) if milliseconds is None else _duration(milliseconds, MILLISECOND)
    )
    return None if begun is None else _moment(begun, None), took


def unit_of_epoch(number: float) -> int:
    """Any date since 1973 has so many digits that they give its unit away. Smaller numbers are seconds."""
    return 1 if number >= 1e17 else MICROSECOND if number >= 1e14 else MILLISECOND if number >= 1e11 else SECOND


def _moment(value: Any, unit: int | None) -> int:
    if type(value) is list:
        seconds, nanoseconds = value
        return _scaled(seconds, SECOND) + _scaled(nanoseconds, 1)
    if type(value) is str and (value[4:5] == "-" or not _NUMBER.fullmatch(value)):
        since = _date(value) - _EPOCH
        return (since.days * 86_400 + since.seconds) * SECOND + since.microseconds * MICROSECOND
    return _scaled(value, unit or unit_of_epoch(float(value)))


def _date(text: str) -> datetime:
    moment = datetime.fromisoformat(text.strip())
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _duration(value: Any, unit: int) -> int | None:
    if type(value) is str and (parts := _ISO_DURATION.fullmatch(value)):
        hours, minutes, seconds = (_scaled(part or 0, SECOND) for part in parts.groups())
        return 3600 * hours + 60 * minutes + seconds
    if type(value) is list:
        return _moment(value, None)
    return None if value is None else _scaled(value, unit)


def _scaled(value: Any, unit: int) -> int:
    if type(value) is int or (type(value) is str and value.isdigit()):
        return int(value) * unit
    if not _NUMBER.fullmatch(str(value).removeprefix("-")):
        raise ValueError(value)
    return round(Decimal(str(value)) * unit)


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
            moments.extend(_dated(cell, form) for cell in cells)
            readings.append(np.array(moments))
        furthest = max(furthest, len(moments))
    if not readings:
        raise _UnreadTimeError(furthest, column, "start")
    # Which of 01/02 is the month matters only if it changes the time between calls.
    for position in np.flatnonzero(np.ptp([reading - reading[0] for reading in readings], axis=0) > 1)[:1]:
        raise _UnreadTimeError(int(position), column, "start_unclear")
    return readings[0]


def _dated(cell: str, form: str) -> float:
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
