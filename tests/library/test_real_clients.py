"""`safe_call` around real clients that fail against a loopback server."""

import asyncio
import functools
import importlib.util
import socket
import ssl
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import aiohttp
import anyio
import httpx
import openai
import pytest
import requests
from ddgs import DDGS

import engine
from engine import Recording, safe_call, safe_call_async
from engine.store import shared_store
from engine.text import render
from tests.support.clients import ASYNC_CLIENTS, CLIENTS, with_requests
from tests.support.loopback import HANG, RESET, Response

CUT_SHORT = Response("half", headers={"Content-Length": 999})
MAY_HAVE = "may have gone through"

every_client = pytest.mark.parametrize("client", CLIENTS)


def call(client, *args, **options):
    if client in ASYNC_CLIENTS:
        return asyncio.run(safe_call_async(CLIENTS[client], *args, **options))
    return safe_call(CLIENTS[client], *args, **options)


def raising(error):
    raise error


def recorded(func, *args):
    with Recording() as recording:
        recording.call(func, *args)
    (item,) = shared_store().find(recording.trace_id).trace.items
    return item.reason, render(item.why, "en")


@every_client
def test_a_refused_connection_is_retried_even_for_a_post(client, closed_port):
    assert call(client, "POST", closed_port)["attempts"] == 3


@every_client
def test_statuses(client, server):
    def attempts(method, status):
        server.reply = lambda _: Response({}, status)
        return call(client, method, server.url, tries=2)["attempts"]

    statuses = [429, 503, 529, 408, 500, 502, 504, 400, 404, 409, 501]
    assert [attempts("GET", status) for status in statuses] == [2] * 7 + [1] * 4
    assert [attempts("POST", status) for status in statuses] == [2] * 3 + [1] * 8


@every_client
@pytest.mark.parametrize("reply", [HANG, RESET, CUT_SHORT], ids=["hang", "reset", "cut short"])
def test_a_lost_reply_is_retried_only_where_that_is_harmless(client, reply, server):
    server.reply = lambda _: reply
    timeout = 0.1 if reply is HANG else 10
    read, written = (call(client, method, server.url, timeout, tries=2) for method in ("GET", "POST"))
    assert (read["attempts"], MAY_HAVE in read["error"], MAY_HAVE in written["error"]) == (2, False, True)
    assert written["attempts"] == 1


@every_client
def test_a_post_that_was_redirected_has_gone_through(client, server, closed_port):
    for address in ("/done", closed_port):
        moved = Response("", 303, {"Location": address})
        server.reply = lambda request, moved=moved: Response("", 503) if request.url == "/done" else moved
        assert call(client, "POST", server.url)["attempts"] == 1


@every_client
def test_retry_after_is_honoured(client, server, waits):
    for headers in ({"Retry-After": 7}, {"retry-after-ms": 1500, "Retry-After": 2}, {"Retry-After": 3600}):
        server.reply = lambda _, headers=headers: Response({}, 429, headers)
        call(client, "GET", server.url, tries=2)
    assert waits == [7, 1.5]


@every_client
def test_a_limit_is_read_from_the_body(client, server, waits, monkeypatch):
    # In one packet, since aiohttp raises without waiting for a body that comes after its headers.
    monkeypatch.setattr(server.RequestHandlerClass, "wbufsize", -1)
    server.reply = lambda _: Response({"error": {"message": "." * 500, "code": "insufficient_quota"}}, 429)
    assert call(client, "GET", server.url)["attempts"] == 1
    server.reply = lambda _: Response([{"error": {"message": "Over quota: CallsPerMinute", "retryDelay": "20s"}}], 429)
    assert (call(client, "GET", server.url)["attempts"], waits) == (3, [20, 20])


@every_client
@pytest.mark.parametrize(("code", "attempts"), [(socket.EAI_AGAIN, 3), (socket.EAI_NONAME, 1)])
def test_only_a_passing_failure_to_look_up_a_name_is_retried(client, code, attempts, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: raising(socket.gaierror(code, "no name")))
    assert call(client, "POST", "http://localhost/")["attempts"] == attempts


