"""The usual words and HTTP codes for how a call ended."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from http import HTTPStatus

from ..resilience import Kind, kind_of, kind_of_status
from .names import word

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
NO_ERROR = ("", "none", "null", "nan", "na", "nil", "0", "false", "ok", "noerror", "없음")
LONGEST_STATUS = 60

_HTTP = re.compile(r"(?:http)?\s*([1-5](?:\d\d|xx))(?:[.,]0+)?(?:[\s:(-]+\D*)?")
# Under such a heading, "true" says that the call failed.
_FAILURE_HEADING = re.compile(r"(?:is|has|was)?(?:err(?:or|ored)?|fail(?:ed|ure)?)|(?:실패|오류|에러)(?:여부)?")
_JMETER_PREFIX = "Non HTTP response code: "
_TRACEBACK = "Traceback (most recent call last)"
_LEADING_NAME = re.compile(r"[\w.]{1,80}(?:Error|Exception|Timeout)(?=[(:]|$)")
_DOUBT = re.compile(r"^(?:no|not|non)\b(?!.found)|\b(?:ok|success\w*|recovered|retried)\b|성공|없음|정상")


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
