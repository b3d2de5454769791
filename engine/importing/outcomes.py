"""Whether a call failed: by the usual words and HTTP codes for its status, or by what the tool returned.

Frameworks often catch a tool's error and report that all went well, so the status alone is not enough.
"""

import ast
import contextlib
import json
import re
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from http import HTTPStatus
from typing import Any, NamedTuple

from ..resilience import Kind, kind_of, kind_of_status
from .columns import word

WORKED = (
    "ok okay success succeeded successful pass passed done complete completed statuscodeok "
    "성공 성공함 정상 완료 완료됨 ✓ ✔ ✅"
)
EMPTY = "empty noresults 결과없음"
FAILED = (
    "error err fail failed failure exception errored ng cancelled canceled statuscodeerror "
    "실패 실패함 오류 오류발생 에러 취소 취소됨 ✕ ✗ ❌"
)
YES, NO = "true yes y 예", "false no n 아니오 아니요"
# These marks count only under these headings. Elsewhere 0 may be an exit code, and X a tick.
MARKS = {"1": "yes", "0": "no", "o": "yes", "x": "no"}
SUCCESS_HEADINGS = ("success", "ok", "succeeded", "issuccess", "성공여부")
# OpenTelemetry sets a status only when something went wrong.
UNSET = ("unset", "statuscodeunset")
NO_ERROR = ("", "none", "null", "nan", "na", "nil", "undefined", "0", "false", "n", "ok", "noerror", "없음", "정상")
LONGEST_STATUS = 60

_HTTP = re.compile(r"(?:http)?\s*([1-5](?:\d\d|xx))(?:[.,]0+)?(?:[\s:(-]+\D*)?")
# Under such a heading, "true" says that the call failed.
_FAILURE_HEADING = re.compile(r"(?:is|has|was)?(?:err(?:or|ored)?|fail(?:ed|ure)?)|(?:실패|오류|에러)(?:여부)?")
_JMETER_PREFIX = "Non HTTP response code: "
_TRACEBACK = "Traceback (most recent call last)"
_LEADING_NAME = re.compile(r"[\w.]{1,80}(?:Error|Exception|Timeout)(?=[(:]|$)")
_DOUBT = re.compile(r"^(?:no|not|non)\b(?!.found)|\b(?:ok|success\w*|recovered|retried)\b|성공|없음|정상")

LONGEST_LITERAL = 20_000
MOST_WRAPPERS = 8
PAST_HTTP_STATUSES = 600

# Most outputs hold none of these, and need not be parsed.
_HINTS = (
    *("rror", "RROR", "alse", "xception", "ailed", "Traceback", "status_code", "statusCode"),
    *("오류", "에러", r"\uc624\ub958", r"\uc5d0\ub7ec"),
)
# "Error: timed out" and "Error calling the depot", but not "Error rates are low" or "Error handling in Python".
_SENTENCE = re.compile(
    r"""\W{0,4}(?:(?:(?:Tool |HTTP |API )?(?i:error)|[\w.]{0,60}(?:Error|Exception)|오류|에러)\s?[:：\]]"""
    r"""|(?:HTTP )?Error (?:code|[45]\d\d\b|while|when|(?:execut|invok|call|runn|fetch|connect)ing)"""
    r"""|(?:ERROR|Error) [-–—] |(?:Tool(?: call| execution)?|Request|API call) failed\b|I encountered an error"""
    r"""|[\w.]{1,60}(?:Error|Exception)\(|An error occurred|Failed to |Traceback \(most recent|오류가 발생|오류['"]:)"""
)
# How Python prints LangChain's ToolMessage.
_PRINTED_MESSAGE = re.compile(r"""content=(['"])(.*)\1 .*tool_call_id=""", re.DOTALL)
# And MCP's CallToolResult.
_PRINTED_RESULT = re.compile(r"(?:CallToolResult\()?meta=.*\b(?:isError|is_error)=True\b", re.DOTALL)
_ERROR_KEYS = ("error", "Error", "error_message", "errorMessage", "오류", "에러")
_MESSAGE_KEYS = frozenset({"content", "tool_call_id", "toolUseId"})


@dataclass(frozen=True, slots=True)
class Status:
    """`error` is the status itself, where it says more than that the call failed."""

    failure: Kind | None = None
    error: str = ""
    empty: bool = False
    is_code: bool = False
    unset: bool = False


def names_error(value: object) -> bool:
    """Whether a field that is meant for an error holds one, and not a way of writing "none"."""
    return word(value[:LONGEST_STATUS]) not in NO_ERROR if isinstance(value, str) else bool(value)


def leading_name(message: str) -> str:
    """The error's name in "KeyError: 'timeout'", which says more about the cause than the words after it."""
    return found[0] if (found := _LEADING_NAME.match(message)) else ""


def without_traceback(message: str) -> str:
    """The names of files and functions in a traceback say nothing about the cause."""
    before, found, after = message.partition(_TRACEBACK)
    return before.strip() or after.strip().rpartition("\n")[2] if found else message


def weigh(statuses: Sequence[Status]) -> Status:
    """A row's one status. Words decide before a code, since a 200 may carry an error; any may give the cause."""
    believed = next((status for status in statuses if not status.is_code), statuses[0])
    causes = (status for status in statuses if status.failure not in (None, "other"))
    return next(causes, believed) if believed.failure == "other" else believed


