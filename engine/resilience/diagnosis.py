"""What a raised error means: one of ours, one of Python's, or an HTTP client's.

Classes are known by package and name. So no client is imported, and a second copy of this engine is understood too.
Reading an error never raises another.

An error's class does not say whether the request may be sent again: urllib raises the same TimeoutError for a GET and
for a payment. The request does, and it is found on the error or in the client's frames of its traceback.
"""

import asyncio
import errno
import re
import socket
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from types import FrameType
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
    status_named_in,
)
from .model_requests import is_a_models_address

# How far a request got, or that it could never have been sent.
Event = Literal["no_connection", "connect_timeout", "no_reply", "broken_reply", "bad_request"]

# urllib3's ProxyError is not here: it says "Unable to connect to proxy" also when the reply was lost.
_CLASSES: dict[Event, str] = {
    "no_connection": "ConnectionRefusedError gaierror ConnectError NewConnectionError ClientConnectorError DNSError"
    " EndpointConnectionError httpx.ProxyError httpx2.ProxyError",
    "connect_timeout": "ConnectTimeout ConnectTimeoutError ConnectionTimeoutError PoolTimeout",
    "no_reply": "TimeoutError Timeout TimeoutException APITimeoutError ServerTimeoutError",
    "broken_reply": "ConnectionError NetworkError RemoteProtocolError ProtocolError ChunkedEncodingError IncompleteRead"
    " BadStatusLine SSLEOFError SSLZeroReturnError ClientConnectionError ClientPayloadError APIConnectionError"
    " ConnectionClosedError ResponseStreamingError IncompleteReadError",
    "bad_request": "UnsupportedProtocol LocalProtocolError InvalidURL",
}
_EVENTS = {name: event for event, names in _CLASSES.items() for name in names.split()}
_UNSENT_EVENTS = ("no_connection", "connect_timeout")
# The classes, by name, for a request that never left, and for one that left and got no whole reply.
UNSENT_ERRORS = tuple(name for name, event in _EVENTS.items() if event in _UNSENT_EVENTS)
UNANSWERED_ERRORS = tuple(name for name, event in _EVENTS.items() if event in ("no_reply", "broken_reply"))

_MODEL_CLIENTS = {"openai", "anthropic", "google", "botocore"}
CLIENTS = {"requests", "urllib3", "urllib", "http", "httpx", "httpcore", "aiohttp", "ddgs", "primp", *_MODEL_CLIENTS}
_KNOWN_PACKAGES = {*CLIENTS, "builtins", "socket", "ssl"}
_OWN_KINDS: dict[str, Kind] = {"RateLimitError": "rate_limit", "QuotaError": "quota", "ToolError": "refusal"}
_BUGS = (KeyError, IndexError, TypeError, AttributeError, NameError, ZeroDivisionError, AssertionError)
_NO_ROUTE = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTDOWN, errno.EHOSTUNREACH)
# What asyncio and anyio say, in a plain OSError, when every address of a host has failed.
_EVERY_ADDRESS_FAILED = ("Multiple exceptions: [Errno", "All connection attempts failed")
_LONGEST_CHAIN = 12
# Where `Future.result` and `asyncio.to_thread` wait.
_WAITING_FOR_A_THREAD = ("concurrent.futures._base", "asyncio.threads")

# Where clients keep the parts of a reply and of a request.
STATUS_PATHS = (
    "status_code",
    "status",
    "code",
    "http_status",
    "body.code",
    "response.status_code",
    "response.status",
    "response.ResponseMetadata.HTTPStatusCode",
)
HEADER_PATHS = ("response.headers", "headers", "response.ResponseMetadata.HTTPHeaders")
BODY_PATHS = ("body", "response._content", "details", "response.Error", "message")
_METHOD_PATHS = ("method", "_method", "request.method", "response.request.method", "request_info.method", "fp._method")
_ADDRESS_PATHS = ("request.url", "response.url", "request_info.url", "url")
_REQUEST_VARIABLES = ("self", "fp", "request", "http_request", "request_dict")

_METHODS = {*IDEMPOTENT_METHODS, "POST", "PATCH"}
# botocore's error in a stream knows the operation, and no address.
_MODEL_STREAMS = ("ConverseStream", "InvokeModelWithResponseStream")
# A proxy's refusal, a Retry that ran out and ddgs all give the status in words alone.
_STATUS_IN_WORDS = re.compile(r"(?:^|^too many |^Tunnel connection failed: |: HTTP )([45]\d\d)(?: |$)")


def diagnose(error: BaseException) -> Diagnosis:
    """A caller's own class is `other`, even when raised from a transient error: the caller chose so."""
    if isinstance(error, BaseExceptionGroup):
        leaves = [diagnose(leaf) for leaf in leaves_of(error)]
        worst = min(leaves, key=lambda leaf: (leaf.transient, leaf.safe_to_repeat, -(leaf.retry_after or 0)))
        return replace(worst, safe_to_repeat=all(leaf.safe_to_repeat for leaf in leaves))
    kind = _own_kind(error)
    diagnosis = Diagnosis(kind) if kind else _diagnose_request(error)
    if any(map(_may_have_gone_through, _errors_behind(error))):
        diagnosis = replace(diagnosis, safe_to_repeat=False)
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


