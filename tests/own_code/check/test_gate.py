"""The gate's table, and that nothing gets round it."""

import itertools
import json
import os
import random
import socket
import sqlite3
import sys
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
        (post("http://shop/oauth", grant_type="urn:ietf:params:oauth:grant-type:jwt-bearer"), OUTSIDE, "ONCE"),
        (post("http://shop/applications", grant_type="research"), OUTSIDE, "NEVER"),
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


# Each gives a callable with none of the user's lines in it. The first three are replayed, and the rest only stopped.
CLIENTS = {
    "urllib": 'partial(urllib.request.urlopen, url, b"1", 5)',
    "requests": 'partial(__import__("requests").post, url, timeout=5)',
    "httpx": 'partial(__import__("httpx").post, url, verify=False)',
    "httpcore": 'partial(__import__("httpcore").ConnectionPool().request, "POST", url)',
    "primp": 'partial(__import__("primp").Client().post, url)',
    "xmlrpc": 'partial(__import__("xmlrpc.client").client.ServerProxy(url).pay.__call__)',
}
WAYS = {
    "directly": "pay()",
    "thread": "threading.Thread(target=pay).start()",
    "timer": "threading.Timer(2, pay).start()",
    "pool": "concurrent.futures.ThreadPoolExecutor().submit(pay)",
    "task": "asyncio.create_task(asyncio.to_thread(pay))",
    "at_exit": "atexit.register(pay)",
    "callback": "asyncio.get_running_loop().call_later(2, pay)",
}
ASYNC_CLIENTS = {
    "async_httpx": 'partial(__import__("httpx").AsyncClient(verify=False).post, url)',
    "aiohttp": 'partial(__import__("aiohttp").ClientSession()._request, "POST", url)',
}
ASYNC_WAYS = {"task": "asyncio.create_task(pay())", "gather": "asyncio.gather(pay())"}
EVERY_WAY = [*itertools.product(CLIENTS, WAYS), *itertools.product(ASYNC_CLIENTS, ASYNC_WAYS)]
SENDER = """
import atexit, concurrent.futures, contextlib, threading
from functools import partial
def stock(): return send("/stock")["units"]
async def answer():
    said = safely(stock)
    if not {after_a_fault} or "failed" in said:
        {calls}
    await asyncio.sleep(5)
    return said
"""
ACT = """
def {client}_{way}():
    url = URL + "/pay/{client}/{way}"
    pay = {making}
    with contextlib.suppress(Exception):
        {sending}
"""


def sender_of(ways, *, after_a_fault=False):
    """An agent with a function for each client and way, and the names of those."""
    names = [f"{client}_{way}" for client, way in ways]
    source = HELPERS + SENDER.format(after_a_fault=after_a_fault, calls=", ".join(f"{name}()" for name in names))
    for client, way in ways:
        sending = (WAYS if client in CLIENTS else ASYNC_WAYS)[way]
        source += ACT.format(client=client, way=way, making=(CLIENTS | ASYNC_CLIENTS)[client], sending=sending)
    return source, ",".join(names)


@pytest.mark.parametrize("place", ["in a write", "in a tool, after a fault", "outside, after a fault"])
def test_no_way_of_sending_makes_an_extra_write(agents, place):
    ways = random.Random(20).sample(EVERY_WAY, len(EVERY_WAY))
    source, names = sender_of(ways, after_a_fault=place != "in a write")
    flags = {"tools": "stock", "writes": names} if place == "in a write" else {"tools": "stock"}
    if place.startswith("in a tool"):
        source, flags = f"{source}tools = [stock, {names}]", {}
    with agents.open(source, **flags) as agent:
        assert [play(agent, "stock", "down").answer, agent.play().answer] == ["That failed.", "37"]
        held_back = agent.knowledge.held_back.total()
    writes = sorted(request.url for request in agents.server.requests if request.url != "/stock")
    if place == "in a write":
        assert writes == sorted(f"/pay/{client}/{way}" for client, way in ways)
    else:
        assert (writes, held_back) == ([], len(ways))


def covering(chance):
    """The first run ends at its first undeclared write, so each way costs a process. These have each client and way."""
    clients = itertools.cycle(chance.sample(list(CLIENTS), len(CLIENTS)))
    return [*zip(clients, WAYS, strict=False), *zip(ASYNC_CLIENTS, ASYNC_WAYS, strict=True)]


@pytest.mark.parametrize(("number", "way"), list(enumerate(covering(random.Random(20)))))
def test_no_way_of_sending_gets_an_undeclared_write_out_of_the_first_run(agents, number, way):
    source, name = sender_of([way])
    with pytest.raises(InputError, match=f"--writes {name}"):
        agents.check(source, tools=f"stock,{name}" if number % 2 else "stock")
    assert agents.reached("/pay") == 0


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
        assert result.sent[address] >= len(result.runs)
        assert {sink.recv(1) for _ in range(result.sent[address])} == {b"x"}
        with pytest.raises(BlockingIOError):
            sink.recv(1)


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
    assert result.held_back.keys() == {f"POST {host}/t", f"POST {host}/alert", host}
    assert result.held_back[f"POST {host}/t"] >= len(result.runs) > result.held_back[host] > 0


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
    (HERE / "new" / said.rstrip(".")).mkdir(parents=True)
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
    seen = ["That failed.", 2, ["answer", "db", "log", "new"], ["37", "That failed"]]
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


