"""When a call started and how long it took: from a span, in its tracer's own units, or from a table's columns."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs import AmbiguousNumberError, InputError
from ..text import Message, say
from .calls import MAX_DURATION_MS
from .columns import DECIMAL_MARKS, DURATION_UNITS, Question
from .tables import Table, is_null
from .timestamps import (
    DAY,
    HOUR,
    MINUTE,
    Floats,
    Timestamps,
    UnreadTimeError,
    check_not_rounded,
    iso_date,
    punctuated,
    read_numbers,
    read_texts,
    unwrapped,
    with_dates,
)

SECOND, MILLISECOND, MICROSECOND = 10**9, 10**6, 10**3

# In nanoseconds, and in any unit.
LATEST_START, LARGEST_NUMBER = 10**21, 1e20
# In seconds, the year 2200. As an epoch number, 20260503090015 would lie in the year 2612.
LATEST_EPOCH = 7.25e9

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
        first, last = iso_date(begun), iso_date(end)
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
    begun, end = _compact_dates_as_iso(begun, end)
    if begun is not None and end:
        # The end decides the unit of both, since a start may be 0.
        unit = _unit_of_epoch(end) if type(end) is int or type(end) is float else None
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


def _compact_dates_as_iso(begun: Any, end: Any) -> tuple[Any, Any]:
    """20260503090015 would pass for an epoch number. Any other times stay as they are."""
    written = [str(moment) for moment in (begun, end) if moment]
    # With fewer digits, an epoch number in seconds could pass for a date.
    if not begun or len(written[0]) < len("260503090015") or (dates := punctuated(written)) == written:
        return begun, end
    return dates[0], dates[-1] if end else None


def _unit_of_epoch(number: float) -> int:
    """Any date since 1973 has so many digits that they give its unit away. Smaller numbers are seconds."""
    return 1 if number >= 1e17 else MICROSECOND if number >= 1e14 else MILLISECOND if number >= 1e11 else SECOND


def _moment(value: Any, unit: int | None) -> int:
    if type(value) is list:
        seconds, nanoseconds = value
        return _scaled(seconds, SECOND) + _scaled(nanoseconds, 1)
    if type(value) is str and (value[4:5] == "-" or not _NUMBER.fullmatch(value)):
        since = iso_date(value) - _EPOCH
        return (since.days * 86_400 + since.seconds) * SECOND + since.microseconds * MICROSECOND
    return _scaled(value, unit or _unit_of_epoch(float(value)))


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


def read_times(table: Table, may_lack: NDArray[np.bool_] | bool) -> tuple[Floats, Floats]:
    """Starts in seconds, for every row or for none, and durations in milliseconds. Raises InputError.

    The rows of `may_lack` need no duration. A doubtful start is only a note, unless the duration rests on it.
    """
    excused = np.broadcast_to(may_lack, len(table))
    if table.has("start") and table.has("end") and not (table.has("duration") and _has_unit(table)):
        return _between_start_and_end(table, excused)
    durations = _durations(table, excused)
    column = "start" if any(table.cells("start")) else "end"
    try:
        if any(table.cells(column)):
            moments = _in_sequence(table, _timestamps(table, column, table.cells(column)))
            return moments if column == "start" else moments - np.nan_to_num(durations) / 1000, durations
    except UnreadTimeError as error:
        table.notes.append(_about_time(table, column, error, "left_out"))
    return np.broadcast_to(np.nan, len(table)), durations


def _has_unit(table: Table) -> bool:
    return "duration" in table.layout.units or not np.isnan(table.amounts("duration")[1]).all()


def _durations(table: Table, excused: NDArray[np.bool_]) -> Floats:
    numbers, units = table.amounts("duration")
    durations = numbers * units
    durations.round(6, out=durations)
    cells = table.cells("duration")
    for position in np.flatnonzero(~(durations <= MAX_DURATION_MS)):
        cell = cells[position]
        if excused[position] and is_null(cell):
            continue
        problem = _fault_in(table, "duration", cell) or ("unit" if np.isnan(units[position]) else "too_long")
        questions = {"unit": Question("unit", DURATION_UNITS), "ambiguous": Question("decimal", tuple(DECIMAL_MARKS))}
        table.layout.question = questions.get(problem)
        raise InputError(table.at(int(position), "duration", problem))
    return durations


def _between_start_and_end(table: Table, excused: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    begun, ended = table.cells("start"), table.cells("end")
    lacking = np.array([not cell for cell in ended], np.bool_) & excused
    ended = [start if lacks else end for start, end, lacks in zip(begun, ended, lacking, strict=True)]
    column = "start"
    try:
        first = _timestamps(table, column, begun)
        starts = _in_sequence(table, first)
        column = "end"
        seconds = _timestamps(table, column, ended).seconds - first.seconds
    except UnreadTimeError as error:
        raise InputError(_about_time(table, column, error, "needed")) from None
    # A call may run through midnight, or through the hour on a clock that shows none.
    if cycle := first.cycle or (DAY if table.has("date") else None):
        seconds = np.where(seconds < -cycle / 2, seconds + cycle, seconds)
    durations = (seconds * 1000).round(3)
    impossible = ~lacking & ~((durations >= 0) & (durations <= MAX_DURATION_MS))
    if impossible.any():
        raise InputError(table.at(int(impossible.argmax()), "end", "end"))
    return starts, np.where(lacking, np.nan, durations)


def _timestamps(table: Table, column: str, cells: list[str]) -> Timestamps:
    """Raises UnreadTimeError."""
    # People write '20260503090015 or ="20260503090015" to keep a spreadsheet from rounding it.
    if cells[0].startswith(("'", '="')):
        cells = [cell.strip("='\"") for cell in cells]
    check_not_rounded(cells)
    has_unit, form = column in table.layout.units, table.options.times
    if table.has("date") and not has_unit:
        cells = with_dates(table.cells("date"), cells)
    cells = punctuated(cells)
    if _fault_in(table, column, cells[0]) in ("number", "empty"):
        return read_texts(cells, form)
    numbers, units = table.amounts(column, cells)
    for position in np.flatnonzero(~(numbers < LARGEST_NUMBER))[:1].tolist():
        if _fault_in(table, column, cells[position]) == "ambiguous":
            raise UnreadTimeError(position, "unclear", tuple(DECIMAL_MARKS))
        raise UnreadTimeError(position, "unreadable")
    by_size = np.fromiter(map(_unit_of_epoch, map(float, numbers)), np.float64) / SECOND
    seconds = numbers * np.where(np.isnan(units), by_size, units / 1000)
    if not np.isnan(units).all():
        return Timestamps(seconds)
    if seconds.min() > LATEST_EPOCH:
        # These are compact dates that a spreadsheet has formatted as numbers, or among which one is no date.
        return read_texts([punctuated([f"{number:.0f}"])[0] for number in numbers], form)
    return read_numbers(cells, seconds, form)


def _fault_in(table: Table, column: str, cell: str) -> str | None:
    """Names the sentence that says why the cell cannot be read as a number."""
    try:
        table.number_reader(column)(cell)
    except ValueError as error:
        return "ambiguous" if isinstance(error, AmbiguousNumberError) else "number" if cell else "empty"
    return None


def _in_sequence(table: Table, timestamps: Timestamps) -> Floats:
    """Raises UnreadTimeError for times that cannot tell which call came when."""
    seconds, cycle = timestamps
    if cycle:
        seconds = unwrapped(seconds, cycle, [table.cells("tool"), table.cells("status")])
    # Excel also saves a date as it shows it, without the seconds.
    if not (seconds % MINUTE).any() and 2 * len(set(zip(table.cells("tool"), seconds, strict=True))) < len(table):
        raise UnreadTimeError(0, "coarse")
    if (seconds != timestamps.seconds).any():
        table.notes.append(say("importing.time.no_hours" if cycle == HOUR else "importing.time.no_dates"))
    return seconds


def _about_time(table: Table, column: str, error: UnreadTimeError, consequence: str) -> Message:
    if error.forms:
        table.layout.question = Question("decimal" if error.forms[0] in DECIMAL_MARKS else "times", error.forms)
    cause = table.at(error.position, column, f"time_{error.problem}")
    return say("text.sentences", parts=(cause, say(f"importing.time.{consequence}")))
