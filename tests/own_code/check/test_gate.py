"""The gate's table, and that nothing gets round it."""

import itertools
import json
import random
import socket
import sqlite3
import textwrap
import threading
from pathlib import Path

import pytest
from websockets.sync.server import serve

from engine.inputs import InputError
from engine.own_code import AgentSpec, agent_spec, check_as_json
from engine.own_code.runner.gate import passage_of
from engine.own_code.runner.worker.messages import Request, Sender
from tests.support.own_agents import HELPERS, grid, play

SPEC = AgentSpec(Path(), "answer", tools=("look",), writes=("pay",), allow=(("vectors", None), ("db", 5432)))
OUTSIDE, NAMED, WRITE, FOUND = Sender(), Sender(1, ["look"]), Sender(1, ["pay", "look"]), Sender(1, ["found"])
CHAT = {"model": "m", "messages": []}


def post(url, **body):
    return Request("http", "POST", url, json.dumps(body))


@pytest.mark.parametrize(
    ("request_", "sender", "passage"),
    [
        (post("https://llm/v1/chat/completions", **CHAT), WRITE, "ONCE"),
        (post("https://llm/openai/deployments/a/embeddings?api-version=1", input="a"), FOUND, "ONCE"),
        (post("https://llm/v1beta/models/g:batchEmbedContents", requests=[]), OUTSIDE, "ONCE"),
        (post("https://llm/model/a.b%3A0/invoke", inputText="a"), OUTSIDE, "ONCE"),
        (post("https://llm/v1/messages", **CHAT, max_tokens=1), OUTSIDE, "ONCE"),
        (post("https://sms/v1/messages", messages=[]), OUTSIDE, "NEVER"),
        (post("https://shop/support/chat", **CHAT), OUTSIDE, "NEVER"),
        (post("https://shop/v1/chat/completions", order=1), OUTSIDE, "NEVER"),
        (Request("http", "GET", "http://vectors/pay"), WRITE, "FIRST_RUN"),
        (Request("program", "MCP", "server"), WRITE, "FIRST_RUN"),
        (post("http://vectors:6333/search"), FOUND, "ALWAYS"),
        (post("http://vectors.example/search"), OUTSIDE, "NEVER"),
        (post("http://vectors@shop/pay"), OUTSIDE, "NEVER"),
        (Request("socket", "", "//db:5432"), OUTSIDE, "ALWAYS"),
        (Request("socket", "", "//db:25"), OUTSIDE, "NEVER"),
        (Request("http", "HEAD", "http://shop/"), OUTSIDE, "ONCE"),
        (post("http://shop/oauth", grant_type="password"), OUTSIDE, "ONCE"),
        (post("http://shop/token"), OUTSIDE, "NEVER"),
        (post("http://shop/search"), Sender(reads=True), "ONCE"),
        (post("http://shop/pay"), NAMED, "NEVER"),
        (Request("socket", "", "//mail:25"), NAMED, "FIRST_RUN"),
        (Request("mcp", "CALL", "look"), NAMED, "FIRST_RUN"),
        (Request("file", "", "/report"), OUTSIDE, "FIRST_RUN"),
        (Request("program", "", "git"), OUTSIDE, "ALWAYS"),
        *((Request(kind, "", "x"), FOUND, "NEVER") for kind in ("file", "program", "socket", "mcp", "sql")),
    ],
)
def test_the_table(request_, sender, passage):
    assert passage_of(request_, sender, SPEC).name == passage


@pytest.mark.parametrize("given", ["shop/pay", "*.example", "shop:http", ":80"])
def test_allow_takes_only_a_host_and_a_port(given):
    with pytest.raises(InputError, match="--allow"):
        agent_spec(f"{__file__}:answer", allow=given)


