"""Reads what a model's server sends back: a reply, the plan in one, or an error.

It may be junk of any shape, so all that leaves here is small, plain and masked. No error holds the server's words,
which may echo a key.
"""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from ..agent import ToolCall, UnusablePlanError
from ..inputs import name_key
from ..resilience import Diagnosis, Kind, QuotaError, RateLimitError, diagnose, diagnose_reply, kind_of, names_bad_key
from ..scenario import MAX_NAME_LENGTH, MAX_STEPS
from ..text import MASK, Message, excerpt, one_line, say

_ERRORS: dict[Kind, type[Exception]] = {
    "connection": ConnectionError,
    "timeout": TimeoutError,
    "rate_limit": RateLimitError,
    "quota": QuotaError,
}
_STATUS_OF: dict[Kind, int] = {"timeout": 504, "rate_limit": 429, "quota": 402, "refusal": 400, "bug": 400}


class ModelError(Exception):
    """A failure that waiting cannot cure. `why` is for the asker."""

    def __init__(self, why: Message) -> None:
        super().__init__(why.key)
        self.why = why


class AuthenticationError(ModelError):
    """The server does not accept the key."""


class AddressError(ModelError):
    """The server's host does not exist, or its certificate is not trusted."""


class RequestError(ModelError):
    """The server does not accept the request, or does not know the model."""


class CutOffError(ModelError):
    """The server ended the reply early, so "costs 15" may be the start of "costs 159,000"."""


class ModelRefusalError(ModelError):
    """The model declined to answer. It would decline again."""

    def __init__(self) -> None:
        super().__init__(say("live.model.declined"))


class UnreadableReplyError(ModelError):
    """What came back is no chat completion, or has nothing in it."""

    def __init__(self) -> None:
        super().__init__(say("live.model.unreadable"))


class RefusalError(Exception):
    """The server's own error, as it came. `Chat` turns it into one that is safe to show."""

    def __init__(self, status: int, body: str) -> None:
        super().__init__(status)
        self.status, self.body = status, body

    @classmethod
    def inside_reply(cls, error: object) -> "RefusalError":
        """An error sent with a 200. Where it names no status and no known cause, the model's provider broke off."""
        body, fields = json.dumps(error), error if isinstance(error, dict) else {"message": error}
        codes = [str(fields[name]) for name in ("code", "status", "type") if name in fields]
        if status := next((code for code in codes if re.fullmatch("[45][0-9]{2}", code)), None):
            return cls(int(status), body)
        kind = "refusal" if names_bad_key(body) else kind_of(" ".join(codes), str(fields.get("message")))
        return cls(_STATUS_OF.get(kind, 502), body)


def error_for_refusal(refusal: RefusalError, headers: Mapping[str, str], *, offered_tools: bool) -> Exception:
    diagnosis = diagnose_reply(refusal.status, headers, refusal.body, idempotent=True)
    if diagnosis.kind in _ERRORS:
        return _of_known_kind(diagnosis)
    if refusal.status in (401, 403) or names_bad_key(refusal.body):
        return AuthenticationError(say("live.model.key_refused"))
    if refusal.status == 404:
        return RequestError(say("live.model.not_found"))
    return RequestError(say("live.model.bad_request" if offered_tools else "live.model.bad_plain_request"))


def error_for_no_reply(error: Exception) -> Exception:
    """For whatever the client raised when no whole reply came."""
    diagnosis = diagnose(error)
    if diagnosis.detail in ("unknown_host", "bad_certificate"):
        return AddressError(say(f"live.model.{diagnosis.detail}"))
    return TimeoutError() if diagnosis.kind == "timeout" else ConnectionError()


def explained(error: Exception) -> Message:
    if isinstance(why := vars(error).get("why"), Message):
        return why
    kind = diagnose(error).kind
    return say(f"live.model.{kind if kind in _ERRORS else 'connection'}")


def _of_known_kind(diagnosis: Diagnosis) -> Exception:
    error = _ERRORS[diagnosis.kind]()
    # A 503 may name a wait too, and the retry loop reads it from any error.
    vars(error)["retry_after"] = diagnosis.retry_after
    if diagnosis.kind == "connection":
        vars(error)["why"] = say("live.model.server_error")
    return error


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


LONGEST_TASK = 500
# Each one gets a row that says there is no such worker.
MOST_UNKNOWN_WORKERS = 3

# From the first bracket to the last, since models wrap JSON in code fences and pleasantries.
_JSON = re.compile(r"[\[{].*[\]}]", re.DOTALL)


def read_plan(text: str, workers: Collection[str], key: str) -> dict[str, str]:
    """Each worker's task, which is empty if the model gave none. Raises UnusablePlanError."""
    found = _JSON.search(text)
    plan = without_key(parsed(found[0]), key) if found else None
    spellings = {name_key(worker): worker for worker in workers}
    known: dict[str, str] = {}
    unknown: dict[str, str] = {}
    for name, task in _assignments(plan, spellings):
        if name_key(name) in spellings:
            known[spellings[name_key(name)]] = one_line(task, LONGEST_TASK)
        elif name.strip() and len(unknown) < MOST_UNKNOWN_WORKERS:
            unknown[one_line(name, MAX_NAME_LENGTH)] = ""
    if not known and not unknown and (plan is None or not _is_empty(plan)):
        raise UnusablePlanError
    return known | unknown


def _assignments(plan: object, workers: Collection[str]) -> Iterator[tuple[str, str]]:
    """We ask for {worker: task}. Models also like to send records, lists of them, and to wrap either in a key."""
    match plan:
        case {"worker": str(name), "task": str(task)} | {"name": str(name), "task": str(task)}:
            yield name, task
        case dict():
            for name, entry in plan.items():
                if isinstance(entry, str):
                    yield name, entry
                elif entry and name_key(name) in workers:
                    yield name, "" if entry is True else json.dumps(entry, ensure_ascii=False)
                else:
                    yield from _assignments(entry, workers)
        case list():
            for entry in plan:
                yield from [(entry, "")] if isinstance(entry, str) else _assignments(entry, workers)


def _is_empty(plan: object) -> bool:
    """`{}` and `{"tasks": []}` are plans too: no worker is needed."""
    return all(map(_is_empty, plan.values())) if isinstance(plan, dict) else not plan
