"""Each export runs in its real library, around a real HTTP client, and is held to the engine's policy."""

import ast
import asyncio
import gzip
import random
import socket
import sys
import time
from contextlib import suppress
from email.utils import formatdate
from typing import TypedDict

import httpx
import pytest
import requests
import typer
import urllib3
from langgraph.errors import NodeTimeoutError
from langgraph.graph import START, StateGraph
from typer.testing import CliRunner

from engine.cli.commands import export
from engine.exports import EXPORT_LIBRARIES, export_policy
from engine.inputs import InputError
from engine.resilience.rate_limits import Pace, Pacer
from engine.scenario import make_scenario
from engine.text import render

EXACT = ["tenacity+requests", "tenacity+httpx", "urllib3+requests", "urllib3+urllib3"]
LANGGRAPH = ["langgraph+requests", "langgraph+httpx"]
HTTP_ERRORS = (requests.RequestException, httpx.HTTPError, urllib3.exceptions.HTTPError)


class State(TypedDict):
    status: int


def scenario(name="api", writes=False, **retry):
    return make_scenario({"story": "custom", "tools": {name: {"writes": writes}}, "retry": retry})


def load(target, settings, idempotent=False):
    module = {}
    exec(export_policy(settings, settings.tool_names[0], target, idempotent=idempotent).code, module)
    return module


def graph_of(node, **options):
    return StateGraph(State).add_node("tool", node, **options).add_edge(START, "tool").compile()


def call(stack, url, settings, method="GET", idempotent=False):
    """The final status, or None if the call raised."""
    target, client = stack.split("+")
    module = load(target, settings, idempotent)
    policy, timeout = module["policy"], module["TIMEOUT"]

    def fetch():
        options = {"verify": False} if client == "httpx" else {}  # Loading certificates is slow, and this is HTTP.
        response = sys.modules[client].request(method, url, timeout=timeout, **options)
        response.raise_for_status()
        return response.status_code

    with suppress(*HTTP_ERRORS):
        if target == "tenacity":
            return policy(fetch)
        if target == "langgraph":
            return graph_of(lambda _: {"status": fetch()}, retry_policy=policy).invoke({"status": 0})["status"]
        if client == "urllib3":
            return urllib3.PoolManager(retries=policy, timeout=timeout).request(method, url).status
        with requests.Session() as session:
            session.mount("http://", requests.adapters.HTTPAdapter(max_retries=policy))
            return session.request(method, url, timeout=timeout).status_code
    return None


def simulated_waits(settings, draw=0.0, retry_after=None):
    policy, waits = settings.tool_policy("api"), []
    while True:
        previous = waits[-1] if waits else None
        decision = policy.decide(
            len(waits) + 1, elapsed=sum(waits), draw=draw, previous_wait=previous, retry_after=retry_after
        )
        if isinstance(decision, str):
            return waits
        waits.append(decision)


def fix_luck(monkeypatch, draw):
    monkeypatch.setattr(random, "uniform", lambda low, high: low + draw * (high - low))


@pytest.mark.parametrize("stack", EXACT + LANGGRAPH)
@pytest.mark.parametrize("failure", ["drop", "hang", 503, 429])
def test_transient_failures_are_retried_with_the_simulated_waits(service, waits, stack, failure):
    service.replies = [failure]
    timeout = 0.1 if failure == "hang" else 10
    assert (
        call(stack, service.url, scenario(attempts=4, base_delay=1.5, multiplier=3, max_delay=10, timeout=timeout))
        is None
    )
    assert waits == [1.5, 4.5, 10]
    assert failure == "hang" or service.requests == 4  # A busy server may count a hung request late.


@pytest.mark.parametrize("stack", EXACT + LANGGRAPH)
def test_a_refused_connection_is_retried(service, waits, stack):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert call(stack, f"http://127.0.0.1:{closed.getsockname()[1]}/", scenario()) is None
    assert waits == [0.5, 1]


@pytest.mark.parametrize("stack", EXACT + LANGGRAPH)
@pytest.mark.parametrize(
    ("replies", "retry", "expected"),
    [
        ([503, 200], {}, [0.5]),
        ([404], {}, []),
        ([503], {"attempts": 1}, []),
        ([503], {"attempts": 10, "base_delay": 1, "deadline": 5}, [1, 2]),
        ([503], {"attempts": 10, "base_delay": 1, "deadline": 3}, [1]),
        ([(429, {"Retry-After": "31"}, b"")], {}, []),
    ],
    ids=["success", "permanent", "one attempt", "deadline", "wait ends at deadline", "asked to wait too long"],
)
def test_a_call_ends_when_the_simulation_does(service, waits, stack, replies, retry, expected):
    service.replies = replies
    assert (call(stack, service.url, scenario(**retry)) == 200) == (200 in replies)
    assert (waits, service.requests) == (expected, len(expected) + 1)