def message_of(error: BaseException) -> str:
    """`str(error)`, which a class may have broken."""
    try:
        return str(error)
    except Exception:
        return f"<unprintable {type(error).__name__}>"


def _diagnose_request(error: BaseException) -> Diagnosis:
    packages = _packages_of(error)
    chain = _wrapped_errors(error) if packages & CLIENTS else [error]
    if packages & {*CLIENTS, "ssl"} and names_bad_certificate(message_of(chain[-1])):
        return Diagnosis("bug", detail="bad_certificate")

    methods = _methods_of(chain)
    idempotent = _is_idempotent(chain, methods)
    diagnosis = _diagnose_answer(chain, idempotent) or _diagnose_connection(chain, idempotent)
    if diagnosis is None:
        if "ddgs" in packages:
            return _diagnose_search(error)
        return Diagnosis("bug" if isinstance(error, _BUGS) else "other")
    # A POST that was answered by a redirect has been carried out, whatever became of the GET that followed.
    redirected = len(methods) > 1 and not idempotent
    return replace(diagnosis, safe_to_repeat=False) if redirected else diagnosis


def _diagnose_answer(chain: list[BaseException], idempotent: bool) -> Diagnosis | None:
    """None unless the server answered with an error. A status is believed on any class, of a known client or not."""
    error = chain[0]
    statuses = (_attribute(error, path) for path in STATUS_PATHS)
    status = next((int(each) for each in statuses if isinstance(each, int) and 400 <= each < 600), None)
    if status is None and not _packages_of(error) & CLIENTS:
        return None
    body = _body_of(error)
    if status is None and (worded := _STATUS_IN_WORDS.search(message_of(chain[-1])[:LONGEST_SEARCHED])):
        status = int(worded[1])
    if status:
        return diagnose_reply(status, _headers_of(error), body, idempotent=idempotent)
    if status := status_named_in(body):
        # An error inside a stream follows a 200. The server did not decline the request, and may have acted on it.
        return replace(diagnose_reply(status, {}, body, idempotent=idempotent), safe_to_repeat=idempotent)
    return None


def _diagnose_connection(chain: list[BaseException], idempotent: bool) -> Diagnosis | None:
    events = set(map(_event_of, chain)) - {None}
    if not events:
        return None
    if "bad_request" in events:
        return Diagnosis("bug")
    if isinstance(root := chain[-1], socket.gaierror) and root.errno != socket.EAI_AGAIN:
        return Diagnosis("connection", detail="unknown_host")
    kind: Kind = "timeout" if events & {"connect_timeout", "no_reply"} else "connection"
    # urllib wraps an error only while it is still connecting or sending.
    if idempotent or not events.isdisjoint(_UNSENT_EVENTS) or type(chain[0]).__name__ == "URLError":
        return Diagnosis(kind)
    return Diagnosis(kind, safe_to_repeat=False, detail="broken_reply" if kind == "connection" else None)


def _diagnose_search(error: BaseException) -> Diagnosis:
    """ddgs has one class for nearly everything, and says "No results found" when it is blocked too."""
    message = message_of(error)
    if message.startswith("No results found"):
        return Diagnosis("other", detail="no_results")
    return Diagnosis(kind_of(type(error).__name__, message))


def _errors_behind(error: BaseException) -> Iterator[BaseException]:
    """What was caught on the way to this error. It ends at a client's, which has weighed its own causes."""
    for _ in range(_LONGEST_CHAIN):
        inner = error.__cause__ or error.__context__
        if inner is None or _packages_of(error) & CLIENTS or _client_frames(error):
            return
        # An error that was being handled before the call began is some other request's.
        if not error.__cause__ and set(_frames(inner)[:1]).isdisjoint(_frames(error)):
            return
        yield from leaves_of(inner)
        error = inner


def _may_have_gone_through(error: BaseException) -> bool:
    if isinstance(error, asyncio.CancelledError):  # As `asyncio.timeout` leaves it, with the frames that it cut short.
        return bool(_client_frames(error)) and not _is_idempotent([error], _methods_of([error]))
    return not _diagnose_request(error).safe_to_repeat


def _is_idempotent(chain: list[BaseException], methods: set[str]) -> bool:
    error = chain[0]
    if "ddgs" in _packages_of(error) or _asks_a_model(error):
        return True
    if methods:
        return methods.issubset(IDEMPOTENT_METHODS)
    # A bare ConnectionError or TimeoutError, with no request behind it, is how a caller says "try again".
    says_try_again = isinstance(error, ConnectionError | TimeoutError) or type(error).__name__ == "ConnectionError"
    return says_try_again and len(chain) == 1 and not _client_frames(error)


