"""The one way in: bytes to calls, whatever the form of the file."""

import gc
from pathlib import Path

from ..inputs import InputError, read_file
from ..text import say
from . import limits
from .calls import Imported
from .decoding import decode, encoding_note
from .json_files.calls import read_json
from .json_files.documents import looks_like_json
from .names import tidy_names
from .options import ReadOptions, UnreadTableError
from .tables.csv_text import table_of_csv
from .tables.reading import read_table

# How files begin that people mistake for a trace or a CSV.
_OTHER_FORMS = {
    "workbook": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    "compressed": (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"\xfd7zXZ", b"BZh9"),
    "database": (b"PAR1", b"ARROW1", b"SQLite format"),
    "document": (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"<?xml", b"<!DOCTYPE", b"<!doctype", b"<html"),
}


def import_file(path: Path, options: ReadOptions | None = None) -> Imported:
    """For a process that does nothing else meanwhile. A server uses `read_isolated`."""
    # Reading makes millions of objects and no cycles, and Python would search them for cycles again and again.
    was_running = gc.isenabled()
    gc.disable()
    try:
        return import_bytes(read_file(path, limits.MAX_BYTES), options)
    finally:
        if was_running:
            gc.enable()


def import_bytes(content: bytes, options: ReadOptions | None = None) -> Imported:
    """At least one call. Raises InputError."""
    options = options or ReadOptions()
    if len(content) > limits.MAX_BYTES:
        raise InputError(say("importing.file.too_large", megabytes=limits.MAX_MEGABYTES))
    for form, beginnings in _OTHER_FORMS.items():
        if content.startswith(beginnings):
            raise InputError(say(f"importing.form.{form}"))
    text, encoding = decode(content, options.encoding)
    if not text or text.isspace():
        raise InputError(say("importing.file.empty"))
    try:
        imported = read_json(text, options) if looks_like_json(text) else read_table(table_of_csv(text, options))
    except UnreadTableError as error:
        told = (error.message, *encoding_note(encoding, error.layout.header))
        raise UnreadTableError(say("text.sentences", parts=told), error.layout) from None
    imported.notes += tidy_names(imported.calls)
    imported.notes[:0] = encoding_note(encoding, (call.tool for call in imported.calls.records))
    return imported
