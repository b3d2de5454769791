"""A column of timestamps, as people and spreadsheets save them, in seconds.

The column is read as a whole, since one cell seldom shows its own form: 090015 is a time of day only because its
neighbours are, and 02:30.0 lies in the hour that the rows above it have reached. Only the time between calls matters,
so two readings that agree on that need no choice. Where they differ and nothing decides, the user is asked.
"""

import contextlib
import re
from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MINUTE, HOUR, DAY = 60, 3_600, 86_400
# A date outside these years was read in the wrong order.
FIRST_YEAR, LAST_YEAR = 1900, 2200
# A spreadsheet's day numbers for the years 2009 to 2064, which could as well be seconds.
DAY_NUMBERS = (40_000, 60_000)
# So many different values do not all fit a form by chance.
ENOUGH_TO_TELL = 30
DATE_ORDERS = {
    "year-first": ("%Y %m %d", "%y %m %d", "%Y%m%d", "%y%m%d"),
    "day-first": ("%d %m %Y", "%d %m %y"),
    "month-first": ("%m %d %Y", "%m %d %y"),
}

_MONTH_DAY = r"(?P<month>0[1-9]|1[0-2])(?P<day>0[1-9]|[12]\d|3[01])"
_HH, _MM, _SS = r"(?P<hour>[01]\d|2[0-3])", r"(?P<minute>[0-5]\d)", r"(?P<second>[0-5]\d)"
# Without a mark it has 3, 6 or 9 digits, which keeps an epoch number from passing for a date.
_FRACTION = r"(?:[.,:_ ]?(?P<fraction>(?<=\D)\d{1,9}|(?:\d{3}){1,3}))?"
_ZONE = r" ?(?P<zone>Z|[+-]\d\d:?\d\d|[A-Z]{3})?"
_COMPACT_DATES = (
    re.compile(rf"20(?P<year>\d\d){_MONTH_DAY}(?:[ T_-]?{_HH}(?:{_MM}(?:{_SS}{_FRACTION})?)?)?{_ZONE}"),
    re.compile(rf"(?P<year>[1-3]\d){_MONTH_DAY}[ T_-]?{_HH}{_MM}{_SS}{_FRACTION}{_ZONE}"),
    re.compile(rf"{_MONTH_DAY}[ T_-]?{_HH}{_MM}{_SS}{_FRACTION}{_ZONE}"),
)
_COMPACT_CLOCK = re.compile(rf"{_HH}{_MM}{_SS}{_FRACTION}")
# 9시 0분 15초, and after a date 09.00.15, 09-00-15 or 090015.
_WITHOUT_COLONS = re.compile(
    r"(\d\d?)시 ?(\d\d?)분(?: ?([\d.]+)초)?|(?<=[\d.][ T_])(\d\d?)[.-]?(\d\d)[.-]?(\d\d)(?!\d)"
)
_CLOCK = re.compile(
    r"(?:(?P<before>오전|오후|[AP]M)\s*)?(?<!\d)(?P<hour>\d{1,3}):(?P<minute>[0-5]?\d)(?::(?P<second>[0-5]?\d))?"
    r"(?:[.,:](?P<fraction>\d+))?(?!\d)\s*(?P<after>오전|오후|[AP]\.?M\b\.?)?"
    r"\s*(?:Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?)?"
    r"\s*(?:[A-Z]{2,3}T\b|UTC|\(.{0,40}\))?",
    re.IGNORECASE,
)
_DATE_PART = re.compile(r"\d+|[A-Za-z]{3,}")
_ROUNDED = re.compile(r"\d(?:[.,]\d{0,6})?[eE]\+?(?:0?9|1\d)")
_LONGEST = 80


class UnreadTimeError(Exception):
    """`problem` names the sentence about the cell at `position`. `forms` are the readings to choose from, if any."""

    def __init__(self, position: int, problem: str, forms: tuple[str, ...] = ()) -> None:
        self.position, self.problem, self.forms = position, problem, forms


class Timestamps(NamedTuple):
    """A clock with no date starts again every `cycle` seconds."""

    seconds: Floats
    cycle: int | None = None


class _Written(NamedTuple):
    """`clock` is in seconds, and takes 02:30 for hours and minutes. `kind` is what else the cell shows."""

    date: str
    clock: float
    kind: str


def check_not_rounded(cells: list[str]) -> None:
    """A spreadsheet saves a long number as it shows it, such as 1.78E+12. A few may be that round by chance."""
    rounded = [position for position, cell in enumerate(cells) if _ROUNDED.fullmatch(cell)]
    if len(rounded) > len(cells) / 20:
        raise UnreadTimeError(rounded[0], "rounded")


