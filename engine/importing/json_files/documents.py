"""The JSON documents in a text: one, one a line, or one after another as a console exporter prints them."""

import json
import re
from collections.abc import Iterator

from ...inputs import InputError
from ...text import say
from .. import limits

# White space, comment lines, the marks of files that were joined, and the fence around JSON copied from a README.
_BETWEEN = re.compile(r"(?:[\s\ufeff]+|(?:```|//|#)[^\r\n]*)*+")
# A CSV's title may begin with a bracket too, as in "[May] tool calls".
_START = re.compile(_BETWEEN.pattern + r"""(?:\{\s*(?:["'“}/]|\w+:|\Z)|\[\s*(?:[\[\]{/"]|\Z))""")
_ESCAPE = re.compile(rb'\\[\\"]')
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")


def looks_like_json(text: str) -> bool:
    return _START.match(text) is not None


def documents(text: str) -> Iterator[object]:
    """Raises InputError."""
    if nested_too_deeply(text):
        raise InputError(say("importing.file.too_deep", most=limits.MAX_DEPTH))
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
    import numpy as np

    unescaped = _ESCAPE.sub(b"", text.encode(errors="replace"))
    marks = unescaped.translate(_STEPS, _NOT_STRUCTURE).replace(b'""', b"")
    steps = np.frombuffer(marks, np.int8)
    quotes = steps == ord('"')
    outside_strings = ~(np.logical_xor.accumulate(quotes) | quotes)
    # A byte is wide enough: the depth passes the limit before it can overflow.
    return bool(steps[outside_strings].cumsum(dtype=np.int8).max(initial=0) > limits.MAX_DEPTH)


def _syntax_error(text: str, error: json.JSONDecodeError) -> InputError:
    if error.msg.startswith("Unterminated") or not text[error.pos :].strip():
        return InputError(say("importing.file.cut_off", line=str(error.lineno)))
    # The text itself is not quoted: a piece of a secret would no longer be recognised as one.
    return InputError(say("importing.file.syntax", line=str(error.lineno), column=str(error.colno), detail=error.msg))
