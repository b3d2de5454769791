"""The one way in: bytes to calls. The content decides whether a file is a trace, JSON rows or a CSV."""

import gc
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from charset_normalizer.utils import iana_name

from ..inputs import InputError, check_version, decoded, quote, read_file
from ..text import Message, say
from ..views import JSON_VERSION
from .calls import MAX_BYTES, MAX_DEPTH, MAX_MEGABYTES, Imported, is_call, own_call, tidy_names
from .columns import ReadOptions, UnreadTableError
from .conventions import CHILDREN, CONTAINERS, SPAN_KEYS
from .rows import read_table
from .spans import MISSHAPEN, Collector
from .tables import table_of_csv, table_of_records

# How files begin that people mistake for a trace or a CSV.
_OTHER_FORMS = {
    "workbook": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    "compressed": (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"\xfd7zXZ", b"BZh9"),
    "database": (b"PAR1", b"ARROW1", b"SQLite format"),
    "document": (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"<?xml", b"<!DOCTYPE", b"<!doctype", b"<html"),
}

# The encodings that the page offers, under the names that people know. The command line takes any of Python's.
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp949": "CP949",
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "cp1251": "Windows-1251",
    "cp932": "Shift JIS",
    "gb18030": "GB18030",
    "cp950": "Big5",
    "mac_roman": "Mac Roman",
}

# Spans name their tool in an attribute. A line of a plain log may have a span's id or start beside these.
_PLAIN_KEYS = frozenset({"tool", "tool_name", "toolName"})

# White space, comment lines, the marks of files that were joined, and the fence around JSON copied from a README.
_BETWEEN = re.compile(r"(?:[\s\ufeff]+|(?:```|//|#)[^\r\n]*)*+")
# A CSV's title may begin with a bracket too, as in "[May] tool calls".
_START = re.compile(_BETWEEN.pattern + r"""(?:\{\s*(?:["'“}/]|\w+:|\Z)|\[\s*(?:[\[\]{/"]|\Z))""")
_ESCAPE = re.compile(rb'\\[\\"]')
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")


def import_file(path: Path, options: ReadOptions | None = None) -> Imported:
    """For a process that does nothing else meanwhile. A server uses `read_isolated`."""
    # Reading makes millions of objects and no cycles, and Python would search them for cycles again and again,
    # which adds two seconds to a trace of 100,000 spans.
    was_running = gc.isenabled()
    gc.disable()
    try:
        return import_bytes(read_file(path, MAX_BYTES), options)
    finally:
        if was_running:
            gc.enable()


