"""ddgs, and duckduckgo_search as it was called before. One search is one attempt, however many services it asks."""

from collections.abc import Callable
from typing import Any

from .. import values
from ..guard import Errors, attempt, is_watched
from ..messages import Reply, Request
from ..patching import Function, patch

_REFUSED = "ConnectError: ConnectError('error sending request: refused')"
_TIMED_OUT = "error sending request: operation timed out"


def adapt_ddgs(module: Any) -> None:
    errors: Errors = {
        "connection": lambda: module.DDGSException(_REFUSED),
        "timeout": lambda: module.TimeoutException(_TIMED_OUT),
    }
    # ddgs says the same of a 403, a 429 and an empty page.
    _adapt(module.DDGS, errors, lambda _: module.DDGSException("No results found."))


def adapt_duckduckgo_search(module: Any) -> None:
    errors: Errors = {
        "connection": lambda: module.DuckDuckGoSearchException(_REFUSED),
        "timeout": lambda: module.TimeoutException(_TIMED_OUT),
    }
    _adapt(
        module.DDGS, errors, lambda status: None if status == 204 else module.RatelimitException(f"{status} Ratelimit")
    )


def _adapt(client_class: type, errors: Errors, error_for: Callable[[int], Exception | None]) -> None:
    def search(original: Function, client: Any, *args: Any, **kwargs: Any) -> Any:
        if not is_watched():
            return original(client, *args, **kwargs)

        def send() -> Reply:
            return values.recorded(original(client, *args, **kwargs)) or Reply()

        timeout = vars(client).get("_timeout", vars(client).get("timeout"))
        request = Request("ddgs", "GET", f"ddgs/{original.__name__}", values.as_body([args, kwargs]), timeout=timeout)
        reply = attempt(request, errors, send)
        if reply.status != 200 and (error := error_for(reply.status)):
            raise error
        return values.replayed(reply)

    for name in ("text", "images", "news", "videos", *filter(vars(client_class).get, ("books", "extract"))):
        patch(client_class, name)(search)