@pytest.mark.parametrize("stack", EXACT)
@pytest.mark.parametrize("jitter", ["none", "full", "equal", "decorrelated"])
@pytest.mark.parametrize(("draw", "retry_after", "deadline"), [(0.25, None, None), (0.9, None, 9), (0.5, 2, None)])
def test_every_jitter_matches(service, waits, monkeypatch, stack, jitter, draw, retry_after, deadline):
    fix_luck(monkeypatch, draw)
    service.replies = [(429, {"Retry-After": retry_after} if retry_after else {}, b"")]
    settings = scenario(attempts=6, base_delay=0.7, max_delay=6, jitter=jitter, deadline=deadline)
    call(stack, service.url, settings)
    assert waits == pytest.approx(simulated_waits(settings, draw, retry_after))


@pytest.mark.parametrize("stack", EXACT)
@pytest.mark.parametrize(
    ("header", "expected"),
    [("7", 7), ("12s", 12), (" 2.5 ", 2.5), ("date", 20), ("Sun, 06 Nov 1994 08:49:37 GMT", 0.5)]
    + [(nonsense, 0.5) for nonsense in ("soon", "-3", "nan", "", "Sun, 06 Nov 99999 08:49:37 GMT")],
)
def test_retry_after_is_honoured_or_ignored(service, waits, stack, header, expected):
    value = formatdate(time.time() + 20, usegmt=True) if header == "date" else header
    service.replies = [(503, {"Retry-After": value}, b""), 200]
    assert call(stack, service.url, scenario()) == 200
    assert waits == [pytest.approx(expected, rel=0.2 if header == "date" else 0)]


@pytest.mark.parametrize("stack", EXACT + LANGGRAPH)
@pytest.mark.parametrize(
    ("body", "requests_made"),
    [
        (b'{"error": {"code": "insufficient_quota"}}', 1),
        (b'{"error": {"message": "Rate limit reached on requests per day (RPD)"}}', 1),
        (b'{"quotaId": "RequestsPerMinute"}, {"quotaId": "RequestsPerDay"}', 1),
        (b'{"quotaId": "RequestsPerMinute"}', 3),
        (b"Slow down: 60 per minute, 1,000 per day", 3),
    ],
)
def test_a_used_up_quota_is_not_retried(service, waits, stack, body, requests_made):
    service.replies = [(429, {"Content-Encoding": "gzip"}, gzip.compress(body))]
    call(stack, service.url, scenario())
    assert service.requests == requests_made


@pytest.mark.parametrize("jitter", ["full", "equal", "decorrelated"])
def test_langgraph_waits_as_its_comment_says_and_keeps_the_cap(service, waits, monkeypatch, jitter):
    settings = scenario(attempts=4, base_delay=2, max_delay=5, jitter=jitter)
    for draw in (0, 1):
        fix_luck(monkeypatch, draw)
        call("langgraph+requests", service.url, settings)
    seen = ", ".join(f"{low:g}–{high:g}" for low, high in zip(waits[:3], waits[3:], strict=True))
    assert any(seen in render(point, "en") for point in export_policy(settings, "api", "langgraph").differences)
    assert max(waits) == 5


def test_langgraph_admits_that_it_ignores_a_short_retry_after(service, waits):
    service.replies = [(429, {"Retry-After": "7"}, b"")]
    call("langgraph+httpx", service.url, scenario())
    assert waits == [0.5, 1]
    assert "Retry-After cannot lengthen" in export_policy(scenario(), "api", "langgraph").code


@pytest.mark.parametrize(("writes", "attempts"), [(False, 3), (True, 1)])
def test_langgraph_retries_its_own_node_timeout_unless_the_node_writes(writes, attempts):
    module, started = load("langgraph", scenario(writes=writes, base_delay=0, timeout=0.05)), []

    async def hang(_):
        started.append(True)
        await asyncio.Event().wait()

    with pytest.raises(NodeTimeoutError):
        asyncio.run(graph_of(hang, retry_policy=module["policy"], timeout=module["TIMEOUT"]).ainvoke({"status": 0}))
    assert len(started) == attempts


@pytest.mark.parametrize("stack", EXACT + LANGGRAPH)
@pytest.mark.parametrize("method", ["POST", "GET"])
def test_a_write_is_repeated_only_if_it_never_arrived_or_has_a_key(service, waits, stack, method):
    def attempts(reply, url=service.url, *, writes=True, idempotent=False):
        service.replies = [reply]
        waits.clear()
        call(stack, url, scenario(writes=writes, timeout=0.05 if reply == "hang" else 10), method, idempotent)
        return len(waits) + 1

    assert [attempts(reply) for reply in ("hang", "drop", 408, 500, 502, 503, 429)] == [1] * 6 + [3]
    assert [attempts(reply, idempotent=True) for reply in ("drop", 502, 404)] == [3, 3, 1]
    assert attempts("drop", writes=False) == 3
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert attempts(None, f"http://127.0.0.1:{closed.getsockname()[1]}/") == 3


