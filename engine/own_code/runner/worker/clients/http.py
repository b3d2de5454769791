"""The HTTP clients: `http.client` and urllib, urllib3 and requests, httpx, and aiohttp.

Each adapter sits below the client's redirects, authentication and retries, so that each of their tries is an attempt.
"""

import io
import itertools
import os
import socket
import time
from collections.abc import Iterable, Iterator
from errno import ECONNREFUSED
from functools import partial
from http import HTTPStatus
from types import SimpleNamespace
from typing import Any

from .. import user_code
from ..guard import Connections, Errors, attempt, attempt_async, is_watched, require, sending_async, traffic_to
from ..messages import Reply, Request, as_text
from ..parent import parent
from ..patching import Function, patch
from ..real_io import without_own_port
from ..scope import scope, sending
from . import mcp_http

_FRAMING = ("content-length", "transfer-encoding", "connection")


def _http_request(method: str, url: object, body: object, headers: Any, timeout: float | None) -> Request:
    """A body that is a file or a stream is left unread."""
    content = body.encode() if isinstance(body, str) else bytes(body) if isinstance(body, bytes | bytearray) else b""
    named = {_text(name).lower(): _text(value) for name, value in (headers or {}).items()}
    return Request("http", method.upper(), without_own_port(str(url)), as_text(content), named, timeout)


def _http_reply(status: int, headers: Iterable[tuple[str, str]], content: bytes, *, decoded: bool = True) -> Reply:
    dropped = (*_FRAMING, "content-encoding") if decoded else _FRAMING
    return Reply(status, as_text(content), [(name, value) for name, value in headers if name.lower() not in dropped])


def _as_bytes(reply: Reply) -> bytes:
    """As a server would have sent it."""
    phrase = next((status.phrase for status in HTTPStatus if status == reply.status), "Unknown")
    headers = [*reply.headers, ("Content-Length", len(reply.body)), ("Connection", "close")]
    lines = [f"HTTP/1.1 {reply.status} {phrase}", *(f"{name}: {value}" for name, value in headers), "", ""]
    return "\r\n".join(lines).encode("latin-1", "replace") + reply.content


def _as_standard_response(reply: Reply, method: str) -> Any:
    from http.client import HTTPResponse

    socket: Any = SimpleNamespace(makefile=lambda *_: io.BufferedReader(io.BytesIO(_as_bytes(reply))))
    response = HTTPResponse(socket, method=method)
    response.begin()
    return response


def _refused() -> ConnectionRefusedError:
    return ConnectionRefusedError(ECONNREFUSED, os.strerror(ECONNREFUSED))


def _caused_by(error: BaseException, cause: BaseException) -> BaseException:
    error.__cause__ = cause
    return error


def _address(scheme: str, host: str, port: int | None, url: str) -> str:
    """A request to a proxy has the whole address already."""
    host = f"[{host}]" if ":" in host and "[" not in host else host
    return url if "://" in url.partition("?")[0] else f"{scheme}://{host}:{port}{url}"


def _text(value: object) -> str:
    return as_text(value) if isinstance(value, bytes) else str(value)


_ERRORS: Errors = {"connection": _refused, "timeout": lambda: TimeoutError("timed out")}
# Set on a connection between `request` and `getresponse`: the response, or the error that waiting for it ends in.
_OUTCOME = "_checked_outcome"


def adapt_http_client(module: Any) -> None:
    real_response = module.HTTPConnection.getresponse

    def connect(original: Function, connection: Any) -> None:
        """Code may connect ahead of its request. That says nothing yet, and what it then sends does ask the gate."""
        with sending():
            original(connection)

    patch(module.HTTPConnection, "connect")(connect)

    @patch(module.HTTPConnection, "request")
    def request(
        original: Function, connection: Any, method: str, url: str, body: Any = None, headers: Any = None, **more: Any
    ) -> None:
        def send() -> Reply:
            original(connection, method, url, body, headers or {}, **more)
            response = real_response(connection)
            return _http_reply(response.status, response.getheaders(), response.read(), decoded=False)

        if not is_watched():
            original(connection, method, url, body, headers or {}, **more)
            return
        timeout = (
            connection.timeout if isinstance(connection.timeout, int | float | None) else socket.getdefaulttimeout()
        )
        host, port = connection._tunnel_host or connection.host, connection._tunnel_port or connection.port
        address = _address("http", host, port, url)
        try:
            reply = attempt(_http_request(method, address, body, headers, timeout), _ERRORS, send)
            vars(connection)[_OUTCOME] = _as_standard_response(reply, method)
        except (TimeoutError, module.RemoteDisconnected) as error:
            # urllib wraps what `request` raises in a URLError, and a reply that never comes is not among those.
            vars(connection)[_OUTCOME] = error

    @patch(module.HTTPConnection, "getresponse")
    def getresponse(original: Function, connection: Any) -> Any:
        outcome = vars(connection).pop(_OUTCOME, None)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome or original(connection)


