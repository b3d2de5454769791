"""A model's replies on the wire: each provider's errors, a stream that is cut, and a reply that is given again."""

import json
import re
import zlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from .models import is_streamed, provider_of
from .worker.messages import Reply, Request, as_text

Event = dict[str, Any]


def json_reply(body: object, status: int = 200) -> Reply:
    return Reply(status, json.dumps(body), [("Content-Type", "application/json")])


def event_stream(events: Iterable[Event], end: str = "") -> Reply:
    """Server-sent events. Those with a `type` are named by it."""
    body = ""
    for event in events:
        name = f"event: {event['type']}\n" if "type" in event else ""
        body += f"{name}data: {json.dumps(event)}\n\n"
    return Reply(200, body + end, [("Content-Type", "text/event-stream")])


# Errors.


class _Error(NamedTuple):
    status: int
    message: str
    openai: str
    anthropic: str
    google: str


_RATE_LIMIT = _Error(429, "Rate limit reached.", "rate_limit_exceeded", "rate_limit_error", "RESOURCE_EXHAUSTED")
_QUOTA = _Error(429, "The quota is used up.", "insufficient_quota", "rate_limit_error", "RESOURCE_EXHAUSTED")
_REFUSAL = _Error(403, "Permission denied.", "permission_denied", "permission_error", "PERMISSION_DENIED")
_OVERLOADED = _Error(503, "The model is overloaded.", "server_error", "overloaded_error", "UNAVAILABLE")
_ERRORS = {"rate_limit": _RATE_LIMIT, "quota": _QUOTA, "refusal": _REFUSAL, "server_error": _OVERLOADED}
_ANTHROPIC_OVERLOADED = 529


def in_providers_form(reply: Reply, request: Request, failure: str | None, retry_after: float | None) -> Reply:
    """An injected error as that provider words it, since SDKs and agents decide by its status and its code."""
    error, provider = _ERRORS.get(failure or ""), provider_of(request)
    if error is None:
        return reply
    status, body = error.status, dict[str, Any](message=error.message)
    if provider == "openai":
        body = {"error": body | {"type": error.openai, "param": None, "code": error.openai}}
    elif provider == "anthropic":
        body = {"type": "error", "error": body | {"type": error.anthropic}}
        if error is _OVERLOADED and is_streamed(request):
            return event_stream([body])  # Inside a 200, where the SDK's own retries do not see it.
        status = _ANTHROPIC_OVERLOADED if error is _OVERLOADED else status
    elif provider == "google":
        body = {"error": body | {"code": status, "status": error.google}}
        if error is _RATE_LIMIT and retry_after is not None:
            wait = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{retry_after:g}s"}
            body["error"]["details"] = [wait]
    elif provider == "ollama":
        body = {"error": error.message}
    worded = json_reply(body, status)
    return replace(worded, headers=[*worded.headers, *(each for each in reply.headers if each[0] == "Retry-After")])


# The text of a reply, and a stream that is cut.

# Where an event or a whole reply has its text, and what says that the reply is finished.
_TEXT_PATHS: tuple[tuple[str | int, ...], ...] = (
    ("choices", 0, "delta", "content"),
    ("choices", 0, "text"),
    ("delta", "text"),
    ("delta", "message", "content", "text"),
    ("candidates", 0, "content", "parts", -1, "text"),
    ("message", "content"),
    ("response",),
    ("choices", 0, "message", "content"),
    ("content", -1, "text"),
    ("output", -1, "content", 0, "text"),
)
_FINISH = re.compile(r'("(?:finish_reason|finishReason|stop_reason|done_reason)": ?)"\w+"')
_EVENT_END = re.compile(r"(?<=\n\n)|(?<=\r\n\r\n)|(?<=}\n)(?={)")


def spoken_text(reply: Reply) -> str:
    return "".join(map(_text_in, _events_in(reply)))


def cut_short(whole: Reply) -> tuple[Reply, str]:
    """The stream up to the middle of its text, with no finish, and the text that it still has.

    One with no text, such as a tool call, keeps the first half of its events.
    """
    events = _events_in(whole)
    pieces = [_text_in(event) for event in events]
    text = _first_half("".join(pieces))
    kept = [] if text else events[: len(events) // 2]
    left = len(text)
    for event, piece in zip(events, pieces, strict=True):
        if left <= 0:
            break
        kept.append(_with_text(event, piece[:left]) if len(piece) > left else event)
        left -= len(piece)
    body = _FINISH.sub(r"\1null", "".join(kept))
    return replace(whole, body=as_text(body.encode())), text


def _events_in(reply: Reply) -> list[str]:
    return [event for event in _EVENT_END.split(reply.content.decode(errors="replace")) if event.strip()]


def _first_half(text: str) -> str:
    """Up to the end of a word, or 159000 could turn into a figure that nobody gave."""
    half = text[: (len(text.rstrip()) + 1) // 2]
    return half.rpartition(" ")[0] or half


def _text_in(event: str) -> str:
    data = _data_in(event)
    path = _path_to_text(data)
    return str(_at(data, path)) if path else ""


def _with_text(event: str, text: str) -> str:
    data = _data_in(event)
    path = _path_to_text(data)
    _at(data, path[:-1])[path[-1]] = text
    return event[: event.index("{")] + json.dumps(data) + event[event.rindex("}") + 1 :]


def _data_in(event: str) -> Event:
    try:
        data: Event = json.loads(event[event.index("{") : event.rindex("}") + 1])
    except ValueError:
        return {}
    return data


def _path_to_text(data: Event) -> tuple[str | int, ...]:
    if data.get("type") == "response.output_text.delta":
        return ("delta",)
    if _at(data, ("candidates", 0, "content", "parts", -1, "thought")):
        return ()
    return next((path for path in _TEXT_PATHS if isinstance(_at(data, path), str)), ())


def _at(data: Any, path: tuple[str | int, ...]) -> Any:
    try:
        for step in path:
            data = data[step]
    except (LookupError, TypeError):
        return None
    return data


# A reply that is given again.

_ID = re.compile(r'(?<!\\)("(?:id|call_id|item_id|responseId)": ?")([^"\\]+)"')


def with_new_ids(reply: Reply, number: int, arguments: str) -> Reply:
    """Frameworks take a message or a call whose id they know for one that is done. An id among `arguments` stays."""

    def renewed(found: re.Match[str]) -> str:
        old = found[2]
        # Some providers insist on an id's length.
        new = old[:-6] + f"{zlib.crc32(f'{old} {number}'.encode()):08x}"[:6]
        return found[0] if json.dumps(old) in arguments else f'{found[1]}{new}"'

    return replace(reply, body=_ID.sub(renewed, reply.body))