@every_client
def test_a_bad_certificate_is_not_retried(client, server, monkeypatch):
    def refuse(_):
        raise ssl.SSLCertVerificationError(1, "[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed")

    monkeypatch.setattr(ssl.SSLSocket, "do_handshake", refuse)
    monkeypatch.setattr(ssl.SSLObject, "do_handshake", refuse)
    assert call(client, "GET", server.url.replace("http", "https"))["attempts"] == 1


def test_a_post_is_retried_once_its_error_is_named(server):
    server.reply = lambda _: RESET
    assert call("requests", "POST", server.url, transient=requests.ConnectionError)["attempts"] == 3


def test_an_earlier_error_that_is_being_handled_does_not_count(server, closed_port):
    def second_address():
        try:
            with_requests("POST", closed_port)
        except requests.ConnectionError:
            with_requests("POST", server.url)

    server.reply = lambda _: RESET
    assert safe_call(second_address)["attempts"] == 1


@pytest.mark.parametrize("client", ASYNC_CLIENTS)
@pytest.mark.parametrize(("method", "attempts"), [("GET", 2), ("POST", 1)])
def test_a_request_that_asyncio_cut_short(client, method, attempts, server):
    async def impatient():
        await asyncio.wait_for(CLIENTS[client](method, server.url), 0.2)

    server.reply = lambda _: HANG
    assert asyncio.run(safe_call_async(impatient, tries=2))["attempts"] == attempts


@pytest.mark.parametrize("way", ["fail_after", "to_thread", "future"])
@pytest.mark.parametrize(("method", "attempts"), [("GET", 2), ("POST", 1)])
def test_a_request_that_the_caller_stopped_waiting_for(way, method, attempts, server):
    arrived, over = threading.Semaphore(0), threading.Event()
    server.reply = lambda _: arrived.release() or (over.wait() and RESET)
    send = functools.partial(requests.request, method, server.url)

    async def fail_after():
        async with httpx.AsyncClient(verify=False) as client:
            with anyio.fail_after(0.2):
                await client.request(method, server.url)

    async def to_thread():
        task = asyncio.create_task(asyncio.to_thread(send))
        await asyncio.to_thread(arrived.acquire)
        await asyncio.wait_for(task, 0.001)

    def future():
        pending = pool.submit(send)
        arrived.acquire()
        pending.result(timeout=0)

    async def call(function):
        try:
            return await safe_call_async(function, tries=2)
        finally:
            over.set()

    with ThreadPoolExecutor() as pool:
        result = asyncio.run(call({"fail_after": fail_after, "to_thread": to_thread, "future": future}[way]))
    assert (result["error_type"], result["attempts"]) == ("TimeoutError", attempts)


def test_a_proxy_that_loses_the_reply_is_not_taken_for_one_that_was_never_reached(server, closed_port):
    def attempts(method, proxy):
        return safe_call(requests.request, method, server.url, proxies={"http": proxy})["attempts"]

    server.reply = lambda _: RESET
    assert [attempts("POST", server.url), attempts("GET", server.url), attempts("POST", closed_port)] == [1, 3, 3]


@pytest.mark.parametrize(("method", "attempts"), [("GET", 2), ("POST", 1)])
def test_aiohttp_s_total_timeout(method, attempts, server):
    async def send():
        async with aiohttp.request(method, server.url, timeout=aiohttp.ClientTimeout(total=0.1)):
            pass

    server.reply = lambda _: HANG
    result = asyncio.run(safe_call_async(send, tries=2))
    assert (result["error_type"], result["attempts"]) == ("TimeoutError", attempts)


@pytest.mark.parametrize("own", [TimeoutError, ConnectionError, engine.RateLimitError])
def test_a_lost_post_is_not_repeated_under_another_class(own, server):
    def send(method):
        try:
            with_requests(method, server.url)
        except requests.ConnectionError:
            raise own from None

    server.reply = lambda _: RESET
    assert [safe_call(send, method)["attempts"] for method in ("GET", "POST")] == [3, 1]
    assert safe_call(send, "POST", transient=own)["attempts"] == 3


