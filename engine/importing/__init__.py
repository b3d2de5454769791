"""Other systems' tool calls: read from trace files or CSV, and summed up per tool."""

from .calls import KINDS, NO_ID, WORKED, Calls, Imported, ImportedCall
from .decoding import ENCODINGS
from .display.as_rows import LONGEST_NAME, as_rows, digest, have_starts, in_order
from .display.idle_time import without_idle_time
from .display.summary_text import COLUMNS, interval_text, kinds_text, percent, sample_text, too_few_warning
from .files import import_bytes, import_file
from .limits import MAX_BYTES, MAX_DEPTH, MAX_MEGABYTES
from .names import shown, some_of
from .options import DURATION_UNITS, PICKABLE, Layout, ReadOptions, UnreadTableError
from .summary import ToolSummary, summarise, summary_as_json

__all__ = [
    "COLUMNS",
    "DURATION_UNITS",
    "ENCODINGS",
    "KINDS",
    "LONGEST_NAME",
    "MAX_BYTES",
    "MAX_DEPTH",
    "MAX_MEGABYTES",
    "NO_ID",
    "PICKABLE",
    "WORKED",
    "Calls",
    "Imported",
    "ImportedCall",
    "Layout",
    "ReadOptions",
    "ToolSummary",
    "UnreadTableError",
    "as_rows",
    "digest",
    "have_starts",
    "import_bytes",
    "import_file",
    "in_order",
    "interval_text",
    "kinds_text",
    "percent",
    "sample_text",
    "shown",
    "some_of",
    "summarise",
    "summary_as_json",
    "too_few_warning",
    "without_idle_time",
]
