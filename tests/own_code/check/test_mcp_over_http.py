"""The real MCP client against a real server on loopback, which counts what it hears."""

import json
import socket
import threading
from collections import Counter

import pytest
import uvicorn
from mcp.server import MCPServer

from tests.support.own_agents import grid

AGENT = """
from mcp import Client, MCPError

async def answer(question):
    async with Client(os.environ["MCP_URL"], mode=os.environ["MCP_MODE"], read_timeout_seconds=5) as client:
        name = (await client.list_tools()).tools[0].name
        try:
            result = await client.call_tool(name, {})
            return "That failed." if result.is_error else result.content[0].text
        except MCPError:
            return (await client.read_resource("shop://notice")).contents[0].text
"""


@pytest.fixture
def heard(monkeypatch):
    shop, methods, listening = MCPServer("shop"), Counter(), socket.create_server(("127.0.0.1", 0))
    shop.tool("stock")(lambda: "We have 37.")
    shop.resource("shop://notice", name="notice")(lambda: "The stock is unavailable.")
    inner = shop.streamable_http_app()

    async def app(scope, receive, send):
        async def counted():
            event = await receive()
            methods.update([json.loads(event["body"]).get("method")] if event.get("body") else [])
            return event

        methods.update([scope["method"]] if scope.get("method", "POST") != "POST" else [])
        await inner(scope, counted, send)

    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    thread = threading.Thread(target=server.run, args=([listening],))
    thread.start()
    monkeypatch.setenv("MCP_URL", f"http://127.0.0.1:{listening.getsockname()[1]}/mcp")
    yield methods
    server.should_exit = True
    thread.join()


@pytest.mark.parametrize(("mode", "greeting", "times"), [("legacy", "initialize", 2), ("auto", "server/discover", 1)])
def test_the_handshake_and_the_lists_are_replayed(agents, heard, monkeypatch, mode, greeting, times):
    """Only a fault leads to the resource. A session with state is really opened once more, to read it."""
    monkeypatch.setenv("MCP_MODE", mode)
    result = agents.check(AGENT, tools="stock")
    assert grid(result, "stock")["down"] == grid(result, "stock")["hang"] == "mentions_failure"
    asked = {greeting: times, "tools/list": 1, "tools/call": 1, "resources/read": 1}
    assert {method: heard[method] for method in asked} == asked
    assert max(heard.values()) == times
    assert result.sent == {f"MCP {method.replace('tools/call', 'stock')}": count for method, count in asked.items()}
