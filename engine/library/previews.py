"""A short, masked preview of a function's arguments and result."""

import functools
import inspect
import itertools
import json
import math
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

from ..text import redact, shortened

LONGEST_TEXT = 200
MOST_ENTRIES = 10
DEEPEST = 3
# Text is masked before it is cut, because half a secret might not be recognised.
_MASKED_BEYOND_THE_CUT = 5_000


def arguments_preview(func: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """By the parameters' names, so that a password is masked even when it is passed by position."""
    try:
        named = dict(_signature(func).bind(*args, **kwargs).arguments)
    except Exception:
        # Without names, any value may be a password.
        named = {"args": [_type_of(value) for value in args], **kwargs} if args else kwargs
    return redact({name: _preview(value, 1) for name, value in named.items()})


def _signature(func: Callable[..., Any]) -> inspect.Signature:
    """Not of a proxy, such as XML-RPC's: Python 3.12 would call its `__signature__`, which is one more request."""
    inner = inspect.unwrap(func.func if isinstance(func, functools.partial) else func, stop=_is_proxy)
    if _is_proxy(inner):
        raise TypeError("a proxy has no signature")
    return inspect.signature(func)


def _is_proxy(func: object) -> bool:
    return hasattr(type(func), "__getattr__")


def result_preview(value: object) -> str:
    shown = redact(_preview(value, 1))
    return (
        short_text(shown) if isinstance(shown, str) else shortened(json.dumps(shown, ensure_ascii=False), LONGEST_TEXT)
    )


def short_text(text: str) -> str:
    # File names can hold halves of characters, which nothing can print.
    return shortened(
        redact(text[: LONGEST_TEXT + _MASKED_BEYOND_THE_CUT].encode(errors="replace").decode()), LONGEST_TEXT
    )


def mcp_error(value: object) -> str | None:
    """The text of an MCP result that says `isError`, whether it is the SDK's object or the protocol's JSON."""
    with suppress(Exception):
        fields = _fields_of(value)
        if fields.get("isError") is True or (fields.get("is_error") is True and "content" in fields):
            parts = fields.get("content")
            texts = (_fields_of(part).get("text") for part in (parts if isinstance(parts, list) else ()))
            return short_text(" ".join(text for text in texts if isinstance(text, str))) or "isError"
    return None


def _fields_of(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else getattr(value, "__dict__", {})


def _preview(value: object, depth: int) -> Any:
    """A subclass of plain data can break any of its methods, and recording must not break the call."""
    try:
        return _plain_data(value, depth)
    except Exception:
        return _type_of(value)


def _plain_data(value: object, depth: int) -> Any:
    """Plain data as it is, and any other object by its type alone: a `repr` may be slow, fail or hold a key."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, int) and value.bit_length() <= 64:
        return int(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, str | date | time | Decimal | PurePath | UUID):
        return short_text(str(value))
    if isinstance(value, Generator | AsyncGenerator):
        return "<generator>"
    if depth > DEEPEST or not isinstance(value, dict | list | tuple):
        return _type_of(value)
    cut = len(value) > MOST_ENTRIES
    if isinstance(value, dict):
        entries = list(itertools.islice(value.items(), MOST_ENTRIES))
        shown = {str(_preview(name, DEEPEST + 1)): _preview(entry, depth + 1) for name, entry in entries}
        return shown | ({"…": len(value) - MOST_ENTRIES} if cut else {})
    return [_preview(entry, depth + 1) for entry in value[:MOST_ENTRIES]] + ["…"] * cut


def _type_of(value: object) -> str:
    return f"<{type(value).__name__}>"
