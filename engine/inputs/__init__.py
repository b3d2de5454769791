"""What people hand us: files, links and numbers, and the error that says what to correct."""

from .delimited import Header, find_header, rows_below
from .errors import InputError, naming
from .files import MAX_FILE_BYTES, parse_toml, read_file
from .link_tokens import MAX_TOKEN_LENGTH, pack, unpack
from .numbers import UNITS, AmbiguousNumberError, Numbers, as_typed
from .validation import (
    SettingsTable,
    VersionedTable,
    check_version,
    checked_text,
    choice,
    name_key,
    number,
    number_between,
    quote,
    switch,
    text,
    typed_percent,
    unknown_name,
    validate,
)

__all__ = [
    "MAX_FILE_BYTES",
    "MAX_TOKEN_LENGTH",
    "UNITS",
    "AmbiguousNumberError",
    "Header",
    "InputError",
    "Numbers",
    "SettingsTable",
    "VersionedTable",
    "as_typed",
    "check_version",
    "checked_text",
    "choice",
    "find_header",
    "name_key",
    "naming",
    "number",
    "number_between",
    "pack",
    "parse_toml",
    "quote",
    "read_file",
    "rows_below",
    "switch",
    "text",
    "typed_percent",
    "unknown_name",
    "unpack",
    "validate",
]
