"""The agent's values as something that can be sent to the parent: plain data, text, or a pickle to replay."""

import dataclasses
import datetime
import decimal
import enum
import functools
import inspect
import io
import json
import pathlib
import pickle
import sys
import uuid
from typing import Any

from .messages import Reply, as_text
from .patching import Function

DEEPEST = 6
# Where the agent frameworks' results keep the final answer.
_ANSWER_ATTRIBUTES = ("final_output", "output", "content", "text")
_CONTEXTS = ("Context", "ContextWrapper", "Runtime", "ToolRun")
_SHOWN_AS_TEXT = (datetime.date, datetime.time, decimal.Decimal, enum.Enum, pathlib.PurePath, uuid.UUID, BaseException)


def plain(value: Any, depth: int = 0, *, opens_objects: bool = False) -> Any:
    """Data as JSON holds it, and any other object by its type alone: a `repr` may be slow, fail or hold a key."""
    inner = functools.partial(plain, depth=depth + 1, opens_objects=opens_objects)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, _SHOWN_AS_TEXT):
        return str(value)
    if depth < DEEPEST:
        if dataclasses.is_dataclass(type(value)):
            value = {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
        elif hasattr(type(value), "model_dump") or (opens_objects and hasattr(value, "__dict__")):
            value = vars(value)
        if isinstance(value, dict):
            return {str(name): inner(entry) for name, entry in value.items()}
        if isinstance(value, list | tuple | set | frozenset) or _is_sqlite_row(value):
            return [inner(entry) for entry in value]
    return f"<{type(value).__name__}>"


def arguments(function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """By the parameters' names, so that a password is masked even when it is passed by position."""
    try:
        named = inspect.signature(function).bind(*args, **kwargs).arguments
    except TypeError:
        named = kwargs
    # A framework's context holds the whole conversation, and is no part of what the tool is asked.
    return {
        name: plain(value)
        for name, value in named.items()
        if name not in ("self", "cls") and not type(value).__name__.endswith(_CONTEXTS)
    }


def as_json(value: Any, *, opens_objects: bool = False) -> str:
    return (
        value if isinstance(value, str) else json.dumps(plain(value, opens_objects=opens_objects), ensure_ascii=False)
    )


def as_body(value: Any) -> str:
    return json.dumps(plain(value))


def answer_text(value: Any) -> str:
    if isinstance(value, dict) and value.get("structured_response") is not None:
        return answer_text(value["structured_response"])
    if isinstance(value, dict) and isinstance(value.get("messages"), list) and value["messages"]:
        last = value["messages"][-1]
        return answer_text(last.get("content") if isinstance(last, dict) else last)
    if isinstance(value, list) and (texts := [block["text"] for block in value if _is_text_block(block)]):
        return "".join(texts)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    for name in _ANSWER_ATTRIBUTES:
        if hasattr(value, name) and not callable(getattr(value, name)):
            return answer_text(getattr(value, name))
    if isinstance(plain(value), str) and any("__str__" in vars(kind) for kind in type(value).__mro__[:-1]):
        return str(value)
    # An answer that hid its fields would look the same whatever had failed.
    return "" if value is None else as_json(value, opens_objects=True)


def _is_text_block(block: Any) -> bool:
    """A model's message may come in blocks, of which the asker sees only these."""
    return isinstance(block, dict) and block.get("type") == "text" and isinstance(block.get("text"), str)


def recorded(value: Any, *, raised: bool = False) -> Reply | None:
    """None if the value cannot be copied, as an open file or a cursor cannot."""
    buffer = io.BytesIO()
    try:
        _Pickler(buffer).dump((value, raised))
        pickle.loads(buffer.getvalue())
    except Exception:
        return None
    return Reply(body=as_text(buffer.getvalue()), text=as_json(value))


def replayed(reply: Reply) -> Any:
    """Status 204 asks for the same kind of value with nothing in it."""
    if not reply.body:
        return None
    value, raised = pickle.loads(reply.content)
    if raised:
        raise value
    if reply.status == 204:
        return type(value)() if type(value) in (list, dict, tuple, str) else None
    return value


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        return (_sqlite_row, (value.keys(), tuple(value))) if _is_sqlite_row(value) else NotImplemented


def _is_sqlite_row(value: object) -> bool:
    return "sqlite3" in sys.modules and isinstance(value, sys.modules["sqlite3"].Row)


def _sqlite_row(names: list[str], cells: tuple[Any, ...]) -> Any:
    import sqlite3

    columns = ", ".join('NULL AS "{}"'.format(name.replace('"', '""')) for name in names)
    return sqlite3.Row(sqlite3.connect(":memory:").execute(f"SELECT {columns}"), cells)