def adapt_urllib3(urllib3: Any) -> None:
    is_version_1 = urllib3.__version__.startswith("1.")
    open_tunnel = urllib3.HTTPSConnectionPool._prepare_proxy

    @patch(urllib3.HTTPSConnectionPool, "_prepare_proxy")
    def prepare_proxy(original: Function, pool: Any, connection: Any) -> None:
        """The tunnel through a proxy is part of the request, and is opened only if that is really sent."""
        if is_watched():
            vars(connection)["_needs_tunnel"] = True
        else:
            original(pool, connection)

    @patch(urllib3.HTTPConnectionPool, "_make_request")
    def make_request(original: Function, pool: Any, connection: Any, method: str, url: str, **options: Any) -> Any:
        if not is_watched():
            return original(pool, connection, method, url, **options)

        def send() -> Reply:
            if vars(connection).pop("_needs_tunnel", False):
                open_tunnel(pool, connection)
            if is_version_1:
                response = original(pool, connection, method, url, **options)
                return _http_reply(response.status, response.getheaders(), response.read(), decoded=False)
            whole = options | {"response_conn": None, "preload_content": True, "decode_content": True}
            response = original(pool, connection, method, url, **whole)
            return _http_reply(response.status, response.headers.iteritems(), response.data or b"")

        limits = pool._get_timeout(options["timeout"])
        limits.start_connect()
        timeout = limits.read_timeout if isinstance(limits.read_timeout, int | float | None) else None
        problems = urllib3.exceptions

        def timed_out() -> BaseException:
            vars(connection)["_has_connected_to_proxy"] = True  # Or the proxy would be blamed.
            error = problems.ReadTimeoutError(pool, url, f"Read timed out. (read timeout={timeout})")
            return _caused_by(error, TimeoutError())

        errors: Errors = {
            "connection": lambda: _caused_by(
                problems.NewConnectionError(connection, f"Failed to establish a new connection: {_refused()}"),
                _refused(),
            ),
            "timeout": timed_out,
        }
        address = _address(pool.scheme, pool.host, pool.port, url)
        request = _http_request(method, address, options.get("body"), options.get("headers"), timeout)
        standard = _as_standard_response(attempt(request, errors, send), method)
        if is_version_1:
            return standard
        return urllib3.HTTPResponse(
            body=standard,
            headers=urllib3.HTTPHeaderDict(standard.getheaders()),
            status=standard.status,
            reason=standard.reason,
            version=standard.version,
            original_response=standard,
            pool=pool,
            connection=options.get("response_conn"),
            retries=options.get("retries"),
            preload_content=options.get("preload_content", True),
            decode_content=options.get("decode_content", True),
            request_method=method,
            request_url=url,
        )


def adapt_httpx(httpx: Any) -> None:
    def errors(request: Any) -> Errors:
        return {
            "connection": lambda: _caused_by(httpx.ConnectError(str(_refused()), request=request), _refused()),
            "timeout": lambda: _caused_by(httpx.ReadTimeout("timed out", request=request), TimeoutError()),
        }

    def as_response(reply: Reply) -> Any:
        headers = [(name.encode(), value.encode()) for name, value in reply.headers]
        headers.append((b"Content-Length", b"%d" % len(reply.body)))
        return httpx.Response(reply.status, headers=headers, stream=httpx.ByteStream(reply.content))

    @patch(httpx.HTTPTransport, "handle_request")
    def handle_request(original: Function, transport: Any, request: Any) -> Any:
        if not is_watched():
            return original(transport, request)

        def send() -> Reply:
            response = original(transport, request)
            return _http_reply(response.status_code, response.headers.multi_items(), response.read())

        request.read()
        for wait in _connection_retries(transport):
            try:
                return as_response(attempt(_described(request), errors(request), send))
            except httpx.ConnectError:
                time.sleep(wait)
        return as_response(attempt(_described(request), errors(request), send))

    @patch(httpx.AsyncHTTPTransport, "handle_async_request")
    async def handle_async_request(original: Function, transport: Any, request: Any) -> Any:
        import asyncio

        # MCP's own adapter has asked the gate about what its requests carry, and some are streams that never end.
        is_mcp = user_code.is_called_from({"mcp"}) and _speaks_mcp(request)
        Connections.mcp_over_http |= is_mcp
        if is_mcp and parent.is_listening:
            return await mcp_http.exchange(httpx, request, partial(original, transport))
        if not is_watched():
            with sending_async():
                return await original(transport, request)

        async def send() -> Reply:
            response = await original(transport, request)
            return _http_reply(response.status_code, response.headers.multi_items(), await response.aread())

        await request.aread()
        for wait in _connection_retries(transport):
            try:
                return as_response(await attempt_async(_described(request), errors(request), send))
            except httpx.ConnectError:
                await asyncio.sleep(wait)
        return as_response(await attempt_async(_described(request), errors(request), send))