def with_dates(dates: list[str], cells: list[str]) -> list[str]:
    """Times of day, each after its date from a column of its own. Any other cells stay as they are."""
    if max(map(len, cells)) > len("2359") and all(map(_punctuated_clock, cells)):
        cells = list(map(_punctuated_clock, cells))
    first = _written(cells[0])
    if not first or first.date or first.kind == "minutes":
        return cells
    return [f"{date} {cell}".strip() for date, cell in zip(dates, cells, strict=True)]


def punctuated(cells: list[str]) -> list[str]:
    """20260503090015 as 2026-05-03 09:00:15, if every cell is such a date."""
    for form in _COMPACT_DATES:
        if all(map(form.fullmatch, cells)):
            return [_iso(parts) for parts in map(form.fullmatch, cells) if parts]
    return cells


def read_numbers(cells: list[str], seconds: Floats, form: str | None) -> Timestamps:
    """Numbers with no unit are `seconds`, unless they are a spreadsheet's days or times of day such as 090015."""
    readings = {"seconds": Timestamps(seconds)}
    values, likely = np.unique(seconds), None
    if DAY_NUMBERS[0] < values[0] <= values[-1] < DAY_NUMBERS[1]:
        readings["excel-days"] = Timestamps((seconds * DAY).round(3))
        # As seconds, a hundred calls would have started in each.
        if len(values) >= ENOUGH_TO_TELL and np.median(np.diff(values)) < 0.01:
            return readings.get(form or "", readings["excel-days"])
    if (form == "hhmmss" or seconds[0] >= 10_000 or _is_padded(cells[0])) and all(map(_punctuated_clock, cells)):
        readings["hhmmss"] = read_texts([_punctuated_clock(cell) for cell in cells], None)
        if any(map(_is_padded, cells)) or np.count_nonzero(values % 100) >= ENOUGH_TO_TELL:
            likely = "hhmmss"
    return _choose(readings, form if form in readings else likely)


def read_texts(cells: list[str], form: str | None) -> Timestamps:
    """Dates with times, or times alone. Raises UnreadTimeError."""
    # Most logs are in ISO 8601, which is read in less time than pandas takes to load.
    with contextlib.suppress(ValueError):
        if all(cell[4:5] == "-" for cell in cells):
            return Timestamps(np.fromiter((iso_date(cell).timestamp() for cell in cells), np.float64))
    dates: dict[str, int] = {}
    date_of, clocks, kinds = np.empty(len(cells), np.int32), np.empty(len(cells)), set()
    for position, written in enumerate(map(_written, cells)):
        if written is None or (dates and ("" in dates) != (written.date == "")):
            raise UnreadTimeError(position, "unreadable")
        date_of[position], clocks[position] = dates.setdefault(written.date, len(dates)), written.clock
        kinds.add(written.kind)
    if "" in dates:
        return _without_dates(clocks, kinds, form)
    midnights = {order: days[date_of] for order, days in _midnights(list(dates)).items()}
    readings = {order: Timestamps(days + clocks) for order, days in midnights.items() if not np.isnan(days).any()}
    if not readings:
        raise UnreadTimeError(max(int(np.isnan(days).argmax()) for days in midnights.values()), "unreadable")
    # A log that runs through midnight goes on the next day, not a month later.
    unbroken = {order: each for order, each in readings.items() if (np.diff(np.sort(each.seconds)) < DAY).all()}
    return _choose(readings if form in readings else unbroken or readings, form)


def unwrapped(clock: Floats, cycle: int, groups: list[list[str]]) -> Floats:
    """Counts on where the clock starts again, which takes rows in order of time.

    `groups` are the columns by which someone may have sorted them instead. Raises UnreadTimeError.
    """
    steps = np.diff(clock)
    newest_first = np.sign(steps).sum() < 0 and np.sign(np.diff(np.unwrap(clock, period=cycle))).sum() < 0
    direction = -1 if newest_first else 1
    # A call is often logged when it ends, a little after one that started later.
    slack = cycle / 12
    onward = (direction * steps + slack) % cycle - slack
    turns = np.round((onward - direction * steps) / cycle)
    leaps = np.flatnonzero(onward > slack)
    regrouped = any(cells[at] != cells[at + 1] for cells in filter(_is_sorted_by, groups) for at in leaps)
    # In rows of any other order, the clock would seem to start again all the time.
    if not turns.any() or not (regrouped or np.count_nonzero(turns[leaps]) > max(1, len(steps) / 10)):
        return np.asarray(clock + direction * cycle * np.append(0, turns.cumsum()))
    # In any order, the calls of one day can still be placed: the day begins after their longest pause.
    ordered = np.sort(clock)
    pauses = np.diff(ordered, prepend=ordered[-1] - cycle)
    if cycle == HOUR or pauses.max() < slack:
        raise UnreadTimeError(int(leaps[0]) + 1, "unordered")
    return np.where(clock < ordered[pauses.argmax()], clock + cycle, clock)


