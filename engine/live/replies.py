"""Reads a model's reply. It may be junk of any shape, so all that leaves here is small, plain and masked."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from ..agent import ToolCall
from ..scenario import MAX_NAME_LENGTH, MAX_STEPS
from ..text import MASK, say
from .foreign_text import excerpt, one_line
from .model_errors import CutOffError, ModelRefusalError, RefusalError, UnreadableReplyError

LONGEST_TEXT = 6_000
LONGEST_ARGUMENTS = 4_000
DEEPEST_ARGUMENTS = 6
DEEPEST_ECHO = 12

# Where the prompt's template holds the opening tag, the reply has only the closing one.
_THINKING = re.compile(r"\A(?:.*</think>|\s*<think>.*)", re.DOTALL)
# The fields that we write ourselves, and the standard ones that only a reply may have.
_NOT_ECHOED = {"role", "tool_calls", "id", "type", "function", "index", "refusal", "annotations", "function_call"}
# Servers that check no key are given a word such as "none" or "ollama", and masking that would mangle the prose.
_PLACEHOLDER_KEY = re.compile(r"[A-Za-z]{1,6}|.{1,3}")


@dataclass(slots=True)
class LiveCall(ToolCall):
    """What came with the call and with its message goes back as it came: a signature, say, or the reasoning."""

    echo: dict[str, Any] = field(default_factory=dict)
    message_echo: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Reply:
    text: str
    calls: list[LiveCall]


def read_reply(body: bytes, key: str) -> Reply:
    """Raises RefusalError or a ModelError. Only a whole reply is returned."""
    match without_key(parsed(body), key):
        case {"error": error} | [{"error": error}, *_] | {"choices": [{"error": error}, *_]} if error:
            raise RefusalError.inside_reply(error)
        case {"choices": [{"finish_reason": "error" | "abort" | "insufficient_system_resource"}, *_]}:
            raise RefusalError.inside_reply({})
        case {"choices": [{"finish_reason": "length" | "model_length" | "max_tokens"}, *_]}:
            raise CutOffError(say("live.model.cut_off"))
        case {"choices": [{"finish_reason": "content_filter"}, *_]}:
            raise CutOffError(say("live.model.filtered"))
        case {"choices": [{"finish_reason": "refusal"}, *_]}:
            raise ModelRefusalError
        case {"choices": [{"message": {"refusal": str(refusal)}}, *_]} if refusal.strip():
            raise ModelRefusalError
        case {"choices": [{"message": {"content": [*parts]}}, *_]} if any(map(_is_refusal, parts)):
            raise ModelRefusalError
        case {"choices": [{"message": dict(message)}, *_]}:
            calls, echo = message.get("tool_calls"), _echo(message)
            # One more than any worker may make, which is the one that meets the step limit.
            wanted = calls[: MAX_STEPS + 1] if isinstance(calls, list) else []
            text = _text(message.get("content"))
            return Reply(text, [_call(each, key, echo) for each in wanted])
    raise UnreadableReplyError


def parsed(text: str | bytes) -> object:
    """None unless it is JSON. This parser also refuses endless nesting and broken Unicode."""
    try:
        return from_json(text)
    except ValueError:
        return None


def without_key(value: Any, key: str) -> Any:
    """A server can echo the key anywhere, and ours need not look like one to `redact`."""
    if isinstance(value, str):
        return value if _PLACEHOLDER_KEY.fullmatch(key) else value.replace(key, MASK)
    if isinstance(value, dict):
        return {without_key(name, key): without_key(entry, key) for name, entry in value.items()}
    return [without_key(entry, key) for entry in value] if isinstance(value, list) else value


def _is_refusal(part: object) -> bool:
    return isinstance(part, dict) and part.get("type") == "refusal"


def _text(content: object) -> str:
    if isinstance(content, list):
        parts = [part.get("text") for part in content if isinstance(part, dict)]
        content = "".join(part for part in parts if isinstance(part, str))
    return excerpt(_THINKING.sub("", content), LONGEST_TEXT) if isinstance(content, str) else ""


def _echo(fields: dict[Any, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in fields.items()
        if name not in _NOT_ECHOED and value is not None and _is_plain(value, DEEPEST_ECHO)
    }


def _call(call: object, key: str, message_echo: dict[str, Any]) -> LiveCall:
    match call:
        case {"function": {"name": str(name), **function}, **rest} if name.strip():
            call_id = rest.get("id")
            return LiveCall(
                one_line(name, MAX_NAME_LENGTH),
                _arguments(function.get("arguments"), key),
                call_id if isinstance(call_id, str) else "",
                _echo(rest),
                message_echo,
            )
    return LiveCall("?", _arguments(call, key), message_echo=message_echo)


def _arguments(sent: object, key: str) -> object:
    """A table if they can be read. Otherwise the start of what was sent, which no tool accepts."""
    text = sent if isinstance(sent, str) else json.dumps(sent, ensure_ascii=False)
    if text.strip() in ("", "null"):
        return {}
    arguments = without_key(parsed(text), key) if len(text) <= LONGEST_ARGUMENTS else None
    return arguments if isinstance(arguments, dict) and _is_plain(arguments, DEEPEST_ARGUMENTS) else one_line(text, 200)


def _is_plain(value: object, depth: int) -> bool:
    """Shallow, and without the NaN, infinity and giant numbers that other JSON readers choke on."""
    if isinstance(value, dict | list):
        entries = value.values() if isinstance(value, dict) else value
        return depth > 0 and all(_is_plain(entry, depth - 1) for entry in entries)
    return not isinstance(value, int | float) or abs(value) < 2**63
