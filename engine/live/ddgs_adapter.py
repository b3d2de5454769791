"""The only code that touches ddgs.

ddgs says "No results found." both when there are none and when it was blocked. Only the HTTP statuses tell the two
apart, and only its private engine objects see those, which is why requirements.txt bounds its version tightly.
"""

import re
import threading
from dataclasses import dataclass
from typing import Any, Literal

from ddgs import DDGS
from ddgs.exceptions import DDGSException, TimeoutException

from ..resilience import retry_after
from ..text import Language, one_line

RESULTS = 4
BLOCKED_STATUSES = (202, 403, 429)
# Their hits are dropped: they match titles loosely ("Honda Fit" for "Fit 5"), and one would hide that every web
# search was blocked. They are still asked, since only a service that answers in JSON shows up a Wi-Fi sign-in page.
ENCYCLOPEDIAS = ("wikipedia", "grokipedia")
# ddgs takes Wikipedia's host from the second half, but DuckDuckGo's own code for Korea is kr-kr.
REGIONS = {"en": "us-en", "ko": "kr-ko"}
DUCKDUCKGO_REGIONS = {"en": "us-en", "ko": "kr-kr"}

_WEB_LINK = re.compile(r"https?://[^\s/<>\"?#][^\s<>\"]{0,2000}", re.IGNORECASE)

Trouble = Literal["blocked", "bad_status", "unreachable", "unreadable", "hung"]
_MOST_TELLING_FIRST: tuple[Trouble, ...] = ("blocked", "bad_status", "unreachable", "hung", "unreadable")


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    url: str
    snippet: str


@dataclass(frozen=True, slots=True)
class Searched:
    """With no pages and no `trouble`, every service answered cleanly and had nothing."""

    pages: tuple[Page, ...] = ()
    trouble: Trouble | None = None
    status: int | None = None
    retry_after: float | None = None


def search(query: str, language: Language, patience: float, abandoned: threading.Event) -> Searched:
    """Blocks. Each service gets `patience` seconds a request, and none is asked once the search is `abandoned`."""
    watcher = _Watcher(language, patience, abandoned)
    # With no timeout of its own, ddgs waits for each engine, where it would drop a late one's results unseen.
    client: Any = DDGS(timeout=None)
    for engine in client._get_engines("text", "auto"):
        watcher.watch(engine)
    try:
        # More than are kept, since some may have links that we do not show.
        hits = client.text(query, region=REGIONS[language], max_results=2 * RESULTS)
    except DDGSException:
        hits = []
    if pages := [_page(hit) for hit in hits if _WEB_LINK.fullmatch(hit["href"]) and hit["href"].isprintable()]:
        return Searched(tuple(pages[:RESULTS]))
    return min(watcher.troubles, key=_rank, default=Searched())


def _page(hit: dict[str, str]) -> Page:
    return Page(one_line(hit["title"] or hit["href"], 120), hit["href"], one_line(hit["body"], 300))


def _rank(searched: Searched) -> tuple[int, float]:
    return _MOST_TELLING_FIRST.index(searched.trouble), -(searched.retry_after or 0)


class _Watcher:
    def __init__(self, language: Language, patience: float, abandoned: threading.Event) -> None:
        self._language, self._patience, self._abandoned = language, patience, abandoned
        self.troubles: list[Searched] = []

    def watch(self, engine: Any) -> None:
        send, ask = engine.http_client.request, engine.search

        def watched_request(*args: Any, **options: Any) -> Any:
            if self._abandoned.is_set():
                raise TimeoutException
            response = send(*args, **options, timeout=self._patience)
            if (status := response.status_code) in BLOCKED_STATUSES:
                self.troubles.append(Searched((), "blocked", status, retry_after(response._resp.headers)))
            elif status != 200:
                self.troubles.append(Searched((), "bad_status", status))
            return response

        def watched_search(query: str, **options: Any) -> Any:
            if engine.name == "duckduckgo":
                options["region"] = DUCKDUCKGO_REGIONS[self._language]
            try:
                hits = ask(query, **options)
            except TimeoutException:
                self.troubles.append(Searched(trouble="hung"))
            except DDGSException:
                self.troubles.append(Searched(trouble="unreachable"))
            except Exception:
                # Such as a Wi-Fi sign-in page where JSON was due.
                self.troubles.append(Searched(trouble="unreadable"))
            else:
                return None if engine.name in ENCYCLOPEDIAS else hits
            return None

        engine.http_client.request, engine.search = watched_request, watched_search