def _asks_a_model(error: BaseException) -> bool:
    packages = _packages_of(error) | {_package_of(_module_of(frame)) for frame in _frames(error)}
    by_its_client = bool(packages & _MODEL_CLIENTS)
    with suppress(Exception):
        addresses = [str(_attribute(request, *_ADDRESS_PATHS)) for request in _requests_around(error)]
        in_a_stream = _attribute(error, "operation_name") in _MODEL_STREAMS
        return in_a_stream or any(is_a_models_address(url, by_its_client=by_its_client) for url in addresses)
    return False


def _methods_of(chain: list[BaseException]) -> set[str]:
    """The request's method, and that of any request which was redirected to it."""
    with suppress(Exception):
        named = (_attribute(request, *_METHOD_PATHS) for error in chain for request in _requests_around(error))
        return {name.upper() for name in named if isinstance(name, str)} & _METHODS
    return set()


def _requests_around(error: BaseException) -> Iterator[object]:
    yield error
    yield from _attribute(error, "response.history", "history") or ()
    # After a broken reply or a redirect, most clients raise errors that hold no request. Their frames still do.
    for frame in _client_frames(error):
        names = frame.f_locals
        yield {"method": names.get("method"), "url": names.get("url")}
        yield from (names.get(name) for name in _REQUEST_VARIABLES)
        yield from names.get("history") or ()


def _frames(error: BaseException) -> list[FrameType]:
    """From where the error was caught to where it was raised, and on into a thread that it gave up waiting for."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    is_impatience = isinstance(error, TimeoutError | asyncio.CancelledError)
    if is_impatience and frames and _module_of(frames[-1]) in _WAITING_FOR_A_THREAD:
        # Its request is still under way. Nothing says which thread has it, so those of all pools count.
        for innermost in sys._current_frames().values():
            stack = [frame for frame, _ in traceback.walk_stack(innermost)]
            if "concurrent.futures.thread" in map(_module_of, stack):
                frames += reversed(stack)
    return frames


def _module_of(frame: FrameType) -> object:
    return frame.f_globals.get("__name__")


def _client_frames(error: BaseException) -> list[FrameType]:
    return [frame for frame in _frames(error) if _package_of(_module_of(frame)) in CLIENTS]


def _wrapped_errors(error: BaseException) -> list[BaseException]:
    """From a client's error down to the socket's. Never by `__context__`, which may be another request's error."""
    chain = [error]
    while len(chain) < _LONGEST_CHAIN:
        held = (_attribute(chain[-1], "reason", "kwargs.error"), *reversed(chain[-1].args), chain[-1].__cause__)
        if (inner := next((each for each in held if isinstance(each, BaseException)), None)) is None:
            break
        chain.append(inner)
    return chain


def _event_of(error: BaseException) -> Event | None:
    if type(error) is OSError and (error.errno in _NO_ROUTE or message_of(error).startswith(_EVERY_ADDRESS_FAILED)):
        return "no_connection"
    known = (base for base in type(error).__mro__ if _package_of(base.__module__) in _KNOWN_PACKAGES)
    names = (name for base in known for name in (base.__name__, f"{base.__module__}.{base.__name__}"))
    return next((_EVENTS[name] for name in names if name in _EVENTS), None)


def _own_kind(error: BaseException) -> Kind | None:
    own = (base.__name__ for base in type(error).__mro__ if str(base.__module__).endswith("resilience.errors"))
    return next((_OWN_KINDS[name] for name in own if name in _OWN_KINDS), None)


def _headers_of(error: BaseException) -> dict[str, str]:
    with suppress(Exception):
        return {str(name): str(value) for name, value in _attribute(error, *HEADER_PATHS).items()}
    return {}


def _body_of(error: BaseException) -> str:
    """Only what has arrived, since a streamed body may never end."""
    with suppress(Exception):
        body = _left_in_aiohttp(error) or _attribute(error, *BODY_PATHS) or ""
        if not body and _attribute(error, "fp.length") != 0:
            body = _attribute(error, "fp").peek(LONGEST_SEARCHED)  # urllib's error is the reply itself.
        return body[:LONGEST_SEARCHED].decode(errors="replace") if isinstance(body, bytes) else str(body)
    return ""


def _left_in_aiohttp(error: BaseException) -> bytes:
    """Its error holds no body. The response that raised it is still in the traceback, read or with its buffer."""
    raising = [frame for frame in _client_frames(error) if frame.f_code.co_name == "raise_for_status"]
    response = raising[-1].f_locals.get("self") if raising else None
    return _attribute(response, "_body") or b"".join(_attribute(response, "content._buffer") or ())


def _attribute(thing: object, *paths: str) -> Any:
    """The first of these dotted paths that leads to a value. A property may raise anything: httpx's `request` does."""
    for path in paths:
        value = thing
        try:
            for name in path.split("."):
                value = value.get(name) if isinstance(value, dict) else getattr(value, name, None)
        except Exception:
            continue
        if value is not None:
            return value
    return None


def _package_of(module: object) -> str:
    """httpx2 and httpcore2 count as the packages whose names and errors they took over."""
    return str(module).partition(".")[0].removesuffix("2")


def _packages_of(error: BaseException) -> set[str]:
    return {_package_of(kind.__module__) for kind in type(error).__mro__}
