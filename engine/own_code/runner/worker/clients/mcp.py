"""An MCP client's calls of tools. Its handshake and lists are replayed by `mcp_http`, or else really happen."""

import contextlib
import json
import sys
from typing import Any

from .. import values
from ..guard import Connections, Errors, attempt_async, is_watched, require, sending_async
from ..instrument import instrumenter
from ..messages import Reply, Request, as_text
from ..patching import Function, patch
from ..real_io import has_children, quiet_servers
from ..scope import scope
from ..tools import calling

_CONNECTION_CLOSED, _REQUEST_TIMEOUT, _REQUEST_TIMEOUT_IN_VERSION_1 = -32000, -32001, 408


def install(module: Any) -> None:
    @patch(module.ClientSession, "__aenter__")
    def enter(original: Function, session: object) -> Any:
        quiet_servers.add(session)
        return original(session)

    @patch(module.ClientSession, "__aexit__")
    def leave(original: Function, session: object, *error: object) -> Any:
        quiet_servers.discard(session)
        return original(session, *error)

    for name in ("initialize", "discover", "send_discover"):
        if hasattr(module.ClientSession, name):
            patch(module.ClientSession, name)(_handshake)
    patch(module.ClientSession, "send_request")(_send_request)


async def _handshake(original: Function, *args: Any, **kwargs: Any) -> Any:
    return await _really("initialize", original, *args, **kwargs)


async def _really(method: str, original: Function, *args: Any, **kwargs: Any) -> Any:
    request, before = Request("mcp", "GET", method), Connections.mcp_requests
    require(request, continues=True)
    with sending_async():
        result = await original(*args, **kwargs)
    if Connections.mcp_requests == before:
        require(request)  # Only now is it known to have been sent.
    return result


async def _send_request(
    original: Function, session: Any, request: Any, result_type: Any, *args: Any, **more: Any
) -> Any:
    data = request.model_dump(by_alias=True, mode="json", exclude_none=True)
    name, arguments = data.get("params", {}).get("name"), data.get("params", {}).get("arguments", {})
    if data["method"] != "tools/call" or not is_watched():
        return await _really(data["method"], original, session, request, result_type, *args, **more)
    if name in instrumenter.tools and not (has_children() or Connections.mcp_over_http):
        # The server is in this very process, and its function is marked like any other tool.
        return await original(session, request, result_type, *args, **more)

    async def send() -> Reply:
        result = await original(session, request, result_type, *args, **more)
        return Reply(body=as_text(result.model_dump_json(by_alias=True, exclude_unset=True).encode()))

    timeout = _seconds(args[0] if args else more.get("request_read_timeout_seconds"), session)
    # Named or not: there is no telling which of a server's tools change something, so none is called again.
    is_itself_a_tool = not scope.get().call.tools
    with calling(name, arguments) if is_itself_a_tool else contextlib.nullcontext(lambda value: value) as ended:
        described = Request("mcp", "CALL", name, values.as_body(arguments), timeout=timeout)
        reply = ended(await attempt_async(described, _errors(), send))
    validate = getattr(result_type, "validate_python", None) or result_type.model_validate
    return validate(_result(reply))


def _result(reply: Reply) -> Any:
    if reply.status == 200:
        return json.loads(reply.content)
    if reply.status == 204:
        return {"content": []}
    text = "403 Forbidden" if reply.status == 403 else "429 Too Many Requests"
    details = "".join(f"; {name}: {value}" for name, value in reply.headers if name == "Retry-After")
    return {"content": [{"type": "text", "text": text + details}], "isError": True}


def _seconds(timeout: Any, session: Any) -> float | None:
    """Version 1 counts in `timedelta`s."""
    timeout = session._session_read_timeout_seconds if timeout is None else timeout
    seconds: float | None = timeout.total_seconds() if hasattr(timeout, "total_seconds") else timeout
    return seconds


def _errors() -> Errors:
    module = sys.modules["mcp.shared.exceptions"]

    def error(kind: str, code: int, message: str) -> Any:
        if hasattr(module, "MCPError"):
            return getattr(module, kind, module.MCPError)(code=code, message=message)
        code = _REQUEST_TIMEOUT_IN_VERSION_1 if code == _REQUEST_TIMEOUT else code
        return module.McpError(module.ErrorData(code=code, message=message))

    return {
        "connection": lambda: error("ConnectionClosedError", _CONNECTION_CLOSED, "Connection closed"),
        "timeout": lambda: error("RequestTimeoutError", _REQUEST_TIMEOUT, "Request 'tools/call' timed out"),
    }