def import_bytes(content: bytes, options: ReadOptions | None = None) -> Imported:
    """At least one call. Raises InputError."""
    options = options or ReadOptions()
    if len(content) > MAX_BYTES:
        raise InputError(say("importing.file.too_large", megabytes=MAX_MEGABYTES))
    for form, beginnings in _OTHER_FORMS.items():
        if content.startswith(beginnings):
            raise InputError(say(f"importing.form.{form}"))
    text, encoding = _decode(content, options.encoding)
    if not text or text.isspace():
        raise InputError(say("importing.file.empty"))
    try:
        imported = _read_json(text, options) if _looks_like_json(text) else read_table(table_of_csv(text, options))
    except UnreadTableError as error:
        told = (error.message, *_encoding_note(encoding, error.layout.header))
        raise UnreadTableError(say("text.sentences", parts=told), error.layout) from None
    imported.notes += tidy_names(imported.calls)
    imported.notes[:0] = _encoding_note(encoding, (call.tool for call in imported.calls.records))
    return imported


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding. Raises InputError."""
    found = decoded(content, _known(encoding) if encoding else None)
    if found is None:
        raise InputError(
            say("importing.file.not_in", name=_name(encoding)) if encoding else say("importing.file.not_text")
        )
    text, name = found
    return text, _name(name)


def _encoding_note(name: str, words: Iterable[str]) -> list[Message]:
    """Quotes the first of `words` that the encoding has a bearing on, so that the user can see whether it is right."""
    if name == ENCODINGS["utf_8"]:
        return []
    sample = next((word for word in words if not word.isascii()), "")
    key = "importing.note.encoding_sample" if sample else "importing.note.encoding"
    return [say(key, name=name, sample=quote(sample))]


def _known(encoding: str) -> str:
    try:
        return iana_name(encoding.strip().lower().removesuffix("-sig").replace(" ", "_"))
    except ValueError:
        raise InputError(say("importing.file.no_encoding", value=quote(encoding))) from None


def _name(encoding: str) -> str:
    return ENCODINGS.get(_known(encoding), encoding)


def _read_json(text: str, options: ReadOptions) -> Imported:
    """Raises InputError."""
    spans = Collector()
    for document in () if options.columns else documents(text):
        _visit(document, spans)
    if spans.tools:
        return spans.finish()
    try:
        return read_table(table_of_records(documents(text), options))
    except UnreadTableError as error:
        if error.layout.is_complete or not (spans.spans or spans.marked):
            raise
        if spans.marked:
            return spans.finish()
        problem = say("importing.file.unmarked", count=spans.spans)
        # Columns can be picked only where the spans themselves are the rows.
        if "duration" in error.layout.missing:
            raise InputError(problem) from None
        raise UnreadTableError(problem, error.layout) from None


def _visit(node: Any, spans: Collector) -> None:
    if type(node) is list:
        for entry in node:
            _visit(entry, spans)
    elif type(node) is not dict:
        spans.remarks["strangers"] += node is not None
    elif "outcome" in node and type(node.get("attempts")) is list:
        _read_own_run(node, spans)
    elif _is_span(node):
        spans.add(node)
        if not CHILDREN.isdisjoint(node):
            _visit([node[key] for key in node if key in CHILDREN], spans)
    elif keys := [key for key in node if key in CONTAINERS]:
        for key in keys:
            # Beside a list of spans, "trace" only describes them.
            if key != "trace" or len(keys) == 1:
                _visit(node[key], spans)
    else:
        # OTLP leaves an empty list of spans out, and OpenAI's agents write an entry for the trace itself.
        spans.remarks["strangers"] += not ("scope" in node or "resource" in node or node.get("object") == "trace")


def _is_span(node: dict[str, Any]) -> bool:
    if type(node.get("spans")) is list:
        return False
    return "attributes" in node or (_PLAIN_KEYS.isdisjoint(node) and not SPAN_KEYS.isdisjoint(node))


def _read_own_run(run: dict[str, Any], spans: Collector) -> None:
    check_version(run.get("version", JSON_VERSION), JSON_VERSION)
    spans.spans += len(run["attempts"])
    spans.marked = True
    for number, row in enumerate(run["attempts"], 1):
        try:
            if is_call(row["layer"], row.get("source")):
                spans.add_call(own_call(row, str(run.get("trace_id", ""))))
        except MISSHAPEN:
            raise InputError(say("importing.file.bad_attempt", number=number)) from None


def _looks_like_json(text: str) -> bool:
    return _START.match(text) is not None


def documents(text: str) -> Iterator[object]:
    """Raises InputError."""
    if nested_too_deeply(text):
        raise InputError(say("importing.file.too_deep", most=MAX_DEPTH))
    # Not strict: a tab or a line break inside a string does no harm.
    decode = json.JSONDecoder(strict=False).raw_decode
    position = 0
    while (gap := _BETWEEN.match(text, position)) and gap.end() < len(text):
        try:
            document, position = decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise _syntax_error(text, error) from None
        except (ValueError, RecursionError):
            raise InputError(say("input.absurd")) from None
        yield document


def nested_too_deeply(text: str) -> bool:
    """Counts the brackets outside strings, which takes a fraction of the time of parsing."""
    unescaped = _ESCAPE.sub(b"", text.encode(errors="replace"))
    marks = unescaped.translate(_STEPS, _NOT_STRUCTURE).replace(b'""', b"")
    steps = np.frombuffer(marks, np.int8)
    quotes = steps == ord('"')
    outside_strings = ~(np.logical_xor.accumulate(quotes) | quotes)
    # A byte is wide enough: the depth passes the limit before it can overflow.
    return bool(steps[outside_strings].cumsum(dtype=np.int8).max(initial=0) > MAX_DEPTH)


def _syntax_error(text: str, error: json.JSONDecodeError) -> InputError:
    if error.msg.startswith("Unterminated") or not text[error.pos :].strip():
        return InputError(say("importing.file.cut_off", line=str(error.lineno)))
    # The text itself is not quoted: a piece of a secret would no longer be recognised as one.
    return InputError(say("importing.file.syntax", line=str(error.lineno), column=str(error.colno), detail=error.msg))
