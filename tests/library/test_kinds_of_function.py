"""Async functions, generators, pauses, MCP results, and objects that break what is asked of them."""

import asyncio
import xmlrpc.client
from typing import TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt
from mcp.types import CallToolResult, TextContent

from engine import Recording, safe_call, safe_call_async
from engine.store import shared_store
from engine.text import render
from tests.support.loopback import Response


def stored(recording):
    return shared_store().find(recording.trace_id).trace


def test_the_async_twins_answer_as_the_ordinary_ones_do(waits):
    left = [TimeoutError(), ConnectionError()]

    async def fetch(order):
        if left:
            raise left.pop()
        return order

    result = asyncio.run(safe_call_async(fetch, "A-17"))
    assert result == {"ok": True, "value": "A-17", "error": None, "error_type": None, "attempts": 3}
    assert waits == [0.5, 1]
    assert asyncio.run(safe_call_async(int, "x")) == safe_call(int, "x")


def test_async_calls_side_by_side_keep_their_own_parents():
    async def inner(name):
        await asyncio.sleep(0)

    async def outer(name):
        await recording.call_async(inner, name)

    async def main():
        async with recording:
            await asyncio.gather(*(recording.call_async(outer, name) for name in "ab"))

    recording = Recording()
    asyncio.run(main())
    rows = {row.id: row for row in stored(recording).rows}
    assert [rows[row.parent].args == row.args for row in rows.values() if row.parent] == [True, True]


def test_a_cancellation_passes_through_and_the_run_is_not_complete():
    with Recording() as recording, pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(recording.call_async(asyncio.Event().wait), 0.01))
    trace = stored(recording)
    assert (trace.outcome, [row.error for row in trace.rows]) == ("none", ["CancelledError"])


def test_a_generator_is_retried_up_to_its_first_item_and_can_be_closed():
    left, closed = [ConnectionError()], []

    def pages():
        if left:
            raise left.pop()
        try:
            yield from range(3)
        finally:
            closed.append(True)

    result = safe_call(pages)
    assert (result["attempts"], list(result["value"])) == (2, [0, 1, 2])
    unread = safe_call(pages)["value"]
    unread.close()
    assert (closed, list(unread)) == ([True, True], [])
    assert list(safe_call(lambda: (n for n in ()))["value"]) == []


def test_a_generator_that_has_failed_is_no_empty_success():
    def pages():
        raise ConnectionError
        yield

    spent = pages()
    assert safe_call(lambda: spent)["error_type"] == "ConnectionError"


def test_an_async_generator():
    left = [ConnectionError()]

    async def pages():
        if left:
            raise left.pop()
        yield 1
        yield 2

    async def main():
        result = await safe_call_async(pages)
        return result["attempts"], [page async for page in result["value"]]

    assert asyncio.run(main()) == (2, [1, 2])
    with pytest.raises(TypeError, match="safe_call_async"):
        safe_call(pages)


def test_langgraph_s_pause_passes_through_and_is_no_failure():
    class State(TypedDict):
        answer: str

    def node(_):
        return {"answer": recording.call(interrupt, "Refund?", transient=Exception)["value"]}

    graph = StateGraph(State).add_node("ask", node).add_edge(START, "ask").compile(InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    with Recording() as recording:
        assert "__interrupt__" in graph.invoke({"answer": ""}, thread)
        assert graph.invoke(Command(resume="yes"), thread) == {"answer": "yes"}
    trace = stored(recording)
    assert (trace.outcome, [row.error for row in trace.rows]) == ("complete", [None, None])


def test_an_mcp_error_is_handed_back_and_shows_as_a_failure():
    failed = CallToolResult(content=[TextContent(type="text", text="no such parcel")], is_error=True)
    values = [failed, failed.model_dump(by_alias=True), CallToolResult(content=[])]
    with Recording() as recording:
        assert [recording.call(lambda value=value: value)["value"] for value in values] == values
    rows = stored(recording).rows
    assert [row.outcome for row in rows] == ["failed", "failed", "ok"]
    assert all("no such parcel" in render(row.result, "en") for row in rows[:2])


class Broken(ConnectionError):
    def __str__(self):
        raise AttributeError

    def __getattr__(self, name):
        raise RuntimeError

    def __call__(self, *_):
        raise self


class BrokenDict(dict):
    def items(self):
        raise RuntimeError


def test_objects_that_break_when_looked_at():
    with Recording() as recording:
        result = recording.call(Broken(), BrokenDict())
        assert recording.call(lambda value: value, BrokenDict())["ok"]
    assert result == safe_call(Broken())
    assert (result["error"], result["attempts"], recording.stored) == ("<unprintable Broken>", 3, True)


def test_an_xml_rpc_method(server):
    server.reply = lambda _: Response(xmlrpc.client.dumps((5,), methodresponse=True))
    with Recording() as recording, xmlrpc.client.ServerProxy(server.url) as proxy:
        assert recording.call(proxy.add, 2, 3)["value"] == 5
    assert (len(server.requests), stored(recording).outcome) == (1, "complete")
