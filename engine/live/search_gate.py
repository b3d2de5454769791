"""One rate limit and one short cache for the whole server, since all its visitors search from one address."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from ..resilience import RateLimitError
from ..stories import normal_form
from ..text import Language, say
from ..trace import Row
from .ddgs_adapter import Searched, search
from .rate_limit import RateLimit
from .settings import CACHE_SECONDS, MOST_SEARCHES, WINDOW_SECONDS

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
        self._rate_limit = RateLimit(WINDOW_SECONDS, clock)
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
            elif wait := self._rate_limit.take(self._most):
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
