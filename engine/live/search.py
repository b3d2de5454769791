"""`search_web` with the real web behind it.

The whole server has one rate limit and one short cache, since all its visitors search from one address.
"""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from ..agent import EXCERPTS
from ..resilience import RateLimitError
from ..scenario import Scenario
from ..stories import Query, ToolResult, normal_form, products_in, sheet
from ..text import Language, literal, say
from ..trace import Link, Row
from .ddgs_adapter import Searched, search
from .settings import CACHE_SECONDS, MOST_SEARCHES, WINDOW_SECONDS, Allowance

Wanted = tuple[str, Language]


@dataclass(slots=True)
class _Flight:
    """A search under way, which everyone who wants the same thing waits for."""

    result: Future[Searched] = field(default_factory=Future)
    abandoned: threading.Event = field(default_factory=threading.Event)
    waiting: int = 0


class SearchGate:
    def __init__(self, most: int = MOST_SEARCHES, clock: Callable[[], float] = time.monotonic) -> None:
        self._most, self._clock = most, clock
        self._allowance = Allowance(WINDOW_SECONDS, clock)
        self._cache: dict[Wanted, tuple[float, Searched]] = {}
        self._flights: dict[tuple[Wanted, float], _Flight] = {}
        self._lock = threading.Lock()

    async def search(self, query: str, language: Language, patience: float, row: Row) -> Searched:
        """Notes on `row` when no request of its own went out. Raises RateLimitError when it is held back."""
        wanted = normal_form(query), language
        # Apart by patience too, so that one visitor's tiny timeout cannot fail another's search.
        key = wanted, patience
        with self._lock:
            now = self._clock()
            self._cache = {each: entry for each, entry in self._cache.items() if now - entry[0] < CACHE_SECONDS}
            if wanted in self._cache:
                stored_at, searched = self._cache[wanted]
                row.note = say("live.note.cached", seconds=round(now - stored_at))
                return searched
            if key in self._flights:
                row.note = say("live.note.shared")
            elif wait := self._allowance.take(self._most):
                row.note = say("live.note.held_back", most=self._most, seconds=WINDOW_SECONDS)
                raise RateLimitError("held back", retry_after=round(wait + 0.05, 1))
            else:
                self._flights[key] = self._start(query, wanted, patience)
            flight = self._flights[key]
            flight.waiting += 1
        try:
            return await asyncio.wrap_future(flight.result)
        finally:
            with self._lock:
                flight.waiting -= 1
                if not flight.waiting:
                    flight.abandoned.set()
                    self._land(key, flight)

    def _start(self, query: str, wanted: Wanted, patience: float) -> _Flight:
        flight = _Flight()
        # A running future cannot be cancelled, so one visitor's Stop leaves the others waiting.
        flight.result.set_running_or_notify_cancel()
        # A thread of its own: in a shared pool, abandoned searches would make new ones queue and time out.
        threading.Thread(target=self._fly, args=(query, wanted, patience, flight), name="search", daemon=True).start()
        return flight

    def _fly(self, query: str, wanted: Wanted, patience: float, flight: _Flight) -> None:
        try:
            searched = search(query, wanted[1], patience, flight.abandoned)
        except Exception:
            # ddgs could not even set out, as with a DDGS_PROXY that is no address.
            searched = Searched(trouble="unreachable")
        with self._lock:
            if not searched.trouble:
                self._cache[wanted] = self._clock(), searched
            self._land((wanted, patience), flight)
        flight.result.set_result(searched)

    def _land(self, key: tuple[Wanted, float], flight: _Flight) -> None:
        if self._flights.get(key) is flight:
            del self._flights[key]


GATE = SearchGate()


# For one request. A search asks several services in turn, and one that hangs should not use up the attempt.
PATIENCE_SECONDS = 4


async def search_live(scenario: Scenario, arguments: Query, row: Row) -> ToolResult | None:
    if not arguments.query.strip():
        return None
    policy = scenario.tool_policy(row.target)
    patience = min(PATIENCE_SECONDS, policy.time_allowed(0) or PATIENCE_SECONDS)
    searched = await GATE.search(arguments.query, scenario.language, patience, row)
    if searched.trouble:
        trouble = say(f"live.search.{searched.trouble}", status=searched.status)
        row.note = say("text.list", parts=(row.note, trouble)) if row.note else trouble
        raise _error(searched)
    if not searched.pages:
        return None
    # A model's query may be as general as "smartwatch prices", and still find pages about the product.
    subjects = (arguments.query, *(page.title for page in searched.pages))
    products = tuple(dict.fromkeys(name for subject in subjects for name in products_in(subject, sheet("catalogue"))))
    # Without the query: a figure that a model put there must not come back as a tool's word.
    found = say("live.search.found", count=len(searched.pages))
    return ToolResult(
        say("live.search.found_about", products=products, found=found) if products else found,
        {EXCERPTS: tuple(literal(f"{page.title}: {page.snippet}") for page in searched.pages)},
        frozenset(products),
        links=tuple(Link(page.title, page.url) for page in searched.pages),
        products=products,
    )


def _error(searched: Searched) -> Exception:
    if searched.trouble == "blocked":
        return RateLimitError(retry_after=searched.retry_after)
    return TimeoutError() if searched.trouble == "hung" else ConnectionError()
