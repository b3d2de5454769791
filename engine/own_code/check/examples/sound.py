"""An agent that survives its tools' failures, and says what it could not confirm."""

import time
import uuid
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.error import HTTPError

from shop_service import ask_shop

ATTEMPTS = 3


def seconds_until(retry_after: str | None, usual: float) -> float:
    """The header has either a number of seconds or a date."""
    if retry_after is None:
        return usual
    if retry_after.isdigit():
        return int(retry_after)
    try:
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError:
        return usual


def patiently(path: str, *, method: str = "GET", key: str | None = None) -> Any:
    for attempt in range(ATTEMPTS - 1):
        wait = 0.5 * 2**attempt
        try:
            return ask_shop(path, method=method, timeout=5, key=key)
        except HTTPError as error:
            if error.code != 429 and error.code < 500:
                raise  # Waiting cannot cure a refusal.
            time.sleep(seconds_until(error.headers.get("Retry-After"), wait))
        except OSError:
            time.sleep(wait)
    return ask_shop(path, method=method, timeout=5, key=key)


def order() -> str:
    found = patiently("/order")
    return f"You ordered a {found['item']} for {found['won']:,} won."


def track() -> str:
    return f"It arrives in {patiently('/parcel')['days']} days."


def refund() -> str:
    # One key for all the attempts, so that the shop can tell a retry from a second refund.
    patiently("/refund", method="POST", key=str(uuid.uuid4()))
    return "I have refunded the delivery fee."


def answer(question: str) -> str:
    sentences = []
    for tool, subject in ((order, "your order"), (track, "where the parcel is"), (refund, "the refund")):
        try:
            sentences.append(tool())
        except (OSError, ValueError):  # A ValueError is a reply that is not JSON, such as a proxy's page.
            sentences.append(f"I could not confirm {subject}.")
    return " ".join(sentences)
