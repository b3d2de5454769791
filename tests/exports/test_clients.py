"""The tenacity and LangGraph exports around every client that the library knows, ordinary and async."""

import asyncio
import inspect
import socket
import ssl
import urllib.error
from http.client import HTTPException
from typing import TypedDict

import aiohttp
import httpx
import httpx2
import openai
import primp
import pytest
import requests
from ddgs.exceptions import DDGSException, TimeoutException
from langgraph.graph import START, StateGraph

from engine.exports import export_policy
from engine.scenario import make_scenario
from tests.support.clients import ASYNC_CLIENTS, CLIENTS

CLIENT_ERRORS = (OSError, HTTPException, httpx.HTTPError, httpx2.HTTPError, aiohttp.ClientError, openai.APIError)


class State(TypedDict):
    done: bool


def load(target, writes=False):
    module, retry = {}, {"attempts": 2, "base_delay": 0.001}
    scenario = make_scenario({"story": "custom", "tools": {"api": {"writes": writes}}, "retry": retry})
    exec(export_policy(scenario, "api", target).code, module)
    return module


def attempts(target, client, *request, writes=False):
    policy, made = load(target, writes)["policy"], []

    def ordinary(_):
        made.append(1)
        CLIENTS[client](*request)

    async def awaited(_):
        made.append(1)
        await CLIENTS[client](*request)

    node = awaited if client in ASYNC_CLIENTS else ordinary
    if target == "tenacity":
        run = policy.wraps(node)
    else:
        graph = StateGraph(State).add_node("tool", node, retry_policy=policy).add_edge(START, "tool").compile()
        run = graph.ainvoke if node is awaited else graph.invoke
    with pytest.raises(CLIENT_ERRORS):
        asyncio.run(run({"done": False})) if node is awaited else run({"done": False})
    return len(made)


@pytest.mark.parametrize("target", ["tenacity", "langgraph"])
@pytest.mark.parametrize("client", CLIENTS)
def test_each_client_s_failures(service, target, client):
    def after(reply, method="POST"):
        service.replies = [reply]
        return attempts(target, client, method, service.url, 0.05 if reply == "hang" else 10)

    cut_short = (200, {"Content-Length": 99}, b"half")
    assert [after(reply) for reply in (429, 500, 529, "drop", "hang", cut_short)] == [2] * 6
    assert [after(reply) for reply in (404, (429, {"retry-after-ms": 3_600_000}, b""))] == [1, 1]
    assert after((429, {}, b'{"error": {"code": "insufficient_quota"}}')) == 1
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert attempts(target, client, "GET", f"http://127.0.0.1:{closed.getsockname()[1]}/") == 2


@pytest.mark.parametrize("client", CLIENTS)
def test_each_client_s_write_is_repeated_only_if_it_never_arrived(service, client):
    def after(*replies, url=service.url):
        service.replies, service.requests = replies, 0
        return attempts("tenacity", client, "POST", url, 0.05 if "hang" in replies else 10, writes=True)

    def moved(address):
        return 303, {"Location": address}, b""

    cut_short = (200, {"Content-Length": 99}, b"half")
    assert [after(reply) for reply in (429, 500, 503, "drop", cut_short)] == [2, 1, 1, 1, 1]
    assert after(moved("/done"), 429) == 1
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        assert (after(url=nowhere), after(moved(nowhere))) == (2, 1)
    assert after("hang") == 1


@pytest.mark.parametrize("target", ["tenacity", "langgraph", "urllib3"])
def test_a_write_through_a_proxy_arrives_once(service, target):
    policy, session = load(target, writes=True)["policy"], requests.Session()

    def pay(_):
        session.post(service.url, proxies={"http": service.url}, timeout=10).raise_for_status()

    if target == "urllib3":
        session.mount("http://", requests.adapters.HTTPAdapter(max_retries=policy))
    elif target == "tenacity":
        pay = policy.wraps(pay)
    else:
        pay = StateGraph(State).add_node(pay, retry_policy=policy).add_edge(START, "pay").compile().invoke
    for reply, arrivals in (("drop", 1), (503, 1), (429, 2)):
        service.replies, service.requests = [reply], 0
        with pytest.raises(requests.RequestException):
            pay({"done": False})
        assert service.requests == arrivals


@pytest.mark.parametrize("client", CLIENTS)
def test_a_bad_certificate_is_not_retried(service, client, monkeypatch):
    def refuse(_):
        raise ssl.SSLCertVerificationError(1, "[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed")

    monkeypatch.setattr(ssl.SSLSocket, "do_handshake", refuse)
    monkeypatch.setattr(ssl.SSLObject, "do_handshake", refuse)
    assert attempts("tenacity", client, "GET", service.url.replace("http", "https")) == 1


def test_tenacity_awaits_a_function_that_does_not_say_that_it_is_async(service):
    async def ask():
        async with openai.AsyncOpenAI(base_url=service.url, api_key="none", max_retries=0) as client:
            await policy(client.chat.completions.create, model="m", messages=[])

    policy = load("tenacity")["policy"]
    service.replies = [(429, {"retry-after-ms": 20}, b""), (200, {"Content-Type": "application/json"}, b"{}")]
    asyncio.run(ask())
    assert service.requests == 2
    assert inspect.iscoroutinefunction(policy.wraps(ask))


@pytest.mark.parametrize(
    ("error", "retried"),
    [
        (socket.gaierror(socket.EAI_AGAIN, ""), True),
        (urllib.error.URLError(socket.gaierror(socket.EAI_NONAME, "")), False),
        (urllib.error.URLError(ssl.SSLCertVerificationError()), False),
        (TimeoutException(), True),
        (DDGSException(primp.ConnectError()), True),
        (DDGSException(primp.RequestError()), True),
        (DDGSException("No results found."), False),
        (ExceptionGroup("", [TimeoutError(), ConnectionError()]), True),
        (ExceptionGroup("", [TimeoutError(), KeyError()]), False),
        (FileNotFoundError(), False),
    ],
)
def test_errors_without_a_status(error, retried):
    assert load("tenacity")["is_transient"](error) == retried
