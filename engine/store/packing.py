"""A trace as bytes: JSON of its fields, compressed with zlib, whose checksum also exposes damage.

The names of the dataclasses' fields are thereby part of the store's format. A new field needs a default.
"""

import json
import zlib
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from ..scenario import Scenario, ScenarioTrace, make_scenario
from ..text import Message, render
from ..trace import Trace
from ..views import trace_as_json

# What unpacking raises for bytes that are damaged, or that name something which only a later release knows.
UNREADABLE = (zlib.error, ValueError, KeyError, TypeError)


def pack(trace: Trace) -> bytes:
    return zlib.compress(as_json(trace).encode())


def unpack(packed: bytes, *, recorded: bool = False) -> Trace:
    """The first release stored a default scenario with each `recorded` run, which never applied to it."""
    fields = json.loads(zlib.decompress(packed))
    scenario = None if recorded else fields.get("scenario")
    kind, settings = (ScenarioTrace, {"scenario": make_scenario(scenario)}) if scenario else (Trace, {})
    trace: Trace = _reader(kind).validate_python(fields | settings)
    trace_as_json(trace)  # A sentence that this release lacks fails here, and not halfway down a page.
    return trace


def as_json(value: Trace | Message) -> str:
    # Unlike pydantic's writer, this one keeps whatever a model may send as arguments, NaN included.
    return json.dumps(value, default=_fields, separators=(",", ":"))


def message_from(text: str) -> Message:
    message: Message = _reader(Message).validate_python(json.loads(text))
    render(message, "en")
    return message


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, Scenario):
        return value.to_dict()
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


@cache
def _reader(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
