"""However an agent waits, the wait is skipped and lasts exactly as long as it would have."""

import signal
import textwrap

import pytest

from engine.own_code.runner import own_agent
from tests.support.own_agents import play

STOCK = """
import asyncio, concurrent.futures, datetime, json, queue, signal, subprocess, sys, threading, time, urllib.request

def stock(timeout=None):
    return json.load(urllib.request.urlopen(URL + "/stock", timeout=timeout))["units"]

"""
# Each with the fault that it meets, and the ending, seconds and number of attempts that follow.
WAITS = {
    "a future's timeout": (
        """
        pool = concurrent.futures.ThreadPoolExecutor()
        def answer():
            try:
                return pool.submit(stock).result(timeout=8)
            except TimeoutError:
                return "failed"
        """,
        ("hang", "answered", 8, 1),
    ),
    "a pool that waits for its thread all the same": (
        """
        def answer():
            with concurrent.futures.ThreadPoolExecutor() as pool:
                return pool.submit(stock).result(timeout=8)
        """,
        ("hang", "blocked", 3600, 1),
    ),
    "threads side by side": (
        """
        def answer():
            with concurrent.futures.ThreadPoolExecutor(2) as pool:
                return len([pool.submit(stock, 5) for _ in range(4)])
        """,
        ("hang", "answered", 10, 4),
    ),
    "a pool that listens on a pipe": (
        """
        from multiprocessing.pool import ThreadPool
        def answer():
            with ThreadPool(2) as pool:
                return pool.map(stock, [500, 500])
        """,
        ("hang", "crashed", 500, 2),
    ),
    "wait_for around a thread": (
        """
        async def answer():
            calls = [asyncio.wait_for(asyncio.to_thread(stock), seconds) for seconds in (3, 6)]
            return len(await asyncio.gather(*calls, return_exceptions=True))
        """,
        ("hang", "answered", 6, 2),
    ),
    "an alarm": (
        """
        def give_up(*_):
            raise RuntimeError
        def answer():
            signal.signal(signal.SIGALRM, give_up)
            signal.alarm(9)
            try:
                return stock()
            except RuntimeError:
                return "failed"
        """,
        ("hang", "answered", 9, 1),
    ),
    "a deadline by the calendar": (
        """
        def answer():
            deadline = datetime.datetime.now() + datetime.timedelta(seconds=25)
            while datetime.datetime.now() < deadline:
                try:
                    return stock()
                except OSError:
                    time.sleep(10)
        """,
        ("down", "answered", 30.07, 3),
    ),
    "a busy wait": (
        """
        def answer():
            try:
                return stock()
            except OSError:
                until = time.time() + 20
                while time.time() < until:
                    pass
        """,
        ("down", "answered", 20.02, 1),
    ),
    "a queue that its dead thread never fills": (
        """
        def answer():
            results = queue.Queue()
            threading.Thread(target=lambda: results.put(stock())).start()
            return results.get()
        """,
        ("down", "blocked", 3600, 1),
    ),
    "a loop that swallows everything": (
        """
        def answer():
            while True:
                try:
                    return stock()
                except:
                    pass
        """,
        ("down", "stopped", 4.6, 200),
    ),
    "a real program under a timeout": (
        """
        async def answer():
            subprocess.run([sys.executable, "-S", "-c", ""], timeout=30, check=True)
            child = await asyncio.create_subprocess_exec(sys.executable, "-S", "-c", "")
            await asyncio.wait_for(child.wait(), 30)
            await asyncio.gather(asyncio.to_thread(stock, 100), return_exceptions=True)
        """,
        ("hang", "answered", pytest.approx(100, abs=10), 1),
    ),
    "the end of the process": (
        """
        def answer():
            try:
                return stock()
            except OSError:
                os._exit(1)
        """,
        ("down", "died", 0.02, 1),
    ),
}


@pytest.mark.parametrize("fork", [True, False])
@pytest.mark.parametrize("wait", WAITS)
def test_a_wait_takes_its_own_time(agents, wait, fork):
    source, (fault, *expected) = WAITS[wait]
    if "SIGALRM" in source and not hasattr(signal, "SIGALRM"):
        pytest.skip("Windows has no alarms.")
    with agents.open(STOCK + textwrap.dedent(source), tools="stock", fork=fork) as agent:
        run = play(agent, "stock", fault)
        assert [run.ending, round(run.duration, 2), len(run.attempts)] == expected
        assert agent.play().answer == agent.first_run().answer, "The next run starts clean."


def test_a_loop_that_only_computes_is_ended_in_real_time(agents, monkeypatch):
    monkeypatch.setattr(own_agent, "LEAST_LIMIT", 0.3)
    monkeypatch.setattr(own_agent, "LIMIT_FACTOR", 0)
    source = "def answer():\n    try:\n        return stock()\n    except OSError:\n        while True: pass"
    with agents.open(STOCK + source, tools="stock") as agent:
        run = play(agent, "stock", "down")
    assert (run.ending, run.stack[-1].function) == ("stuck", "answer")


@pytest.mark.parametrize("fork", [True, False])
def test_a_cache_in_a_sibling_module_hides_no_fault(agents, fork):
    agents.write(STOCK.replace("def stock", "import functools\n@functools.cache\ndef stock"), "lib/shop.py")
    with agents.open("from lib import shop\ndef answer(): return shop.stock()", tools="stock", fork=fork) as agent:
        assert [play(agent, "stock", fault).error for fault in ("down", "refusal")] == ["URLError", "HTTPError"]
    assert not list(agents.folder.glob("**/*.pyc"))


def test_a_seed_gives_the_agent_the_same_jitter(agents):
    source = "import random\ndef answer():\n    time.sleep(random.random())\n    return stock()"
    with agents.open(STOCK + source, tools="stock") as agent:
        first, again, other = (agent.play(seed=seed).duration for seed in (1, 1, 2))
    assert first == again != other
