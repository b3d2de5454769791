"""Reads the bundled data. A file is read again when it changes, so an edit shows in the next run."""

import csv
import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

DATA = Path(__file__).parent / "data"


@dataclass(frozen=True, eq=False)
class Sheet:
    """One version of a CSV file. It hashes by identity, so whatever is computed from it can be cached on it."""

    rows: tuple[dict[str, str], ...]


def sheet(name: str) -> Sheet:
    path = _path(DATA, name)
    status = path.stat()
    return _read(path, status.st_mtime_ns, status.st_size)


@cache
def _path(folder: Path, name: str) -> Path:
    return folder / f"{name}.csv"


@lru_cache(maxsize=16)
def _read(path: Path, _modified: int, _size: int) -> Sheet:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [
            {column.strip().lower(): cell.strip() for column, cell in row.items() if column}
            for row in csv.DictReader(file, restval="")
        ]
    return Sheet(tuple(row for row in rows if any(row.values())))


def whole_number(cell: str) -> int:
    """A spreadsheet may have saved 159000 as 159,000."""
    return int(cell.replace(",", ""))


@cache
def vocabulary(table: str) -> dict[str, re.Pattern[str]]:
    words = tomllib.loads((DATA / "vocabulary.toml").read_text("utf-8-sig"))[table]
    return {name: re.compile(pattern, re.ASCII) for name, pattern in words.items()}


def normal_form(text: str) -> str:
    """Lower case, single spaces, and full-width letters as ordinary ones."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@lru_cache(maxsize=256)
def topics_in(text: str) -> tuple[str, ...]:
    words = normal_form(text)
    return tuple(topic for topic, pattern in vocabulary("topics").items() if pattern.search(words))
