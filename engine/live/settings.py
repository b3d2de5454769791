"""What no visitor can change. The operator's part comes from the environment, where Streamlit puts its secrets too."""

import math
import os
import re
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

from pydantic_core import from_json

from ..inputs import InputError
from ..text import say

MODEL_VARIABLES = ("OPENAI_BASE_URL", "OPENAI_API_KEY", "RESILIENCE_MODEL")
OPTIONS_VARIABLE = "RESILIENCE_MODEL_OPTIONS"
# These make a request what it is, so the operator's options cannot replace them.
OWN_FIELDS = ("model", "messages", "tools", "stream")
DEFAULT_RUNS_PER_HOUR = 60
DEFAULT_RUN_SECONDS = 180
LEAST_REQUEST_SECONDS = 60
LARGEST_SETTING = 86_400

# Search is limited for the whole server.
MOST_SEARCHES = 6
WINDOW_SECONDS = 20
CACHE_SECONDS = 300

_ADDRESS = re.compile(r"https?://[^\s/?#]+\S*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ModelServer:
    # An address can hold a password too.
    address: str = field(repr=False)
    key: str = field(repr=False)
    model: str
    options: dict[str, Any] = field(repr=False)


def model_server() -> ModelServer:
    """Raises InputError, which names what to set and never quotes a value."""
    values = {name: os.environ.get(name, "").strip() for name in MODEL_VARIABLES}
    if missing := tuple(name for name, value in values.items() if not value):
        raise InputError(say("live.setup.missing", names=missing))
    address, key, model = values.values()
    server = ModelServer(address, key, model, _options())
    if not _ADDRESS.fullmatch(server.address):
        raise InputError(say("live.setup.bad_address"))
    if not (server.key.isascii() and server.key.isprintable()):
        raise InputError(say("live.setup.bad_key"))
    if find_spec("openai") is None:
        raise InputError(say("live.setup.no_package"))
    return server


def runs_per_hour() -> int:
    return _whole_number("RESILIENCE_LIVE_RUNS_PER_HOUR", DEFAULT_RUNS_PER_HOUR, least=0)


def run_seconds() -> int:
    return _whole_number("RESILIENCE_LIVE_SECONDS", DEFAULT_RUN_SECONDS, least=1)


def request_seconds() -> float:
    """For a request that has no timeout of its own. An operator who gives a slow model a longer run lengthens it."""
    return max(LEAST_REQUEST_SECONDS, run_seconds() / 3)


def _options() -> dict[str, Any]:
    """Extra fields for every request, such as a token limit."""
    try:
        options = from_json(os.environ.get(OPTIONS_VARIABLE, "").strip() or "{}", allow_inf_nan=False)
    except ValueError:
        options = None
    if not isinstance(options, dict):
        raise InputError(say("live.setup.bad_options", example='{"max_tokens": 500}'))
    if taken := tuple(name for name in OWN_FIELDS if name in options):
        raise InputError(say("live.setup.own_fields", names=taken))
    return options


def _whole_number(name: str, default: int, *, least: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not (re.fullmatch(r"\d{1,5}", text) and least <= int(text) <= LARGEST_SETTING):
        raise InputError(say("live.setup.bad_number", name=name, least=least, most=LARGEST_SETTING))
    return int(text)


class Allowance:
    """So many uses in any stretch of `seconds`, which all of a server's visitors share."""

    def __init__(self, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._seconds, self._clock = seconds, clock
        self._expiries: deque[float] = deque()
        self._lock = threading.Lock()

    def take(self, most: int) -> float:
        """0 if a use was granted. Otherwise nothing is taken, and this is the wait until one is free."""
        with self._lock:
            now = self._clock()
            while self._expiries and self._expiries[0] <= now:
                self._expiries.popleft()
            if len(self._expiries) >= most:
                return self._expiries[-most] - now if most else self._seconds
            self._expiries.append(now + self._seconds)
            return 0


MODEL_RUNS = Allowance(seconds=3600)


class HourlyCapError(InputError):
    pass


def count_model_run() -> None:
    """One cap for the live model and for a served agent that calls its own. Raises HourlyCapError."""
    most = runs_per_hour()
    if not most:
        raise HourlyCapError(say("live.setup.switched_off"))
    if seconds := MODEL_RUNS.take(most):
        raise HourlyCapError(say("live.setup.hourly_cap", most=most, minutes=math.ceil(seconds / 60)))
