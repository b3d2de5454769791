"""The errors that a tool can raise to say what went wrong, and the wait that an error or a server asks for."""

import math
import re
import time
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from ..text import Message, literal, render


class RateLimitError(Exception):
    """The service asks for fewer requests. `retry_after` is the wait asked for: seconds, or the header's text."""

    def __init__(self, *args: object, retry_after: float | str | None = None) -> None:
        super().__init__(*args)
        self.retry_after = retry_after


class QuotaError(Exception):
    """The account's allowance is used up. It often arrives as a 429, but waiting cannot cure it."""


class ToolError(Exception):
    """A tool declines on purpose. Unlike other errors' messages, its reason is meant for the model."""

    def __init__(self, reason: str | Message = "") -> None:
        self.reason = reason if isinstance(reason, Message) else literal(str(reason))
        super().__init__(render(self.reason, "en"))


TRANSIENT_ERRORS: tuple[type[Exception], ...] = (ConnectionError, TimeoutError, RateLimitError)


def requested_wait(error: BaseException) -> float | None:
    """The wait in an error's `retry_after`. One that makes no sense (negative, NaN, "soon") is ignored."""
    try:
        asked = getattr(error, "retry_after", None)
    except Exception:
        return None
    if isinstance(asked, timedelta):
        asked = asked.total_seconds()
    seconds = retry_after({"retry-after": asked}) if isinstance(asked, str) else asked
    return seconds if isinstance(seconds, int | float) and seconds >= 0 else None


_UNITS = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600}
_PART = r"(\d{1,9}(?:\.\d{1,12})?) ?(ms|mil|s|m|h)[a-z]{0,9} ?"
_DURATION = re.compile(f"(?:{_PART}){{1,3}}")
_NAMED_WAIT = re.compile(rf"""(?:retry.?delay|(?:retry|try again).(?:in|after))[\s"':=]{{1,5}}({_DURATION.pattern})""")


def retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds, from `retry-after-ms`, or `Retry-After` as seconds, "12s" or a date. Nonsense is ignored."""
    values = {name.lower(): value for name, value in headers.items()}
    if (milliseconds := _amount(values.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    text = values.get("retry-after", "")
    if (seconds := _amount(text)) is not None:
        return seconds
    if _DURATION.fullmatch(text):
        return _seconds_in(text)
    if (moment := _date(text)) is None:
        return None
    # Counted from the server's own date, since its clock and ours may differ.
    sent = _date(values.get("date", ""))
    return max(0.0, moment.timestamp() - (sent.timestamp() if sent else time.time()))


def wait_named_in(text: str) -> float | None:
    """In seconds, from an error's body or message: `"retryDelay": "20s"`, "Please try again in 1m30s"."""
    named = _NAMED_WAIT.search(text.lower())
    return _seconds_in(named[1]) if named else None


def _seconds_in(duration: str) -> float:
    return sum(float(amount) * _UNITS[unit] for amount, unit in re.findall(_PART, duration))


def _amount(text: str) -> float | None:
    try:
        amount = float(text)
    except ValueError:
        return None
    return amount if 0 <= amount < math.inf else None


def _date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
