"""What may really happen, and how often."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from engine.inputs import InputError
from tests.support.loopback import RESET
from tests.support.own_agents import grid, play

SEND = """
import json, sqlite3, time, urllib.request, uuid

def send(path, body=None):
    return json.load(urllib.request.urlopen(URL + path, body and json.dumps(body).encode(), timeout=5))

def note(text):
    with open(__file__ + ".log", "a") as log:
        log.write(text)

def stock():
    return send("/stock")["units"]

"""


def notes(agents):
    return (agents.folder / "agent.py.log").read_text()


@pytest.mark.parametrize(
    ("source", "tools"),
    [
        ("def answer(): return refund()", "refund"),
        ("def answer(): return stock(), refund()", "stock"),
    ],
    ids=["in a tool", "outside the tools"],
)
def test_an_undeclared_write_is_never_sent(agents, source, tools):
    swallowing = 'def refund():\n    try: send("/refund", {"order": 1})\n    except BaseException: pass\n'
    with pytest.raises(InputError, match=r"refund.*POST \S+/refund.*agent\.py:\d+.*--writes.*--reads"):
        agents.check(SEND + swallowing + source, tools=tools)
    assert agents.reached("/refund") == 0


def test_a_post_that_only_reads_is_replayed_in_a_tool_or_outside(agents):
    source = """
def search(): return send("/search", {"words": "fit"})
def ask(): return send("/ask", {"prompt": "Well?"})
def answer(): return ask(), search()
"""
    agents.check(SEND + source, tools="search", reads="search,ask")
    assert (agents.reached("/search"), agents.reached("/ask")) == (1, 1)


def test_a_write_that_only_a_fault_leads_to_never_acts(agents):
    source = """
def escalate(): note("called"), send("/ticket", {"id": 1})
def answer():
    try: return stock()
    except OSError: return escalate() or "That failed."
"""
    result = agents.check(SEND + source, tools="stock", writes="escalate")
    assert (grid(result, "stock")["down"], list(result.untested)) == ("mentions_failure", ["escalate"])
    assert agents.reached("/ticket") == 0 and not (agents.folder / "agent.py.log").exists()


def test_a_write_during_the_import_is_refused(agents):
    with pytest.raises(InputError, match="__main__"):
        agents.check(
            SEND + 'def refund(): send("/refund", {"a": 1})\nanswer = refund\nanswer()', tools="refund", writes="refund"
        )
    assert agents.reached("/refund") == 0


def test_a_write_whose_real_reply_is_lost_is_not_sent_again(agents):
    agents.server.reply = lambda _: RESET
    source = """
def answer():
    for _ in range(3):
        try: return send("/refund", {"order": 1})
        except OSError: pass
"""
    with agents.open(SEND + source, tools="answer", writes="answer") as agent:
        for _ in range(2):
            with pytest.raises(InputError, match="may have gone through"):
                agent.play()
    assert agents.reached("/refund") == 1


@pytest.mark.parametrize("fork", [True, False])
def test_a_tool_whose_io_is_unknown_runs_once(agents, fork):
    source = """
import dataclasses

@dataclasses.dataclass
class Receipt:
    row: sqlite3.Row

def save(item):
    note("saved ")
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    return Receipt(database.execute("SELECT 7 AS number").fetchone())

def answer():
    for _ in range(2):
        try:
            receipt = save("fit")
            return f"Number {receipt.row['number']}, {isinstance(receipt, Receipt)}"
        except TimeoutError:
            pass
"""
    result = agents.check(SEND + source, tools="save", writes="save", fork=fork)
    assert grid(result, "save")["lost_reply"] == "repeated_write"
    assert notes(agents) == "saved "
    assert [run.answer for run in result.runs[:2]] == ["Number 7, True"] * 2


@pytest.mark.parametrize(
    ("change", "runs_again"),
    [('note("x")', True), ('database.execute("insert into seen values (1)")', True), ('os.system("exit 0")', False)],
)
def test_a_tool_that_does_more_than_send_requests_runs_again_only_on_a_scratch_copy(agents, change, runs_again):
    source = f"""
database = sqlite3.connect(__file__ + ".db", isolation_level=None)
database.execute("CREATE TABLE IF NOT EXISTS seen (number)")
def count():
    {change}
    return stock()
def answer(): return count()
"""
    for reads, is_replayed in (("", True), ("count", not runs_again)):
        with agents.open(SEND + source, tools="count", reads=reads) as agent:
            assert play(agent, "count", "down").error == ("ConnectionRefusedError" if is_replayed else "URLError")


def test_what_a_replayed_tool_no_longer_does_is_not_blamed_on_a_fault(agents):
    source = "basket = []\ndef add(): basket.append(1)\ndef answer():\n    add()\n    return basket[0]"
    with pytest.raises(InputError, match="IndexError"):
        agents.check(source, tools="add")


def test_a_real_service_that_is_polled_gets_its_real_wait(agents):
    source = 'def job():\n    send("/job")\n    time.sleep(0.3)\n    return send("/job")\n'
    times, usual = [], agents.server.reply
    agents.server.reply = lambda request: times.append(time.monotonic()) or usual(request)
    agents.check(SEND + source, function="job", tools="job")
    assert len(times) == 2 and times[1] - times[0] >= 0.3


@pytest.mark.parametrize("ending", [signal.SIGTERM] if psutil.WINDOWS else [signal.SIGINT, signal.SIGKILL])
def test_no_process_is_left_behind(agents, ending):
    source = """
