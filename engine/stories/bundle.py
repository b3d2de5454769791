"""Reads the bundled tables. A file is read again when it changes, so an edit shows in the next run."""

import contextlib
import csv
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ..inputs import AmbiguousNumberError, Numbers, find_header, quote, rows_below
from ..resilience import ToolError
from ..text import say

DATA = Path(__file__).parent / "data"

# The columns that each file must have, and what they hold.
COLUMNS: dict[str, dict[str, type]] = {
    "catalogue": {"product": str, "other_names": str, "kind_en": str, "kind_ko": str, "price": int, "rating": float},
    "documents": {"product": str, "topic": str, "text_en": str, "text_ko": str},
    "inventory": {"product": str, "stock": int, "reorder_point": int},
    "leave": {"employee": str, "days_granted": float, "days_used": float},
    "search_results": {"product": str, "price": int},
}
UNIQUE_COLUMNS = {"catalogue": "product", "inventory": "product", "leave": "employee"}

LIMITS: dict[type, int] = {int: 10**12, float: 1_000}


@dataclass(frozen=True, eq=False)
class Sheet:
    """One version of a CSV file. It hashes by identity, so whatever is computed from it can be cached on it."""

    rows: tuple[dict[str, Any], ...]


def sheet(name: str) -> Sheet:
    """Raises ToolError for a file that was edited wrongly, so that the answer says which line to mend."""
    path = _path(DATA, name)
    try:
        status = path.stat()
        return _read(path, status.st_mtime_ns, status.st_size)
    except (OSError, UnicodeDecodeError, csv.Error):
        raise ToolError(say("input.data_unreadable", file=path.name)) from None


def normal_form(text: str) -> str:
    """Lower case, single spaces, and full-width letters as ordinary ones."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@cache
def _path(folder: Path, name: str) -> Path:
    return folder / f"{name}.csv"


@lru_cache(maxsize=16)
def _read(path: Path, _modified: int, _size: int) -> Sheet:
    source, columns, unique = path.read_text("utf-8-sig"), COLUMNS[path.stem], UNIQUE_COLUMNS.get(path.stem)
    found = find_header(source, lambda cells: columns.keys() <= set(_names(cells)))
    if found is None or not columns.keys() <= set(header := _names(found.cells)):
        raise ToolError(say("input.data_columns", file=path.name, columns=tuple(columns)))
    rows, seen = [], {""}
    for line, cells in enumerate(rows_below(source, found), found.row + 1):
        if not any(map(str.strip, cells)):
            continue
        place = {"file": path.name, "line": str(line)}
        if any(map(str.strip, cells[len(header) :])):
            raise ToolError(say("input.data_cells", **place))
        given = dict(zip(header, map(str.strip, cells), strict=False))
        row = {column: _parsed(given.get(column, ""), column, kind, place) for column, kind in columns.items()}
        if unique:
            if normal_form(row[unique]) in seen:
                raise ToolError(say("input.data_key", column=unique, value=quote(row[unique]), **place))
            seen.add(normal_form(row[unique]))
        rows.append(row)
    return Sheet(tuple(rows))


def _names(headings: list[str]) -> list[str]:
    return [normal_form(heading).replace(" ", "_") for heading in headings]


def _number(cell: str, *, whole: bool) -> float:
    """Raises ValueError. 159.000 could mean two things, but 159,000 is how a spreadsheet saves a price."""
    try:
        number, unit = Numbers((), (), separator=";").read(cell)
    except AmbiguousNumberError:
        if not whole:
            raise
        return int(cell.replace(",", ""))
    if unit:
        raise ValueError(cell)
    return number


def _parsed(cell: str, column: str, kind: type, place: dict[str, str]) -> Any:
    if kind is str:
        return cell
    with contextlib.suppress(ValueError):
        number = _number(cell, whole=kind is int)
        if number < LIMITS[kind] and kind(number) == number:
            return kind(number)
    example = "30" if kind is int else "4.5"
    raise ToolError(say("input.data_number", column=column, example=example, value=quote(cell), **place))
