"""The ids of runs and visits: 128 random bits, written as 32 hexadecimal digits."""

import re
import secrets
import unicodedata

from ..inputs import InputError, name_key, quote
from ..text import say

_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])")
_GAPS = re.compile(r"[\s\-\u200b]")


def new_visit() -> str:
    """Says nothing about the visitor, and is never shown to one: it is what allows listing and deleting."""
    return secrets.token_hex(16)


def trace_id_in(text: str) -> str:
    """The id in what someone typed or pasted: in capitals, in groups, or with a link or a sentence around it."""
    folded = name_key(unicodedata.normalize("NFKC", text))
    found: set[str] = set(_ID.findall(folded) or _ID.findall(_GAPS.sub("", folded)))
    if len(found) != 1:
        raise InputError(say("traces.several_ids" if found else "traces.not_an_id", text=quote(text)))
    return found.pop()