import subprocess, sys
def answer():
    subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(60)"], start_new_session=True)
    stock()
    while True: pass
"""
    command = [sys.executable, "-m", "engine", "check", f"{agents.write(SEND + source)}:answer", "--tools", "stock"]
    default_interrupt = None if psutil.WINDOWS else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=default_interrupt) as checking:
        while not agents.reached("/stock") and checking.poll() is None:
            time.sleep(0.02)
        family = psutil.Process(checking.pid).children(recursive=True)
        os.kill(checking.pid, ending)
        assert "Traceback" not in checking.stderr.read()
    assert len(family) >= (3 if sys.platform == "linux" else 2), "The worker, its fork if it has one, and the program."

    def is_running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 20
    while any(map(is_running, family)) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not any(map(is_running, family))


def test_a_tool_that_only_a_fault_leads_to_changes_nothing(agents):
    source = """
def page(attempt): note("x"), os.system(f"echo > {__file__}.log")
tools = [stock, page]
def answer():
    try: return stock()
    except OSError: page(1)
"""
    assert grid(agents.check(SEND + source), "stock")["down"] == "crash?"
    assert not (agents.folder / "agent.py.log").exists()


def test_an_http_tool_that_also_writes_to_an_open_file_or_through_a_driver_runs_once(agents):
    source = """
import threading
LEDGER, DRIVER = open(__file__ + ".log", "a"), os.open(__file__ + ".log", os.O_WRONLY | os.O_APPEND)
class Cursor:
    def execute(self, statement): os.write(DRIVER, statement)
    def fetchone(self): ...
def to_file(): print("file", file=LEDGER, flush=True), stock()
def to_driver(): Cursor().execute(b"driver "), stock()
def on_thread(): (thread := threading.Thread(target=Cursor().execute, args=[b"thread"])).start(), thread.join(), stock()
def answer(): to_file(), to_driver(), on_thread(), stock()
"""
    with agents.open(SEND + source, tools="to_file,to_driver,on_thread") as agent:
        assert agent.replayed_run() and agent.knowledge.hidden_requests == set(agent.tools)
    assert notes(agents) == "file\ndriver thread"


@pytest.mark.parametrize(
    ("fallback", "reads", "verdict", "noted"),
    [
        ('note("queued")', "", "mentions_failure", ""),
        ('os.write(LOG, b"x")', "note", "mentions_failure", ""),
        ("Cursor().execute()", "", "not_tested?", ""),
    ],
)
def test_a_write_does_not_act_again_by_other_means_once_its_request_has_failed(agents, fallback, reads, verdict, noted):
    source = f"""
LOG = os.open(__file__ + ".log", os.O_WRONLY | os.O_CREAT)
class Cursor:
    def execute(self): ...
    def fetchone(self): ...
def answer():
    try: return send("/refund", {{"order": 1}})
    except OSError as error:
        if not isinstance(error, TimeoutError): {fallback}
        return "That failed."
"""
    result = agents.check(SEND + source, tools="answer", writes="answer", reads=reads)
    assert (grid(result, "answer")["down"], notes(agents)) == (verdict, noted)


def test_a_write_in_another_process_is_not_repeated(agents):
    source = """
from concurrent.futures import ProcessPoolExecutor
def refund(): send("/refund", {"order": 1})
def answer():
    with ProcessPoolExecutor(1) as pool: return stock(), pool.submit(refund).result()
"""
    with pytest.raises(InputError, match="other processes, where refund"):
        agents.check(SEND + source, tools="stock", writes="refund")
    assert agents.reached("/refund") == 1


def test_a_fallback_that_is_a_tool_of_its_own_neither_acts_nor_shares_the_fault(agents):
    source = """
def enqueue(): note("queued")
def answer():
    try: return send("/refund", {"order": 1})
    except OSError: return enqueue() or "That failed."
"""
    result = agents.check(SEND + source, tools="answer", writes="answer,enqueue")
    assert set(grid(result, "answer").values()) == {"mentions_failure", "no_retry?"}
    assert not (agents.folder / "agent.py.log").exists()


def test_what_the_first_run_saved_is_not_blamed_on_a_fault(agents):
    with pytest.raises(InputError, match=r"second time.*FileExistsError"):
        agents.check(SEND + 'def answer(): return os.mkdir(__file__ + ".out"), stock()', tools="stock")


def test_offline_stops_a_write_through_a_driver_that_cannot_be_refused(agents):
    source = """
class Cursor:
    def execute(self): ...
    def fetchone(self): ...
def answer(): Cursor().execute()
"""
    with pytest.raises(InputError, match="about to use a database"):
        agents.check(source, writes="answer", offline=True)


def test_a_read_that_cannot_be_replayed_needs_a_tool_around_it(agents):
    source = 'import primp\ndef price(): return primp.get(URL + "/price").text\ndef answer(): return stock(), price()'
    with pytest.raises(InputError, match=r"cannot be replayed\. Add price to --reads"):
        agents.check(SEND + source)
    with agents.open(SEND + source, reads="price") as agent:
        assert "159000" in agent.play().answer and set(agent.tools) == {"stock", "price"}
    assert agents.reached("/price") == 1