def _described(request: Any) -> Request:
    timeout = request.extensions.get("timeout", {}).get("read")
    return _http_request(request.method, request.url, request.content, request.headers, timeout)


def _connection_retries(transport: Any) -> Iterator[float]:
    """The waits of `HTTPTransport(retries=n)`. httpcore makes those tries below this adapter, past any fault."""
    retries = getattr(transport._pool, "_retries", 0) if scope.get().call.tools else 0
    return itertools.islice(itertools.chain([0.0], (0.5 * 2**number for number in itertools.count())), retries)


def _speaks_mcp(request: Any) -> bool:
    """A server in this process runs its tools from MCP's code too."""
    has_header = "mcp-protocol-version" in request.headers or "mcp-session-id" in request.headers
    is_stream = "text/event-stream" in request.headers.get("accept", "")
    return has_header or is_stream or b'"jsonrpc"' in getattr(request, "_content", b"")


def adapt_aiohttp(aiohttp: Any) -> None:
    """Where it asks for a connection. That then says what the server said, so all else stays aiohttp's own work."""

    @patch(aiohttp.BaseConnector, "connect")
    async def connect(original: Function, connector: Any, request: Any, traces: Any, timeout: Any) -> Any:
        if not is_watched():
            return await original(connector, request, traces, timeout)
        if "Upgrade" in request.headers:
            require(traffic_to(request.url.host, request.url.port))  # A WebSocket is no request with a reply.
            return await original(connector, request, traces, timeout)

        async def send() -> Reply:
            connection = await original(connector, request, traces, timeout)
            try:
                limits = {"skip_payload": request.method == "HEAD", "read_timeout": timeout.sock_read}
                connection.protocol.set_response_params(read_until_eof=True, **limits)
                async with await request.send(connection) as response:
                    await response.start(connection)
                    return _http_reply(response.status, response.headers.items(), await response.read())
            except BaseException:
                connection.close()
                raise
            finally:
                if not isinstance(body, bytes):
                    vars(request)["_body" if "_body" in vars(request) else "body"] = aiohttp.BytesPayload(b"")

        errors: Errors = {
            "connection": lambda: _caused_by(
                aiohttp.ClientConnectorError(request.connection_key, _refused()), _refused()
            ),
            "timeout": lambda: aiohttp.SocketTimeoutError("Timeout on reading data from socket"),
        }
        # A file or a stream can be read only once, so aiohttp must not be left to send it to nowhere afterwards.
        body = getattr(request.body, "_value", request.body)
        described = _http_request(request.method, request.url, body, request.headers, timeout.sock_read)
        protocol = connector._factory()
        protocol.connection_made(_transport_to_nowhere())
        try:
            connector._loop.call_soon(protocol.data_received, _as_bytes(await attempt_async(described, errors, send)))
        except aiohttp.SocketTimeoutError as error:
            # Raised from here, it would be taken for a connection that was never made.
            connector._loop.call_soon(protocol.set_exception, error)
        return aiohttp.connector.Connection(connector, request.connection_key, protocol, connector._loop)


def _transport_to_nowhere() -> Any:
    import asyncio

    class Transport(asyncio.Transport):
        def ignore(self, *_: Any, **__: Any) -> None:
            pass

        write = writelines = close = abort = pause_reading = resume_reading = ignore

        def is_closing(self) -> bool:
            return False

    return Transport()
