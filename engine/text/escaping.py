"""Users' text stays text: it cannot steer a terminal, and a spreadsheet does not run it as a formula."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence

# Control codes but for tab and newline, halves of a surrogate pair, and the marks that turn what follows backwards.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    """With a space for each, since a word processor's line break is one of them."""
    return _UNPRINTABLE.sub(" ", text)


def printable_json(data: object, *, indent: int | None = 2) -> str:
    """JSON can spell them out, so here nothing is lost. Korean stays readable."""
    text = json.dumps(data, ensure_ascii=False, indent=indent)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")
TEXT_MARK = "'"


def to_csv(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """With a byte-order mark, without which Excel garbles Korean."""
    content = io.StringIO()
    csv.writer(content).writerows([_as_text(cell) for cell in row] for row in (headings, *rows))
    return content.getvalue().encode("utf-8-sig")


def original_text(cell: str) -> str:
    """Undoes the guard on a cell that `to_csv` wrote."""
    return cell[1:] if cell.startswith(TEXT_MARK) and _needs_guard(cell[1:]) else cell


def _as_text(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return TEXT_MARK + text if _needs_guard(text) else text


def _needs_guard(cell: str) -> bool:
    return cell.lstrip(TEXT_MARK + " \n").startswith(FORMULA_STARTS)
