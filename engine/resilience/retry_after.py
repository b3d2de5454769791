"""Reads the wait that a server asks for."""

import math
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime


def retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds, from `retry-after-ms`, or `Retry-After` as seconds or a date. What is senseless is ignored."""
    values = {name.lower(): value for name, value in headers.items()}
    if (milliseconds := _amount(values.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    text = values.get("retry-after", "")
    if (seconds := _amount(text)) is not None:
        return seconds
    if (moment := _date(text)) is None:
        return None
    # Counted from the server's own date, since its clock and ours may differ.
    sent = _date(values.get("date", ""))
    return max(0.0, moment.timestamp() - (sent.timestamp() if sent else time.time()))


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
