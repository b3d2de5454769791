"""What a raised error means: one of ours, one of Python's, or an HTTP client's.

Classes are known by package and name. So no client is imported, and a second copy of this engine is understood too.
Reading an error never raises another.
"""

import errno
import re
import socket
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, Literal

from .errors import requested_wait
from .kinds import (
    IDEMPOTENT_METHODS,
    LONGEST_SEARCHED,
    Diagnosis,
    Kind,
    diagnose_reply,
    is_pause,
    kind_of,
    names_bad_certificate,
)

# How far a request got, or that it could never have been sent.
Event = Literal["no_connection", "connect_timeout", "no_reply", "broken_reply", "bad_request"]

CLIENTS = frozenset(
    {"requests", "urllib3", "urllib", "http", "httpx", "httpcore", "aiohttp", "openai", "anthropic", "ddgs", "primp"}
)
LONGEST_CHAIN = 12

_METHODS = {"GET", "HEAD", "OPTIONS", "PUT", "DELETE", "POST", "PATCH"}
_METHOD_PATHS = ("method", "_method", "request.method", "response.request.method", "request_info.method", "fp._method")
# Twilio's /Messages sends a text, so the vaguer paths count only when a model's own client was used.
_ANY_MODEL_PATH = re.compile(r"/chat/completions(?:\?|$)|:(?:streamG|g)enerateContent(?:\?|$)")
_MODEL_CLIENT_PATH = re.compile(r"/(?:completions|embeddings|responses|moderations|v1/messages)(?:\?|$)")
# A proxy's refusal, a Retry that ran out and ddgs all give the status in words alone.
_STATUS_IN_WORDS = re.compile(r"(?:^|^too many |^Tunnel connection failed: |: HTTP )([45]\d\d)(?: |$)")
_OWN_KINDS: dict[str, Kind] = {"RateLimitError": "rate_limit", "QuotaError": "quota", "ToolError": "refusal"}
_CLASSES: dict[Event, str] = {
    "no_connection": "ConnectionRefusedError gaierror ConnectError NewConnectionError ClientConnectorError DNSError"
    " ProxyError",
    "connect_timeout": "ConnectTimeout ConnectTimeoutError ConnectionTimeoutError PoolTimeout",
    "no_reply": "TimeoutError Timeout TimeoutException APITimeoutError",
    "broken_reply": "ConnectionError NetworkError RemoteProtocolError ProtocolError ChunkedEncodingError IncompleteRead"
    " BadStatusLine SSLEOFError SSLZeroReturnError ClientConnectionError ClientPayloadError APIConnectionError",
    "bad_request": "UnsupportedProtocol LocalProtocolError InvalidURL",
}
_EVENTS = {name: event for event, names in _CLASSES.items() for name in names.split()}
_KNOWN_PACKAGES = CLIENTS | {"builtins", "socket", "ssl"}
_NO_ROUTE = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTDOWN, errno.EHOSTUNREACH)
# What asyncio and anyio say, in a plain OSError, when every address of a host has failed.
_EVERY_ADDRESS_FAILED = ("Multiple exceptions: [Errno", "All connection attempts failed")


def diagnose(error: BaseException) -> Diagnosis:
    """A caller's own class is `other`, even when raised from a transient error: the caller chose so."""
    if isinstance(error, BaseExceptionGroup):
        leaves = [diagnose(leaf) for leaf in leaves_of(error)]
        worst = min(leaves, key=lambda leaf: (leaf.transient, leaf.safe_to_repeat, -(leaf.retry_after or 0)))
        return replace(worst, safe_to_repeat=all(leaf.safe_to_repeat for leaf in leaves))
    kind = _own_kind(error)
    diagnosis = Diagnosis(kind) if kind else _diagnose_request(error)
    if diagnosis.retry_after is None:
        return replace(diagnosis, retry_after=requested_wait(error))
    return diagnosis