def test_a_call_made_while_a_lost_post_is_handled_is_judged_by_itself(server):
    server.reply = lambda _: RESET
    try:
        with_requests("POST", server.url)
    except requests.ConnectionError:
        result = safe_call(raising, TimeoutError())
    assert result["attempts"] == 3


def test_a_status_is_read_from_a_client_that_is_not_known():
    class ServiceError(Exception):
        def __init__(self, status):
            self.status_code = status

    assert [safe_call(raising, ServiceError(status))["attempts"] for status in (429, 503, 500, 404)] == [3, 3, 1, 1]


def test_an_unknown_error_is_only_called_unknown(caplog):
    assert recorded(raising, RuntimeError())[1] == (
        "raising failed with RuntimeError. This error is unknown, so it was not tried again."
    )
    assert "the error is unknown" in caplog.text and "cannot cure" not in caplog.text


def test_a_model_s_request_is_always_safe(server):
    server.reply = lambda _: Response({}, 500)
    client = openai.OpenAI(base_url=server.url, api_key="none", max_retries=0)
    assert safe_call(client.chat.completions.create, model="m", messages=[])["attempts"] == 3
    assert safe_call(client.vector_stores.create)["attempts"] == 1


@pytest.mark.parametrize(("reply", "attempts"), [(HANG, 2), (RESET, 2), (Response("", 429), 1)])
def test_ddgs(reply, attempts, server, monkeypatch):
    server.reply = lambda _: reply
    search = DDGS(proxy=server.url, timeout=0.2 if reply is HANG else 10)
    (service,) = search._get_engines("text", "duckduckgo")
    monkeypatch.setattr(type(service), "search_url", server.url)
    search._timeout = None  # Otherwise ddgs's wait for the service races the service's own timeout.
    result = safe_call(search.text, "Fit 5", backend="duckduckgo", tries=2)
    assert (result["attempts"], "may be a block" in result["error"]) == (attempts, attempts == 1), result
    assert server.requests


def test_a_group_is_retried_if_all_its_leaves_are():
    passing = ExceptionGroup("", [requests.ConnectTimeout(), ExceptionGroup("", [TimeoutError()])])
    mixed = ExceptionGroup("", [passing, KeyError()])
    assert [safe_call(raising, group)["attempts"] for group in (passing, mixed)] == [3, 1]
    assert safe_call(raising, mixed, transient=KeyError)["attempts"] == 3


def test_the_caller_s_own_error_stands_and_its_cause_is_named():
    def look_up():
        raise LookupError("no parcel") from requests.ConnectTimeout()

    result = safe_call(look_up)
    assert (result["attempts"], result["error"]) == (1, "no parcel (Caused by ConnectTimeout.)")
    assert recorded(look_up)[1] == "look_up failed with LookupError. Caused by ConnectTimeout."


def test_the_trace_says_what_happened(server):
    server.reply = lambda _: Response("", 502)
    assert recorded(with_requests, "POST", server.url) == (
        "outcome_unknown",
        "with_requests was answered with HTTP 502. The request may have gone through; check before sending it again."
        " It was not tried again.",
    )
    assert recorded(with_requests, "GET", server.url)[1].endswith("HTTP 502. It was tried 3 times.")


def test_errors_of_a_second_copy_of_the_engine(monkeypatch, waits):
    spec = importlib.util.spec_from_file_location("second_copy", Path(engine.__file__))
    other = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, "second_copy", other)
    spec.loader.exec_module(other)
    assert other.RateLimitError is not engine.RateLimitError
    assert (safe_call(raising, other.RateLimitError(retry_after=4))["attempts"], waits) == (3, [4, 4])
    assert recorded(raising, other.ToolError("too much"))[1].startswith("raising declined: too much.")