@lru_cache(maxsize=1024)
def read_status(cell: str, heading: str) -> Status | None:
    """None for a status that could mean either."""
    cell = cell.removeprefix(_JMETER_PREFIX)
    text = unicodedata.normalize("NFKC", cell[:LONGEST_STATUS]).casefold()
    keyword = word(text) or text.rstrip("\ufe0f")
    inverted = _FAILURE_HEADING.fullmatch(word(heading))
    if inverted or word(heading) in SUCCESS_HEADINGS:
        keyword = MARKS.get(keyword, keyword)
    if inverted and keyword in f"{YES} {NO}".split():
        return Status("other" if keyword in YES.split() else None)
    if keyword in UNSET:
        return Status(unset=True)
    if keyword in f"{WORKED} {YES} {EMPTY}".split():
        return Status(empty=keyword in EMPTY.split())
    if keyword in f"{FAILED} {NO}".split():
        return Status("other")
    if code := _HTTP.fullmatch(text):
        number = int(code[1].replace("xx", "00"))
        failure = kind_of_status(number)
        return Status(failure, f"HTTP {code[1]}" if failure else "", is_code=True) if number >= HTTPStatus.OK else None
    if _DOUBT.search(text.replace("_", " ")):
        return None
    kind = kind_of(text)
    # "connected" holds a sign of a connection error, and is none.
    if keyword.endswith(("error", "exception")) or keyword.startswith(("error", "fail")):
        return Status(kind, cell)
    return None if kind == "other" or keyword in ("connected", "authenticated", "연결됨") else Status(kind, cell)


class Reported(NamedTuple):
    """It is a `guess` unless a framework's own flag says so: a tool may also look up an error, and return that."""

    text: str
    guess: bool


def error_in(output: object, depth: int = 0) -> Reported | None:
    if depth > MOST_WRAPPERS:
        return None
    if isinstance(output, str):
        return _error_in_text(output, depth) if any(map(output.__contains__, _HINTS)) else None
    if isinstance(output, list):
        return error_in(_held_in(output), depth + 1)
    return _error_in_object(output, depth) if isinstance(output, dict) else None


def parsed(value: Any) -> Any:
    """Conventions carry data as text: JSON, or what Python prints. Any other value comes back as it is."""
    if type(value) is not str or not value.lstrip().startswith(("{", "[", '"')):
        return value
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(value, strict=False)
    if len(value) <= LONGEST_LITERAL:
        unreadable = contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
        with unreadable, warnings.catch_warnings(action="ignore"):
            # This reads literals and runs nothing. The trip through JSON leaves only the types that JSON has.
            return json.loads(json.dumps(ast.literal_eval(value.strip()), default=str))
    return value


def as_text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _error_in_text(text: str, depth: int) -> Reported | None:
    if (data := parsed(text)) is not text:
        return error_in(data, depth + 1)
    if message := _PRINTED_MESSAGE.match(text[:LONGEST_LITERAL]):
        return Reported(message[2], False) if text.endswith("status='error'") else error_in(message[2], depth + 1)
    if _PRINTED_RESULT.match(text[:LONGEST_LITERAL]):
        return Reported(text, False)
    return Reported(text, True) if _SENTENCE.match(text.lstrip()) else None


def _error_in_object(output: dict[str, Any], depth: int) -> Reported | None:
    is_message = not _MESSAGE_KEYS.isdisjoint(output)
    says_error = output.get("status") in ("error", "ERROR", "Error")
    if output.get("isError") is True or output.get("is_error") is True or (says_error and is_message):
        return Reported(as_text(output.get("content")), False)
    if error := next(filter(names_error, map(output.get, _ERROR_KEYS)), None):
        return Reported(as_text(error).strip(), True)
    # What `str(error)` gives for an error with no message is empty.
    if output.keys() == {"오류"}:
        return Reported(as_text(output["오류"]), True)
    # GraphQL's reply when nothing could be fetched.
    if (
        isinstance(output.get("errors"), list)
        and output["errors"]
        and not any(map(output.get, output.keys() - {"errors"}))
    ):
        return Reported(as_text(output["errors"]), True)
    code = output.get("status_code", output.get("statusCode"))
    if type(code) is int and HTTPStatus.BAD_REQUEST <= code < PAST_HTTP_STATUSES:
        return Reported(f"HTTP {code} {as_text(output)}", True)
    if says_error or output.get("success") is False or output.get("ok") is False:
        return Reported(as_text(output.get("message") or output), True)
    return error_in(output.get("content") if is_message else _wrapped_in(output), depth + 1)


def _held_in(output: list[Any]) -> object:
    """The text of a message's content, or the last of a list of messages. Any other list is data."""
    if not output:
        return None
    first, last = (each if isinstance(each, dict) else {} for each in (output[0], output[-1]))
    if first.keys() - {"type", "id", "annotations"} == {"text"}:
        return first["text"]
    return last if "tool_call_id" in last or "lc" in last or last.get("type") == "tool" else None


def _wrapped_in(output: dict[str, Any]) -> object:
    """LangChain's two ways of saving a message, LangGraph's Command, and the envelopes of tracers."""
    if isinstance(update := output.get("update"), dict):
        return update.get("messages")
    if "lc" in output:
        return output.get("kwargs")
    if output.get("type") == "tool":
        return output.get("data")
    keys = output.keys() - {"kwargs"}
    return output[keys.pop()] if keys in ({"output"}, {"result"}) else None