def leaves_of(error: BaseException) -> list[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        return [leaf for inner in error.exceptions for leaf in leaves_of(inner)]
    return [error]


def raised_to_pause(error: BaseException) -> bool:
    """Whether a framework raised it to stop for a person's answer. It has to reach the framework again."""
    return any(is_pause(kind.__name__) for leaf in leaves_of(error) for kind in type(leaf).__mro__)


def _diagnose_request(error: BaseException) -> Diagnosis:
    packages = packages_of(error)
    from_a_client = bool(packages & CLIENTS)
    chain = wrapped_errors(error) if from_a_client else [error]
    if not from_a_client and not _event_of(error) and "ssl" not in packages:
        return Diagnosis("other")
    if packages & {*CLIENTS, "ssl"} and names_bad_certificate(message_of(chain[-1])):
        return Diagnosis("bug", detail="bad_certificate")

    methods = methods_of(chain)
    idempotent = methods.issubset(IDEMPOTENT_METHODS) if methods else _method_is_needless(chain)
    idempotent = idempotent or "ddgs" in packages or (from_a_client and asks_a_model(error))
    if from_a_client and (status := status_of(chain)):
        diagnosis = diagnose_reply(status, headers_of(error), body_of(error), idempotent=idempotent)
    else:
        diagnosis = _diagnose_connection(chain, idempotent)
    if "ddgs" in packages and diagnosis.kind == "other":
        return _diagnose_search(error)
    # A POST that was answered by a redirect has been carried out, whatever became of the GET that followed.
    redirected = len(methods) > 1 and not idempotent
    return replace(diagnosis, safe_to_repeat=False) if redirected else diagnosis


def _method_is_needless(chain: list[BaseException]) -> bool:
    """A bare ConnectionError or TimeoutError is how a caller says "try again"."""
    error = chain[0]
    return isinstance(error, ConnectionError | TimeoutError) or (
        type(error).__name__ == "ConnectionError" and len(chain) == 1
    )


def _diagnose_connection(chain: list[BaseException], idempotent: bool) -> Diagnosis:
    events = set(map(_event_of, chain)) - {None}
    if not events or "bad_request" in events:
        return Diagnosis("other")
    if isinstance(root := chain[-1], socket.gaierror) and root.errno != socket.EAI_AGAIN:
        return Diagnosis("connection", detail="unknown_host")
    kind: Kind = "timeout" if events & {"connect_timeout", "no_reply"} else "connection"
    # urllib wraps an error only while it is still connecting or sending.
    if idempotent or events & {"no_connection", "connect_timeout"} or type(chain[0]).__name__ == "URLError":
        return Diagnosis(kind)
    return Diagnosis(kind, safe_to_repeat=False, detail="broken_reply" if kind == "connection" else None)


def _diagnose_search(error: BaseException) -> Diagnosis:
    """ddgs has one class for nearly everything, and says "No results found" when it is blocked too."""
    message = message_of(error)
    if message.startswith("No results found"):
        return Diagnosis("other", detail="no_results")
    return Diagnosis(kind_of(type(error).__name__, message))


def _event_of(error: BaseException) -> Event | None:
    if type(error) is OSError and (error.errno in _NO_ROUTE or message_of(error).startswith(_EVERY_ADDRESS_FAILED)):
        return "no_connection"
    known = (base.__name__ for base in type(error).__mro__ if package_of(base.__module__) in _KNOWN_PACKAGES)
    return next((_EVENTS[name] for name in known if name in _EVENTS), None)


def _own_kind(error: BaseException) -> Kind | None:
    own = (base.__name__ for base in type(error).__mro__ if str(base.__module__).endswith("resilience.errors"))
    return next((_OWN_KINDS[name] for name in own if name in _OWN_KINDS), None)


def message_of(error: BaseException) -> str:
    """`str(error)`, which a class may have broken."""
    try:
        return str(error)
    except Exception:
        return f"<unprintable {type(error).__name__}>"


def attribute(thing: object, *paths: str) -> Any:
    """The first of these dotted paths that leads to a value. A property may raise anything: httpx's `request` does."""
    for path in paths:
        value = thing
        try:
            for name in path.split("."):
                value = getattr(value, name, None)
        except Exception:
            continue
        if value is not None:
            return value
    return None


def package_of(module: object) -> str:
    """httpx2 and httpcore2 count as the packages whose names and errors they took over."""
    return str(module).partition(".")[0].removesuffix("2")


def packages_of(error: BaseException) -> set[str]:
    return {package_of(kind.__module__) for kind in type(error).__mro__}


def wrapped_errors(error: BaseException) -> list[BaseException]:
    """From a client's error down to the socket's. Never by `__context__`, which may be another request's error."""
    chain = [error]
    while len(chain) < LONGEST_CHAIN:
        held = (attribute(chain[-1], "reason"), *reversed(chain[-1].args), chain[-1].__cause__)
        if (inner := next((each for each in held if isinstance(each, BaseException)), None)) is None:
            break
        chain.append(inner)
    return chain


def status_of(chain: list[BaseException]) -> int | None:
    status = attribute(chain[0], "response.status_code", "status_code", "status")
    if isinstance(status, int):
        return status
    worded = _STATUS_IN_WORDS.search(message_of(chain[-1])[:LONGEST_SEARCHED])
    return int(worded[1]) if worded else None


def headers_of(error: BaseException) -> dict[str, str]:
    with suppress(Exception):
        return {str(name): str(value) for name, value in attribute(error, "response.headers", "headers").items()}
    return {}


def body_of(error: BaseException) -> str:
    """Only what has arrived, since a streamed body may never end."""
    with suppress(Exception):
        body = attribute(error, "body", "response._content") or ""
        if not body and attribute(error, "fp.length") != 0:
            body = attribute(error, "fp").peek(LONGEST_SEARCHED)  # urllib's error is the reply itself.
        return body[:LONGEST_SEARCHED].decode(errors="replace") if isinstance(body, bytes) else str(body)
    return ""


def methods_of(chain: list[BaseException]) -> set[str]:
    """The request's method, and that of any request which was redirected to it."""
    with suppress(Exception):
        named = (attribute(request, *_METHOD_PATHS) for error in chain for request in _requests_around(error))
        return {name.upper() for name in named if isinstance(name, str)} & _METHODS
    return set()


def _requests_around(error: BaseException) -> Iterator[object]:
    yield error
    yield from attribute(error, "response.history", "history") or ()
    # After a broken reply or a redirect, most clients raise errors that hold no request. Their frames still do.
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if package_of(frame.f_globals.get("__name__")) in CLIENTS:
            names = frame.f_locals
            yield from (SimpleNamespace(method=names.get("method")), names.get("self"), names.get("fp"))
            yield from names.get("history") or ()


def asks_a_model(error: BaseException) -> bool:
    address = str(attribute(error, "request.url", "response.url", "request_info.url", "url"))
    by_a_model_client = bool(packages_of(error) & {"openai", "anthropic"})
    return bool(_ANY_MODEL_PATH.search(address) or (by_a_model_client and _MODEL_CLIENT_PATH.search(address)))
