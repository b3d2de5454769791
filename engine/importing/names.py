"""A file's names and words as they are compared and shown: masked, on one line, the same in any letter case."""

import re
import unicodedata
from collections import Counter

from ..inputs import InputError, name_key
from ..text import Message, say, shortened
from ..text.masking import redact
from .calls import Calls
from .limits import MAX_TOOLS

LONGEST_NAME = 200
MOST_NAMES_LISTED = 5
# Masking looks this far past a cut, since a secret that is cut in half might no longer be recognised.
_LOOK_AHEAD = 500

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]")


def word(text: str) -> str:
    """What is left of a heading or keyword without its case, width, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def shown(text: str, longest: int) -> str:
    """Somebody's text, masked and cut to one short line."""
    line = _INVISIBLE.sub("", _COLOUR_CODE.sub("", " ".join(text[: longest + _LOOK_AHEAD].split())))
    # JSON can spell half of a surrogate pair, which no page or terminal can show.
    line = redact(unicodedata.normalize("NFC", line.encode(errors="replace").decode()).strip())
    return shortened(line, longest)


def tidy_names(calls: Calls) -> list[Message]:
    """Give each call its tool's most frequent spelling, and say which tools had several."""
    spellings: dict[str, str] = {}
    renamed: dict[str, str] = {}
    merged: dict[str, None] = {}
    tools = [call.tool for call in calls.records]
    uses = Counter(map(tools.__getitem__, calls.record.data))
    if len(uses) > MAX_TOOLS:
        raise InputError(say("importing.file.too_many_tools", most=MAX_TOOLS))
    for written, _ in uses.most_common():
        name = shown(written, LONGEST_NAME) or "?"
        if name_key(name) in spellings:
            merged[spellings[name_key(name)]] = None
        renamed[written] = spellings.setdefault(name_key(name), name)
    for call in calls.records:
        call.tool = renamed[call.tool]
    return [say("importing.note.merged", names=some_of(list(merged)))] if merged else []


def some_of(names: list[str]) -> Message:
    listed, more = tuple(names[:MOST_NAMES_LISTED]), len(names) - MOST_NAMES_LISTED
    return say("importing.note.and_more", names=listed, count=more) if more > 0 else say("text.list", parts=listed)
