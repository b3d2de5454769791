"""What a request is: where it goes, the same as another, or one that a service can recognise as sent before."""

import json
import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, urlsplit

from .worker.messages import Reply, Request

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")

_UNIQUE_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![0-9a-f])[0-9a-f]{24,}", re.IGNORECASE)
# Unix times, dates with a time, times of day and random fractions.
_MOMENT = re.compile(
    r"(?<!\d)[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?(?!\d)|(?:\d{4}-\d\d-\d\d[T ])?\d\d(?::|%3A)\d\d(?::|%3A)\d\d(?:\.\d+)?"
    r"|0\.\d{9,}"
)
_KEY_NAME = re.compile(
    r"idempot|dedup|client.?(?:request.?)?token|^(?:client.?)?request.?id$|paypal.request.id|repeatability", re.I
)
_PER_TRY_NAME = re.compile(r"nonce|signature|timestamp|cache.?bust|^(?:_|ts|sig|attempt|try|retry)$", re.I)
_CREDENTIAL_NAME = re.compile(r"auth|key|token|cookie")
_OAUTH_GRANT = re.compile(r"password|(?:authorization|device)_code|\w+_(?:credentials?|token)|(?:urn|https?):.+")
_USUAL_PORTS = {"http": 80, "https": 443}


def without_ids_and_times(text: str) -> str:
    return _MOMENT.sub("#", _UNIQUE_ID.sub("#", text))


def is_same_answer(answer: str, other: str) -> bool:
    return without_ids_and_times(answer).split() == without_ids_and_times(other).split()


def destination(request: Request) -> tuple[str, int | None]:
    """The host and the port. The host is empty for what has none, such as a file."""
    if request.client not in ("http", "socket"):
        return "", None
    try:
        parts = urlsplit(request.url)
        return parts.hostname or "", _USUAL_PORTS.get(parts.scheme) if parts.port is None else parts.port
    except ValueError:
        return "", None


def label(request: Request) -> str:
    """`POST shop.example/orders`, or a host and a port. It has neither the query nor a password."""
    if request.client != "http":
        return f"MCP {request.url}" if request.client == "mcp" else request.url.removeprefix("//")
    parts = urlsplit(request.url)
    host = re.sub(r"^.*@|:(?:0|80|443)$", "", parts.netloc)
    return f"{request.method} {host}{parts.path or '/'}"


def endpoint(request: Request) -> str:
    """`GET /orders`, with no query: that is where keys travel."""
    return f"{request.method} {urlsplit(request.url).path or '/'}" if request.client == "http" else request.url


def identity(request: Request) -> str:
    """Equal for two tries of one request, even if each has a new id, time or idempotency key."""
    kept = [
        (name, value) for name, value in _fields(request) if not (_KEY_NAME.search(name) or _PER_TRY_NAME.search(name))
    ]
    body = "" if _body_fields(request) else request.body
    return without_ids_and_times(f"{request.method} {request.url.partition('?')[0]} {kept} {body}")


def credentials(request: Request) -> dict[str, str]:
    headers = request.headers.items()
    return {name: value for name, value in headers if _CREDENTIAL_NAME.search(name) and not _KEY_NAME.search(name)}


def idempotency_keys(request: Request) -> set[tuple[str, str]]:
    named = [*request.headers.items(), *_fields(request)]
    return {(name, value) for name, value in named if _KEY_NAME.search(name) and value not in ("", "None")}


def is_recognised(earlier: Request, later: Request) -> bool:
    """Whether a service that has carried out the one would do nothing more for the other."""
    is_idempotent = earlier.method in ("PUT", "DELETE") and (earlier.method, earlier.url) == (later.method, later.url)
    return is_idempotent or bool(idempotency_keys(earlier) & idempotency_keys(later))


def unique_ids(request: Request) -> set[str]:
    """Any of these may be an idempotency key by another name."""
    headers = [value for name, value in request.headers.items() if name not in credentials(request)]
    return set(_UNIQUE_ID.findall(" ".join([request.url, request.body, *headers])))


def signs_in(request: Request) -> bool:
    """An application for a research grant has a `grant_type` too, but not one of OAuth's."""
    return request.method == "POST" and _OAUTH_GRANT.fullmatch(dict(_fields(request)).get("grant_type", "")) is not None


def reply_text(reply: Reply) -> str:
    if reply.text is not None:
        return reply.text
    text = reply.content.decode(errors="replace")
    try:
        return json.dumps(json.loads(text), ensure_ascii=False)
    except ValueError:
        return text


def _fields(request: Request) -> list[tuple[str, str]]:
    return [*parse_qsl(urlsplit(request.url).query), *_body_fields(request)]


def _body_fields(request: Request) -> list[tuple[str, str]]:
    try:
        return list(_leaves("", json.loads(request.body.encode("latin-1"))))
    except ValueError:
        return parse_qsl(request.body) if "urlencoded" in request.headers.get("content-type", "") else []


def _leaves(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        yield name, ""
        for inner, entry in value.items() if isinstance(value, dict) else ((name, entry) for entry in value):
            yield from _leaves(inner, entry)
    else:
        yield name, str(value)