def test_urllib3_keeps_no_state_between_calls_and_does_not_wait_for_redirects(service, waits):
    pool = urllib3.PoolManager(retries=load("urllib3", scenario(attempts=4, deadline=2))["policy"])
    service.replies = [503, (302, {"Location": "/"}, b""), 503, 200] * 2
    assert [pool.request("GET", service.url).status for _ in range(2)] == [200, 200]
    assert waits[:1] == waits[2:3] == [0.5]
    assert len(waits) == 4


@pytest.mark.parametrize("target", EXPORT_LIBRARIES)
def test_a_write_carries_a_warning(target):
    assert "idempotency key" in export_policy(make_scenario({"story": "leave"}), "request_leave", target).code
    assert "idempotency key" not in export_policy(make_scenario({"story": "leave"}), "get_my_leave", target).code


@pytest.mark.parametrize("target", EXPORT_LIBRARIES)
@pytest.mark.parametrize(
    "name", ["재고 조회", '"""; print(1) #', "it's \\", "$errors {0}", "a\u2028b\u202e", "coding: utf-7"]
)
def test_a_tools_name_stays_text(target, name):
    def shape(settings):
        code = export_policy(settings, settings.tool_names[0], target).code
        return [type(node) for node in ast.walk(ast.parse(code.encode()))]

    assert load(target, scenario(name))["TOOL"] == name
    assert shape(scenario(name)) == shape(scenario())


@pytest.mark.parametrize("target", EXPORT_LIBRARIES)
def test_pacing_gives_the_simulated_turns(target, monkeypatch):
    pace = {"calls": 2, "per": 10, "longest_wait": 15}
    module = load(target, make_scenario({"story": "custom", "tools": {"api": {"pace": pace, "rate_limit": {}}}}))
    pacer, slept = Pacer(Pace(**pace), weight=1), []

    async def note(seconds):
        slept.append(seconds)

    monkeypatch.setattr(time, "monotonic", lambda: 0)
    monkeypatch.setattr(time, "sleep", slept.append)
    monkeypatch.setattr(asyncio, "sleep", note)
    ordinary = module["paced"](str.upper)
    assert [ordinary(word) for word in "abc"] == list("ABC")
    asyncio.run(module["paced"](note)("sent"))
    assert slept == [*(pacer.turn(0) for _ in range(4)), "sent"] == [0, 0, 10, 10, "sent"]
    with pytest.raises(module["RateLimitError"]) as refused:
        ordinary("e")
    assert target == "urllib3" or module["is_transient"](refused.value)


def test_a_secret_in_a_name_is_masked():
    name = "sk-" + "a1B2" * 8
    assert name not in export_policy(scenario(name), name, "tenacity").code


def test_an_export_needs_no_client(monkeypatch):
    for client in ("requests", "httpx", "aiohttp", "openai", "ddgs"):
        monkeypatch.setitem(sys.modules, client, None)
    assert load("tenacity", scenario())["is_transient"](TimeoutError())


@pytest.mark.parametrize("stack", EXACT)
def test_retry_after_ms_comes_first(service, waits, stack):
    service.replies = [(429, {"retry-after-ms": "1500", "Retry-After": "2"}, b""), 200]
    assert (call(stack, service.url, scenario()), waits) == (200, [1.5])


def test_the_command_prints_the_module_and_names_the_tools_it_knows(tmp_path):
    (file := tmp_path / "leave.toml").write_text('story = "leave"')
    application = typer.Typer()
    application.command()(export.command)

    def exported(tool, *flags):
        return CliRunner().invoke(application, [str(file), "--tool", tool, "--to", "LangGraph", *flags])

    code = export_policy(make_scenario({"story": "leave"}), "request_leave", "langgraph").code
    assert exported(" Request_Leave").stdout == code and "SAFE_TO_REPEAT = False" in code
    assert "SAFE_TO_REPEAT = True" in exported("request_leave", "--idempotent").stdout
    refused = exported("reqest").exception
    assert isinstance(refused, InputError) and "request_leave" in str(refused)


@pytest.mark.parametrize("library", ["tenacity", "urllib3", "langgraph"])
def test_an_export_says_that_it_leaves_out_a_backup_and_a_saved_copy(library):
    tools = {"get_my_leave": {"backup": {}, "saved_copy": {}}, "request_leave": {"backup": {}}}
    scenario = make_scenario({"story": "leave", "tools": tools})
    reads, writes = (export_policy(scenario, tool, library).code for tool in tools)
    assert "# - The backup is left out" in reads and "# - The saved copy is left out" in reads
    assert "Send a write there only if" in writes and "saved copy" not in writes
    assert "is left out" not in export_policy(make_scenario({}), "search_web", library).code
