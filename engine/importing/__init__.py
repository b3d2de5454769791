"""Other systems' tool calls: read from trace files or CSV, and summed up per tool."""

from .calls import (
    KINDS,
    MAX_DEPTH,
    MAX_MEGABYTES,
    NO_ID,
    WORKED,
    Calls,
    Imported,
    ImportedCall,
    service_name,
    shown,
    some_of,
)
from .columns import ANSWERS, PICKABLE, Layout, Question, ReadOptions, UnreadTableError
from .files import ENCODINGS, import_bytes, import_file
from .summary import (
    COLUMNS,
    ToolSummary,
    kinds_text,
    summarise,
    summary_as_json,
    too_few_warning,
)
from .timeline import LONGEST_NAME, as_rows, digest, have_starts, in_order, without_idle_time

__all__ = [
    "ANSWERS",
    "COLUMNS",
    "ENCODINGS",
    "KINDS",
    "LONGEST_NAME",
    "MAX_DEPTH",
    "MAX_MEGABYTES",
    "NO_ID",
    "PICKABLE",
    "WORKED",
    "Calls",
    "Imported",
    "ImportedCall",
    "Layout",
    "Question",
    "ReadOptions",
    "ToolSummary",
    "UnreadTableError",
    "as_rows",
    "digest",
    "have_starts",
    "import_bytes",
    "import_file",
    "in_order",
    "kinds_text",
    "service_name",
    "shown",
    "some_of",
    "summarise",
    "summary_as_json",
    "too_few_warning",
    "without_idle_time",
]
