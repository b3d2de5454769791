"""An MCP session over streamable HTTP. Its handshake and its lists are sent once, and replayed after that.

The server knows nothing of a session whose handshake was replayed. If such a session must really ask it something
new, the handshake is made up for first. Calls of tools are not decided here, but by the adapter in `mcp`.
"""

import contextlib
import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from ..guard import Connections, attempt_async, require, sending_async
from ..messages import Reply, Request, as_text
from ..scope import Scope, within

# Really sends one of httpx's requests.
Send = Callable[[Any], Awaitable[Any]]

_SESSION = "mcp-session-id"
_KEPT_HEADERS = ("content-type", _SESSION)
# Stands for a reply that was handed on as it came. No status from 500 up is kept.
_NOT_KEPT = Reply(599)


@dataclass
class _ReplayedSession:
    """`unsent` has the handshake, until it is made up for. `real_id` is then what the server calls the session."""

    unsent: list[Any] = field(default_factory=list)
    real_id: str | None = None


_sessions: dict[str, _ReplayedSession] = {}


async def exchange(httpx: Any, request: Any, send: Send) -> Any:
    import asyncio

    session, message = _sessions.get(request.headers.get(_SESSION)), _message_in(getattr(request, "_content", b""))
    method = message.get("method")
    # The older transport's replies come over another request, which is always open.
    is_streamable = "text/event-stream" in request.headers.get("accept", "")
    if is_streamable and "id" in message and method not in (None, "tools/call"):
        return await _ask_once(httpx, request, message, send)
    if session and session.unsent and method != "tools/call":
        if request.method == "GET":
            await asyncio.Future()  # A server that has nothing to tell.
        session.unsent += [request] if method == "notifications/initialized" else []
        return httpx.Response(202 if request.method == "POST" else 200)
    with sending_async():
        return await _really(request, send)


async def _ask_once(httpx: Any, request: Any, message: dict[str, Any], send: Send) -> Any:
    real: list[Any] = []

    async def ask() -> Reply:
        response = await _really(request, send)
        chunks, seen = response.aiter_bytes(), b""
        async for chunk in chunks:
            seen += chunk
            if any("id" in event for event in _events_in(seen)):
                break  # The reply, or a question of the server's that the client has to see first.
        headers = [(name, value) for name, value in response.headers.items() if name != "content-encoding"]
        real.append(httpx.Response(response.status_code, headers=headers, content=_rest(seen, chunks, response)))
        return _as_reply(response, seen)

    Connections.mcp_requests += 1
    params = {name: value for name, value in (message.get("params") or {}).items() if name != "_meta"}
    described = Request("mcp", "OPEN", message["method"], json.dumps([str(request.url), params]))
    # No tool's attempt: faults belong to the calls.
    with within(Scope(is_background=True)):
        reply = await attempt_async(described, {}, ask)
    if real:
        return real[0]
    headers = {name: value for name, value in reply.headers if name != _SESSION}
    if message["method"] == "initialize":
        headers[_SESSION] = f"replayed-{len(_sessions)}"
        _sessions[headers[_SESSION]] = _ReplayedSession([request])
    answer = _message_in(reply.content)
    content = json.dumps(answer | {"id": message["id"]}).encode() if "jsonrpc" in answer else reply.content
    return httpx.Response(reply.status, headers=headers, content=content)


async def _really(request: Any, send: Send) -> Any:
    session = _sessions.get(request.headers.get(_SESSION))
    if session is None:
        return await send(request)
    handshake, session.unsent = session.unsent, []
    if handshake:
        with within(Scope(is_background=True)):
            require(Request("mcp", "GET", "initialize"))
    for step in handshake:
        response = await send(_in_session(step, session))
        session.real_id = response.headers.get(_SESSION, session.real_id)
        await response.aread()
    return await send(_in_session(request, session))


def _in_session(request: Any, session: _ReplayedSession) -> Any:
    request.headers.pop(_SESSION, None)
    request.headers.update({_SESSION: session.real_id} if session.real_id else {})
    return request


async def _rest(seen: bytes, chunks: AsyncIterator[bytes], response: Any) -> AsyncIterator[bytes]:
    async with contextlib.aclosing(response):
        yield seen
        async for chunk in chunks:
            yield chunk


def _as_reply(response: Any, seen: bytes) -> Reply:
    headers = {name: response.headers[name] for name in _KEPT_HEADERS if name in response.headers}
    if "text/event-stream" not in headers.get("content-type", ""):
        return Reply(response.status_code, as_text(seen), list(headers.items()))
    answer = next((event for event in _events_in(seen) if "id" in event and "method" not in event), None)
    headers["content-type"] = "application/json"
    return Reply(response.status_code, json.dumps(answer), list(headers.items())) if answer else _NOT_KEPT


def _events_in(stream: bytes) -> list[dict[str, Any]]:
    return [_message_in(data) for data in re.findall(rb"^data:(.*)\n", stream, re.MULTILINE)]


def _message_in(content: bytes) -> dict[str, Any]:
    try:
        message = json.loads(content)
    except ValueError:
        return {}
    return message if isinstance(message, dict) else {}