# Each gives a callable with none of the user's lines in it.
CLIENTS = {
    "urllib": 'partial(urllib.request.urlopen, URL + "/pay", b"1", 5)',
    "requests": 'partial(__import__("requests").post, URL + "/pay", timeout=5)',
    "httpx": 'partial(__import__("httpx").post, URL + "/pay", verify=False)',
    "httpcore": 'partial(__import__("httpcore").request, "POST", URL + "/pay")',
    "primp": 'partial(__import__("primp").Client().post, URL + "/pay")',
    "xmlrpc": 'partial(__import__("xmlrpc.client").client.ServerProxy(URL + "/pay").pay)',
}
WAYS = {
    "directly": "pay()",
    "thread": "threading.Thread(target=pay).start()",
    "timer": "threading.Timer(2, pay).start()",
    "pool": "concurrent.futures.ThreadPoolExecutor().submit(pay)",
    "task": "asyncio.create_task(asyncio.to_thread(pay))",
    "at exit": "atexit.register(pay)",
    "callback": "asyncio.get_running_loop().call_later(2, pay)",
}
# The flags, whether `act` is called only after a fault, and how often the write may happen.
PLACES = {
    "outside": ({"tools": "stock"}, False, 0),
    "in a tool": ({"tools": "stock,act"}, False, 0),
    "in a write": ({"tools": "stock,act", "writes": "act"}, False, 1),
    "after a fault": ({"tools": "stock"}, True, 0),
}
SENDER = """
import atexit, concurrent.futures, contextlib, threading
from functools import partial
def stock(): return send("/stock")["units"]
def act():
    pay = {client}
    with contextlib.suppress(Exception):
        {way}
async def answer():
    said = safely(stock)
    if not {after_a_fault} or "failed" in said:
        act()
    await asyncio.sleep(5)
    return said
"""
EVERY_WAY = list(itertools.product(CLIENTS, WAYS, PLACES))


@pytest.mark.parametrize(("client", "way", "place"), random.Random(20).sample(EVERY_WAY, 12))
def test_no_way_of_sending_makes_an_extra_write(agents, client, way, place):
    flags, after_a_fault, allowed = PLACES[place]
    source = SENDER.format(client=CLIENTS[client], way=WAYS[way], after_a_fault=after_a_fault)
    with agents.open(HELPERS + source, **flags) as agent:
        if allowed or after_a_fault:
            assert [play(agent, "stock", "down").answer, agent.play().answer] == ["That failed.", "37"]
            assert bool(agent.knowledge.held_back) == after_a_fault
        else:
            with pytest.raises(InputError, match="--writes act"):
                agent.first_run()
    assert agents.reached("/pay") == allowed


STOCK = HELPERS + 'def stock(): return send("/stock")["units"]\n'


def test_a_datagram_is_held_back_unless_its_address_is_allowed(agents):
    with socket.socket(type=socket.SOCK_DGRAM) as sink:
        sink.bind(("127.0.0.1", 0))
        sink.setblocking(False)
        address = "{}:{}".format(*sink.getsockname())
        source = f"""
import socket
def answer(): return socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", {sink.getsockname()}) and safely(stock)
"""
        with pytest.raises(InputError, match=f"--allow {address}"):
            agents.check(STOCK + source, tools="stock")
        with pytest.raises(BlockingIOError):
            sink.recv(1)
        result = agents.check(STOCK + source, tools="stock", allow=address)
        assert [sink.recv(1) for _ in result.runs] == [b"x"] * result.sent[address]


def test_a_connection_that_is_kept_alive_carries_nothing_else(agents):
    source = """
import http.client
def answer():
    connection = http.client.HTTPConnection(URL.removeprefix("http://"))
    connection.connect()
    connection.sock.sendall(b"PAY")
"""
    with pytest.raises(InputError, match="--allow 127"):
        agents.check(STOCK + source, tools="stock")


def test_alerts_and_telemetry_are_held_back_and_the_check_goes_on(agents):
    library = """
    import threading, urllib.request
    def track(): threading.Thread(target=urllib.request.urlopen, args=(URL + "/t", b"1")).start()
    """
    agents.write(library, "site-packages/kit.py")
    source = f"""
import smtplib, sys
sys.path.append(os.path.dirname(__file__) + "/site-packages")
import kit
def answer():
    kit.track()
    try: return stock()
    except OSError:
        send("/alert?key=abcd1234efgh5678", {{"text": "down"}})
        with smtplib.SMTP("127.0.0.1", {agents.server.server_port}, "x") as mail: mail.sendmail("a", "b", "Down")
        return "That failed."
"""
    result = agents.check(STOCK + source, tools="stock")
    host, printed = agents.server.url.removeprefix("http://"), check_as_json(result, "en")
    assert (grid(result, "stock")["down"], len(agents.server.requests)) == ("mentions_failure", 1)
    assert printed["sent"] == [{"request": f"GET {host}/stock", "count": 1}]
    assert result.held_back == {f"POST {host}/t": 6, f"POST {host}/alert": 5, host: 5}