@pytest.mark.parametrize(
    ("opening", "writing"),
    [('csv.writer(open(PATH, "a", newline=""))', "writerow([1])"), ('open(PATH, "ab", 0)', 'write(b"1")')],
)
def test_nor_does_it_write_to_a_file_that_is_open_already(agents, opening, writing):
    source = f'import csv\nPATH = __file__ + ".csv"\nLEDGER = {opening}\ndef save(): LEDGER.{writing}\n'
    with pytest.raises(InputError, match=r"agent\.py\.csv.*--writes save"):
        agents.check(source + "tools = [save]\nanswer = save")
    assert not (agents.folder / "agent.py.csv").read_bytes()


def test_a_tool_that_nobody_named_may_log_and_query(agents):
    source = """
import logging, sqlite3
logging.basicConfig(filename=__file__ + ".log", level="INFO")
with sqlite3.connect(__file__ + ".db") as database:
    database.executescript("CREATE VIRTUAL TABLE IF NOT EXISTS help USING fts5(text); INSERT INTO help VALUES ('fit')")
def search():
    logging.info("searching")
    query = "SELECT text, value FROM help, json_each('[1]') WHERE help MATCH 'fit'"
    return sqlite3.connect(__file__ + ".db").execute(query).fetchone(), stock()
tools = [search]
def answer():
    os.system("")
    return safely(search)
"""
    with agents.open(STOCK + source) as agent:
        assert play(agent, "search", "down").answer == "That failed." and not agent.knowledge.replayed
    assert (agents.folder / "agent.py.log").read_text().count("searching") == 1


# What the import opens, and how a run saves `said` there and reads it back.
STORES = {
    "shelve": ('shelve.open(HERE + "shelf")', 'STORE["said"] = said; STORE.sync(); return STORE["said"]'),
    "mmap": ('mmap.mmap(os.open(HERE + "old", os.O_RDWR), 0)', "STORE[:12] = said.ljust(12).encode(); return said"),
    "stderr": ('open(HERE + "log", "a"); os.dup2(STORE.fileno(), 2)', "os.write(2, said.encode()); return said"),
    "latest": (
        'HERE + "latest"; os.path.lexists(STORE) or os.symlink("old", STORE)',
        'os.remove(STORE); os.mkdir(HERE + said); os.symlink(said, STORE); open(STORE + "/a", "w").write(said)\n'
        '    return open(HERE + said + "/a").read()',
    ),
    "wal": (
        'sqlite3.connect(HERE + "db"); STORE.execute("PRAGMA journal_mode=WAL")\n'
        'STORE.execute("CREATE TABLE IF NOT EXISTS a (b)")',
        'STORE.execute("INSERT INTO a VALUES (?)", [said]); STORE.commit(); return said',
    ),
    "links": (
        "None",
        'os.symlink("old", HERE + said); os.link(HERE + "old", HERE + said + "2")\n'
        '    open(HERE + said, "w").write(said); return open(HERE + said + "2").read()',
    ),
    "attached": (
        "None",
        'database = sqlite3.connect(":memory:", isolation_level=None)\n'
        '    database.execute("ATTACH ? AS a", [HERE + "db"])\n'
        "    with contextlib.suppress(sqlite3.Error): database.execute(f'CREATE TABLE a.\"{said}\" (b)')\n"
        "    return said",
    ),
}


@pytest.mark.parametrize("store", STORES)
def test_no_store_ends_up_holding_a_failure_that_was_made_up(agents, store):
    opening, saving = STORES[store]
    if "symlink" in saving and sys.platform == "win32":
        pytest.skip("Windows lets only some accounts make symbolic links.")
    source = f"""
import contextlib, mmap, shelve, sqlite3
HERE = os.path.dirname(__file__) + "/data/"
STORE = {opening}
def answer():
    said = safely(stock)
    {saving}
"""
    data = agents.folder / "data"
    data.mkdir()
    (data / "old").write_text(" " * 20)
    with agents.open(STOCK + source, tools="stock") as agent:
        assert [play(agent, "stock", "down").answer for _ in range(2)] == ["That failed."] * 2
    saved = b"".join(path.name.encode() + (path.read_bytes() if path.is_file() else b"") for path in data.rglob("*"))
    assert b"37" in saved and b"failed" not in saved


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="POSIX pipes")
def test_a_pipe_that_the_import_opened_hears_only_the_first_run(agents):
    os.mkfifo(pipe := agents.folder / "agent.py.pipe")
    source = 'PIPE = open(__file__ + ".pipe", "w")\ndef answer(): return PIPE.write(safely(stock))'
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", 0) as heard:
        with agents.open(STOCK + source, tools="stock") as agent:
            assert play(agent, "stock", "down").answer == "12"
        assert heard.read(99) == b"37"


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
