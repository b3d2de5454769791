"""A file's bytes as text, and a note of the encoding unless it is UTF-8."""

from collections.abc import Iterable

import charset_normalizer
from charset_normalizer.utils import iana_name

from ..inputs import InputError, quote
from ..text import Message, say

# What Excel saves: "CSV UTF-8", "CSV" on Korean and on Western Windows, and "Unicode text".
USUAL = ["utf_8", "cp949", "cp1252", "utf_16"]
# Those that the page offers, under the names that people know. The command line takes any that Python has.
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


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding. Raises InputError."""
    # A sample of one character leaves only the question of which encoding is valid, UTF-8 first. With more, the
    # library takes a trace's punctuation for noise, and prefers to read a clean "×" or "検索" as Korean.
    decoded = charset_normalizer.from_bytes(
        content,
        steps=1,
        chunk_size=1,
        cp_isolation=[_known(encoding)] if encoding else USUAL,
        preemptive_behaviour=False,
    ).best()
    if decoded is None:
        raise InputError(
            say("importing.file.not_in", name=_name(encoding)) if encoding else say("importing.file.not_text")
        )
    return str(decoded), _name(decoded.encoding)


def encoding_note(name: str, words: Iterable[str]) -> list[Message]:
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