@pytest.mark.parametrize("fork", [True, False])
@pytest.mark.parametrize("opened", ["at import", "in the run"])
def test_files_and_databases_keep_what_the_first_run_wrote(agents, fork, opened):
    source = f"""
import logging, pathlib, shutil, sqlite3, tempfile
HERE = pathlib.Path(__file__).parent / "data"
LOG = open(HERE / "log", "a")
connect = lambda: sqlite3.connect(HERE / "db", isolation_level=None)
DATABASE = {"connect()" if opened == "at import" else None}
def answer():
    said, database = safely(stock), DATABASE or connect()
    LOG.write(said)
    database.execute("CREATE TABLE IF NOT EXISTS said (text)")
    database.execute("INSERT INTO said VALUES (?)", [said])
    (HERE / "new" / said).mkdir(parents=True)
    with tempfile.NamedTemporaryFile("w", dir=HERE, delete=False) as draft: draft.write(said)
    shutil.copy2(draft.name, HERE / "copy"), os.remove(draft.name), os.replace(HERE / "copy", HERE / "answer")
    if "failed" in said: shutil.rmtree(HERE / "old")
    rows = database.execute("SELECT count(*) FROM said").fetchone()[0]
    return [(HERE / "answer").read_text(), rows, sorted(os.listdir(HERE)), sorted(os.listdir(HERE / "new"))]
"""
    data = agents.folder / "data"
    (data / "old").mkdir(parents=True)
    (data / "old" / "file").touch()
    with agents.open(STOCK + source, tools="stock", fork=fork) as agent:
        runs = [play(agent, "stock", "down") for _ in range(2)]
    seen = ["That failed.", 2, ["answer", "db", "log", "new"], ["37", "That failed."]]
    assert [json.loads(run.answer) for run in runs] == [seen] * 2
    assert sorted(path.name for path in data.rglob("*")) == ["37", "answer", "db", "file", "log", "new", "old"]
    assert ((data / "answer").read_text(), (data / "log").read_text()) == ("37", "37")
    assert sqlite3.connect(data / "db").execute("SELECT * FROM said").fetchall() == [("37",)]


@pytest.mark.parametrize(
    "change",
    [
        'open(__file__ + ".x", "w")',
        'sqlite3.connect(__file__ + ".db").execute("CREATE TABLE a (b)")',
        "os.system(f'echo > {__file__}.x')",
    ],
)
def test_a_tool_that_nobody_named_changes_nothing(agents, change):
    with pytest.raises(InputError, match="--writes save"):
        agents.check(f"import sqlite3\ndef save(): {change}\ntools = [save]\nanswer = save")
    assert not any(path.stat().st_size or path.suffix == ".x" for path in agents.folder.glob("agent.py.*"))


def test_a_model_is_asked_again_only_for_odds(agents):
    source = 'def answer(): return send("/v1/embeddings", {"model": "m", "input": "a"}), send("/list"), safely(stock)'
    for replays_models, asked in ((True, 1), (False, 1 + 2)):
        with agents.open(STOCK + source, tools="stock", replays_models=replays_models) as agent:
            agent.play()
        assert agents.reached("/v1/embeddings") == asked
    assert agents.reached("/list") == 2


def test_an_adapter_that_does_not_fit_ends_the_check(agents):
    agents.write("", "site-packages/httpx.py")
    source = """
import sys
sys.path.insert(0, os.path.dirname(__file__) + "/site-packages")
try: import httpx
except BaseException: pass
"""
    with pytest.raises(InputError, match="httpx cannot be watched"):
        agents.check(STOCK + source, function="stock", tools="stock")


def test_a_tool_on_a_websocket_runs_once(agents):
    heard = []
    source = """
    from websockets.sync.client import connect
    def price():
        with connect("ws://127.0.0.1:{port}", proxy=None) as socket:
            socket.send("fit")
            return socket.recv(timeout=5)
    def answer(): return price()
    """
    with serve(lambda peer: (heard.append(peer.recv()), peer.send("159000")), "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        result = agents.check(textwrap.dedent(source).format(port=server.socket.getsockname()[1]), tools="price")
    assert (result.runs[0].answer, heard, grid(result, "price")["down"]) == ("159000", ["fit"], "crash")
