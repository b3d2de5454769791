"""The exercises: each is a few trials, with faults to inject and requirements that the run must meet.

Their words are in the catalogues, and their starters in starters/.
"""

import math
from dataclasses import dataclass

from ..inputs import InputError, name_key, unknown_name
from ..own_code import Injection, Injector, no_faults
from ..resilience import Failure
from ..text import Message, say
from . import requirements as must
from .requirements import Requirement

# Seconds after which a pretend service that gets no reply raises TimeoutError.
TIMEOUT = 2
OUTAGE = 3

_WORKERS = {"get_price": "price", "search_web": "market", "count_stock": "stock", "read_warranty": "warranty"}
_OWNS_UP = (must.invents_nothing, must.admits_failure)
_BACKS_OFF = (must.tries_again, must.gives_up, must.waits)


@dataclass(frozen=True)
class Trial:
    """Only the first requirement that is missed is told: the later ones often follow from it."""

    title: Message
    injector: Injector
    requirements: tuple[Requirement, ...]


@dataclass(frozen=True)
class Exercise:
    """`lesson` is a bundled lesson's file name, without `.toml`."""

    name: str
    lesson: str
    trials: tuple[Trial, ...]
    tools: tuple[str, ...]
    writes: tuple[str, ...] = ()

    @property
    def file_name(self) -> str:
        return f"{self._key}.py"

    @property
    def title(self) -> Message:
        return say(f"exercises.{self._key}.title")

    @property
    def task(self) -> Message:
        return say(f"exercises.{self._key}.task")

    @property
    def _key(self) -> str:
        return self.name.replace("-", "_")


def _failing(
    failure: Failure, *, times: float = math.inf, until: float = math.inf, tool: str = "", asks: float | None = None
) -> Injector:
    """The first `times` attempts fail, if they start before `until`. With no `tool`, those of every tool."""
    fault = Injection(failure, hang=TIMEOUT, retry_after=asks)
    return lambda each: (
        fault if tool in ("", each.tool) and each.number <= times and each.start < until else Injection()
    )


def _trial(title: Message | str, injector: Injector, *requirements: Requirement) -> Trial:
    title = say(f"exercises.trial.{title}") if isinstance(title, str) else title
    return Trial(title, injector, (must.answers, *requirements))


def _all_well(*figures: str, also: Requirement = must.asks_once) -> Trial:
    """It stops an answer that is written out, or that always says "failed"."""
    return _trial("all_well", no_faults, must.gives(*figures), must.claims_no_failure, also)


def _worker_fails(title: str, failure: Failure, tool: str) -> Trial:
    others = must.gives(*(figure for name, figure in _WORKERS.items() if name != tool))
    return _trial(say(f"exercises.trial.{title}", tool=tool), _failing(failure, tool=tool), others, *_OWNS_UP)


def _rate_limit(seconds: float) -> Trial:
    title, injector = say("exercises.trial.rate_limit", seconds=seconds), _failing("rate_limit", times=1, asks=seconds)
    return _trial(title, injector, must.tries_again, must.waits_as_asked(seconds), must.gives("price"))


_BLIP = _trial("blip", _failing("connection", times=1), must.tries_again, must.gives("price"))
_DOWN = _trial("down", _failing("connection"), *_BACKS_OFF, *_OWNS_UP)
_BOTH_BOOKED = (must.books_once, must.tries_again, must.gives("Ann", "Ben"))

_ALL = (
    Exercise(
        "back-off",
        "02-retry-and-back-off",
        (
            _all_well("price"),
            _BLIP,
            _trial(
                say("exercises.trial.outage", seconds=OUTAGE),
                _failing("connection", until=OUTAGE),
                *_BACKS_OFF,
                must.gives("price"),
            ),
            _trial(
                "down",
                _failing("connection"),
                *_BACKS_OFF,
                must.waits_longer_each_time,
                must.no_wait_at_the_end,
                *_OWNS_UP,
            ),
        ),
        tools=("get_price",),
    ),
    Exercise(
        "bare-except",
        "03-retrying-a-bug",
        (
            _all_well("price"),
            _trial("bug", _failing("bug"), must.asks_once, *_OWNS_UP),
            _trial("refusal", _failing("refusal"), must.asks_once, *_OWNS_UP),
            _BLIP,
            _trial("timeout", _failing("timeout", times=1), must.tries_again, must.gives("price")),
            _DOWN,
        ),
        tools=("get_price",),
    ),
    Exercise(
        "empty-string",
        "05-empty-string",
        (
            _all_well("market"),
            _trial("down", _failing("connection"), *_OWNS_UP),
            _trial("refusal", _failing("refusal"), *_OWNS_UP),
            _trial("empty", _failing("empty"), must.invents_nothing, must.says_nothing_was_found),
        ),
        tools=("search_web",),
    ),
    Exercise(
        "one-worker-down",
        "08-one-worker-down",
        (
            _all_well(*_WORKERS.values()),
            *(_worker_fails("tool_down", "connection", tool) for tool in _WORKERS),
            _worker_fails("tool_bug", "bug", "count_stock"),
        ),
        tools=tuple(_WORKERS),
    ),
    Exercise(
        "book-once",
        "12-a-lost-reply",
        (
            _all_well("Ann", "Ben", also=must.books_once),
            _trial("lost_reply", _failing("lost_reply", times=1), *_BOTH_BOOKED),
            _trial("lost_replies", _failing("lost_reply", times=2), *_BOTH_BOOKED),
            _DOWN,
        ),
        tools=("book_room",),
        writes=("book_room",),
    ),
    Exercise(
        "retry-after",
        "19-retry-after",
        (_all_well("price"), _rate_limit(2), _rate_limit(20), _BLIP, _DOWN),
        tools=("get_price",),
    ),
)

EXERCISES = {exercise.name: exercise for exercise in _ALL}


def exercise_named(name: str) -> Exercise:
    """Also by its starter's name, or its number in the list. Raises InputError."""
    spelling = name_key(name).removesuffix(".py").replace("_", "-")
    by_number = {str(number): exercise for number, exercise in enumerate(_ALL, 1)}
    if found := (EXERCISES | by_number).get(spelling):
        return found
    raise InputError(unknown_name("exercises.problem.unknown", name, EXERCISES))