def iso_date(text: str) -> datetime:
    moment = datetime.fromisoformat(text.strip())
    # Not the machine's zone, whose daylight saving would make the result depend on where it is read.
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _choose(readings: dict[str, Timestamps], form: str | None) -> Timestamps:
    if form in readings:
        return readings[form]
    spread = np.ptp([each.seconds - each.seconds[0] for each in readings.values()], axis=0)
    if (spread > 1).any():
        raise UnreadTimeError(int((spread > 1).argmax()), "unclear", tuple(readings))
    return next(iter(readings.values()))


def _written(cell: str) -> _Written | None:
    if len(cell) > _LONGEST:
        return None
    if ":" not in cell:
        cell = _WITHOUT_COLONS.sub(lambda found: ":".join(filter(None, found.groups())), cell)
    parts = _CLOCK.search(cell)
    date = " ".join(_DATE_PART.findall(f"{cell[: parts.start()]} {cell[parts.end() :]}" if parts else cell))
    if not parts:
        return _Written(date, 0, "date") if date else None
    hour, minute, fraction = int(parts["hour"]), int(parts["minute"]), float(f"0.{parts['fraction'] or 0}")
    half = (parts["before"] or parts["after"] or "").lower()
    if half:
        hour = hour % 12 + (12 if half.startswith(("오후", "p")) else 0)
    elif not (date or parts["second"]):
        # Hours and minutes have no fraction, so 02:30.0 is how Excel shows minutes and seconds.
        kind = "minutes" if parts["fraction"] or hour >= 24 else "either"
        return _Written("", HOUR * hour + MINUTE * (minute + fraction), kind)
    ahead = HOUR * int(parts["zone_hours"] or 0) + MINUTE * int(parts["zone_minutes"] or 0)
    clock = HOUR * hour + MINUTE * minute + int(parts["second"] or 0) + fraction
    return _Written(date, clock + (ahead if parts["sign"] == "-" else -ahead), "half" if half else "hours")


def _without_dates(clocks: Floats, kinds: set[str], form: str | None) -> Timestamps:
    hours = clocks // HOUR
    twelve_hours = "half" not in kinds and 1 <= hours.min() <= hours.max() <= 12 and (np.diff(hours) == -11).any()
    # A clock that passes 24 hours or 60 minutes is a stopwatch, and never starts again.
    as_hours = Timestamps(clocks, None if hours.max() >= 24 else DAY // 2 if twelve_hours else DAY)
    as_minutes = Timestamps(clocks / MINUTE, None if hours.max() >= 60 else HOUR)
    if kinds == {"either"}:
        return _choose({"hours-minutes": as_hours, "minutes-seconds": as_minutes}, form)
    if "minutes" not in kinds:
        return as_hours
    # Some cells have their hour and others have lost it.
    if kinds - {"minutes", "either"}:
        raise UnreadTimeError(0, "unreadable")
    return as_minutes


def _midnights(dates: list[str]) -> dict[str, Floats]:
    """When each date begins, under each order of its parts. NaN where it is no date in that order."""
    import pandas as pd

    def read(form: str) -> Floats:
        days = pd.to_datetime(with_years, format=form, errors="coerce", utc=True)
        seconds = days.to_numpy("datetime64[s]").astype(np.float64)
        return np.where((days.year >= FIRST_YEAR) & (days.year <= LAST_YEAR), seconds, np.nan)

    # System logs leave the year out. A leap year has every day that they can name.
    with_years = [f"{date} 2000" if re.fullmatch(r"(?:\d\d? |\D+)\d\d?|\d\d? \D+", date) else date for date in dates]
    if all(re.search(r"[A-Za-z]", date) and re.search(r"\d", date) for date in dates):
        return {"named month": read("mixed")}
    return {order: np.fmax.reduce([read(form) for form in forms]) for order, forms in DATE_ORDERS.items()}


def _iso(parts: re.Match[str]) -> str:
    fields = {"year": "00"} | parts.groupdict("00")
    moment = "20{year}-{month}-{day} {hour}:{minute}:{second}.{fraction}".format_map(fields)
    return moment + (parts["zone"] or "")


def _punctuated_clock(cell: str) -> str:
    """090015 as 09:00:15, also where a spreadsheet has dropped the leading zeros. Empty if it is no such time."""
    digits = len(cell.partition(".")[0])
    parts = _COMPACT_CLOCK.fullmatch("0" * ((6 if digits <= 6 else 9) - digits) + cell) if digits else None
    return "{hour}:{minute}:{second}.{fraction}".format_map(parts.groupdict("0")) if parts else ""


def _is_padded(cell: str) -> bool:
    return cell.startswith("0") and cell[:6].isdecimal() and len(cell) >= 6


def _is_sorted_by(cells: list[str]) -> bool:
    changes = sum(before != after for before, after in pairwise(cells))
    return changes == len(set(cells)) - 1
