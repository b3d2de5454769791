"""A table as calls, whether each of its rows is a call or a span."""

from ...inputs import InputError, quote
from ...text import say
from ..calls import Imported
from ..options import UnreadTableError
from .calls import read_calls
from .span_rows import read_spans
from .table import Table


def read_table(table: Table) -> Imported:
    """Raises UnreadTableError."""
    try:
        if table.layout.doubled:
            raise InputError(say("importing.csv.twice", column=quote(table.layout.doubled)))
        calls = read_spans(table) or read_calls(table)
    except InputError as error:
        raise UnreadTableError(error.message, table.layout) from None
    return Imported(calls, table.notes, table.layout)
