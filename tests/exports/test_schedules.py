"""The default schedules, held to the libraries themselves."""

import math
import random
from typing import TypedDict

import pytest
import requests
import stamina
import tenacity
import urllib3
from langchain.agents import middleware
from langgraph.graph import START, StateGraph
from langgraph.types import RetryPolicy

from engine.exports import LIBRARIES, schedule_of
from engine.resilience import Policy


def assert_waits_as_listed(library, waits, fail, error=ConnectionError):
    listed = LIBRARIES[library].waits
    for _ in range(5):
        waits.clear()
        with pytest.raises(error):
            fail()
        assert len(waits) == len(listed)
        assert all(low <= wait <= high for wait, (low, high) in zip(waits, listed, strict=True))


@pytest.fixture(autouse=True)
def seeded():
    random.seed(0)


def down(*_):
    raise ConnectionError


def test_tenacity_neither_waits_nor_stops():
    default = tenacity.Retrying()
    assert default.stop is tenacity.stop_never
    assert isinstance(default.wait, tenacity.wait_none)
    assert LIBRARIES["tenacity"].worst_case(1) == math.inf


def test_urllib3_retries_without_waiting_and_requests_not_at_all(service, waits):
    service.replies = ["drop"]
    with pytest.raises(urllib3.exceptions.MaxRetryError):
        urllib3.PoolManager().request("GET", service.url)
    assert (service.requests, waits) == (LIBRARIES["urllib3"].attempts, [])
    assert requests.adapters.HTTPAdapter().max_retries.total == 0


def test_openai(service, waits):
    openai = pytest.importorskip("openai")
    client = openai.OpenAI(base_url=service.url, api_key="unused")
    assert_waits_as_listed("openai", waits, client.models.list, openai.InternalServerError)


def test_langgraph(waits):
    class State(TypedDict):
        done: bool

    builder = StateGraph(State).add_node("tool", lambda _: down(), retry_policy=RetryPolicy())
    graph = builder.add_edge(START, "tool").compile()
    assert_waits_as_listed("langgraph", waits, lambda: graph.invoke({"done": False}))
    assert not RetryPolicy().retry_on(TimeoutError())


def test_stamina(waits):
    retried = stamina.retry(on=ConnectionError)(down)
    assert_waits_as_listed("stamina", waits, retried)


def test_langchain(waits):
    request = middleware.ToolCallRequest({"name": "api", "args": {}, "id": "1"}, tool=None, state={}, runtime=None)
    retrying = middleware.ToolRetryMiddleware(on_failure="error")
    assert_waits_as_listed("langchain", waits, lambda: retrying.wrap_tool_call(request, down))


def test_the_worst_case_is_every_wait_and_every_timeout():
    assert schedule_of(Policy(attempts=3, base_delay=1)).worst_case(10) == 33
    assert LIBRARIES["stamina"].worst_case(1) == pytest.approx(27.3 + 10)


def test_a_deadline_cuts_the_last_attempt_but_staminas_time_limit_does_not():
    mine = schedule_of(Policy(attempts=10, base_delay=1, deadline=5))
    assert (mine.attempts, mine.worst_case(10)) == (3, 5)
    assert LIBRARIES["stamina"].worst_case(10) == 55
