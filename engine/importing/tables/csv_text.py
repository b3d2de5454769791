"""Finds the table in a CSV as people save it."""

import csv
from collections.abc import Iterator

from ...inputs import Header, InputError, find_header, rows_below
from ...text import say
from .. import limits
from ..options import ReadOptions, UnreadTableError
from .columns import layout_of
from .table import Table


def table_of_csv(text: str, options: ReadOptions) -> Table:
    """Raises InputError."""
    header = find_header(text, lambda cells: layout_of(cells, options).is_complete)
    if header is None:
        raise InputError(say("importing.file.unknown"))
    table = Table(layout_of(header.cells, options), header.separator)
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
    csv.field_size_limit(limits.MAX_BYTES)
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
