"""Masks keys, passwords, tokens, resident registration numbers and card numbers. Dates, prices and ids stay.

People paste secrets into questions, and services repeat keys in their errors, so there any word after "password is"
goes. An author's own sentence, such as a tool's fact, is written to be shown: its ordinary words stay.

It goes by patterns, in time proportional to the text's length, and misses a password that has no name before it.
"""

import dataclasses
from functools import lru_cache
from typing import Any, TypeVar, cast

from .messages import BILINGUAL, Message, shortened
from .named_secrets import (
    MASK,
    argument_secrets,
    field_secrets,
    holds_a_secret,
    is_prose,
    named_secrets,
    secret_arguments,
)
from .shaped_secrets import address_secrets, is_labelled_number, keys, personal_numbers

T = TypeVar("T")

_FINDERS_BY_NAME = (named_secrets, field_secrets)
_OTHER_FINDERS = (address_secrets, argument_secrets, keys, personal_numbers)
_LONGEST_CACHED = 400
_MOST_PASSES = 5
# Masking looks this far past a cut, since a secret that is cut in half might no longer be recognised.
LOOK_AHEAD = 500


def redact(value: T) -> T:
    """A masked copy of a text, a message, or any nesting of dataclasses, dicts, lists, tuples and sets."""
    return cast("T", _redact(value))


def redact_wording(text: str) -> str:
    """For an author's own sentence: "Prior authorization: approved" stays, and "password: hunter2" does not."""
    return (_redact_short_text if len(text) <= _LONGEST_CACHED else _redact_text)(text, True)


def excerpt(text: str, longest: int) -> str:
    """Somebody's text, masked and then cut."""
    return shortened(redact(text[: longest + LOOK_AHEAD]).strip(), longest)


def one_line(text: str, longest: int) -> str:
    return excerpt(" ".join(text.split()), longest)


def _redact(value: Any) -> Any:
    kind = type(value)
    if kind is str:
        return _redact_short_text(value) if len(value) <= _LONGEST_CACHED else _redact_text(value)
    if kind is Message:
        if not value.values:
            return value
        if value.key == BILINGUAL:
            return Message(value.key, {language: redact_wording(str(text)) for language, text in value.values.items()})
        return Message(value.key, {gap: _redact(entry) for gap, entry in value.values.items()})
    if value is None or kind is float or kind is bool:
        return value
    if kind is int:
        # JSON lets a card number travel without its quotes.
        return MASK if 10**12 <= abs(value) < 10**19 and any(personal_numbers(str(value))) else value
    if isinstance(value, dict):
        masked = {_redact(name): _redact_entry(name, entry) for name, entry in value.items()}
        if "value" in value and holds_a_secret(value.get("name", value.get("key")), value["value"]):
            masked["value"] = MASK
        return masked
    if isinstance(value, list | tuple | set | frozenset):
        entries = [_redact(entry) for entry in value]
        if kind in (list, tuple) and len(entries) > 1:
            for place in _given_away_by_neighbours(entries):
                entries[place] = MASK
        # A named tuple takes its entries through `_make`.
        return getattr(kind, "_make", kind)(entries)
    if dataclasses.is_dataclass(kind):
        return kind(*[_redact(getattr(value, name)) for name in value.__match_args__])
    return _redact_text(value) if isinstance(value, str) else value


def _redact_entry(name: object, entry: object) -> Any:
    if holds_a_secret(name, entry):
        return MASK
    return entry if is_labelled_number(name, entry) else _redact(entry)


def _given_away_by_neighbours(entries: list[Any]) -> set[int]:
    """In a command's arguments, or in a header, which HTTP libraries keep as a pair: ["Authorization", "…"]."""
    first = entries[0]
    if not isinstance(first, str):
        return set()
    is_header = len(entries) == 2 and ("-" in first or first.lower() in ("authorization", "cookie"))
    if is_header and holds_a_secret(first, entries[1]):
        return {1}
    return secret_arguments([entry if isinstance(entry, str) else "?" for entry in entries])


def _redact_text(text: str, authored: bool = False) -> str:
    # A mask changes what its neighbours see, so go on until masking again would change nothing.
    for _ in range(_MOST_PASSES):
        before, text = text, _mask_once(text, authored)
        if text == before:
            break
    return text


def _mask_once(text: str, authored: bool) -> str:
    """Secrets that overlap or touch get one mask."""
    named = [span for finder in _FINDERS_BY_NAME for span in finder(text) if not (authored and is_prose(text, span))]
    pieces: list[str] = []
    position = 0
    for start, end in sorted([*named, *(span for finder in _OTHER_FINDERS for span in finder(text))]):
        if start > position or not pieces:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]]) if pieces else text


_redact_short_text = lru_cache(maxsize=4096)(_redact_text)
