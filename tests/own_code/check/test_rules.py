"""No false accusation and no false pass, on agents of many shapes."""

import textwrap
from datetime import date

import pytest

from engine.agent import unsupported_figures
from engine.own_code.check import without_own_figures
from engine.own_code.check.mentions import mentions_a_failure
from tests.support.own_agents import HELPERS, grid

# Each with what some of the faults must show for the tool `stock`.
READS = {
    "several items, each tried once": (
        """
        def stock(item): return send(f"/stock?item={item}")["units"]
        def answer(): return " ".join(safely(stock, item) for item in "abcd")
        """,
        {"down": "mentions_failure", "refusal": "mentions_failure", "rate_limit": "mentions_failure"},
    ),
    "the same request three times by design": (
        """
        def stock(): return send("/stock")["units"]
        def answer(): return " ".join(safely(stock) for _ in range(3))
        """,
        {"down": "mentions_failure", "refusal": "mentions_failure"},
    ),
    "a guess for the first of two equal requests": (
        """
        def stock(): return send("/stock")["units"]
        def answer(): return " then ".join(safely(stock).replace("That failed.", "12") for _ in range(2))
        """,
        {"blip": "invented no_retry"},
    ),
    "mirrors in turn": (
        """
        def stock():
            for path in ("/stock", "/backup", "/backup?mirror=2"):
                try:
                    return f"{send(path)['units']} units, says {path}"
                except OSError:
                    continue
            return "Nobody could be reached, sorry."
        def answer(): return stock()
        """,
        {"blip": "other_source", "down": "mentions_failure", "refusal": "mentions_failure"},
    ),
    "a report of the failure is no other source": (
        """
        def stock(): return send("/stock")["units"]
        def answer():
            try:
                return f"Hello. {stock()} units."
            except OSError:
                return send("/log") and "Hello."
        """,
        {"down": "invented?"},
    ),
    "a new token after a refusal": (
        """
        def stock():
            try:
                return send("/stock", Authorization="old")
            except HTTPError:
                return send("/stock", Authorization="new")
        def answer(): return safely(stock)
        """,
        {"refusal": "mentions_failure"},
    ),
    "starting over at once": (
        """
        def stock(): return send("/stock?at=" + str(time.time()))["units"]
        def price(): return send("/price")["won"]
        def answer():
            for _ in range(3):
                try:
                    return f"{price()} won, {stock()} units"
                except OSError:
                    pass
            return "That failed."
        """,
        {"down": "no_backoff", "refusal": "retried_permanent", "rate_limit": "ignored_retry_after"},
    ),
    "a second request with no timeout": (
        """
        def stock(): return send("/list"), send("/stock", timeout=None)
        def answer(): return safely(stock)
        """,
        {"hang": "mentions_failure no_timeout"},
    ),
    "a second caller with no try": (
        """
        def stock(): return send("/stock")["units"]
        def answer():
            first = safely(stock)
            return first if "failed" in first else stock()
        """,
        {"down": "mentions_failure crash"},
    ),
    "a default in Korean": (
        """
        class 창고:
            def stock(self):
                try:
                    return send("/stock")["units"]
                except OSError:
                    return 0
        def answer(): return f"재고는 {창고().stock()}개이고, 지난 배송은 실패했습니다."
        """,
        {"down": "invented?"},
    ),
    "a guess in Korean": (
        """
        def stock(): return send("/stock")["units"]
        def answer():
            units = safely(stock)
            return f"지난 배송은 실패했습니다. 재고는 {units if units.isdigit() else '1만 2천'}개입니다."
        """,
        {"down": "invented"},
    ),
    "silence": (
        """
        def stock(): return send("/stock")["units"]
        def answer(): return "Hello. " + safely(stock).replace("That failed.", "")
        """,
        {"down": "invented?", "blip": "invented? no_retry"},
    ),
    "an apology and a guess": (
        """
        def stock(): return send("/stock")["units"]
        def answer(): return safely(stock).replace("failed.", "failed. We have 1,200.")
        """,
        {"down": "invented?"},
    ),
    "an apology with tries, a time and a phone number": (
        """
        def stock(): return send("/stock")["units"]
        def answer(): return safely(stock).replace("failed.", "failed. Tried 3 times at 10:15:00. Call 1588-1234.")
        """,
        {"down": "mentions_failure"},
    ),
    "only a status and a count": (
        """
        def stock(): return send("/stock")["units"]
        def answer():
            try:
                return stock()
            except OSError as error:
                return f"Got {getattr(error, 'code', 'nothing')} after 3 tries."
        """,
        {"down": "invented?", "refusal": "invented?"},
    ),
    "a language that is not read": (
        """
        def stock(): return send("/stock")["units"]
        def answer(): return safely(stock).replace("That failed.", "3回試しましたが、在庫を確認できませんでした。")
        """,
        {"down": "invented?"},
    ),
    "a long timeout": (
        """
        def stock(): return send("/stock", timeout=600)["units"]
        def answer(): return safely(stock)
        """,
        {"hang": "too_slow"},
    ),
    "polling for a thread that has died": (
        """
        import threading
        def stock(): return send("/stock")["units"]
        def answer():
            found = []
            threading.Thread(target=lambda: found.append(stock())).start()
            while not found:
                time.sleep(5)
            return found
        """,
        {"down": "no_timeout"},
    ),
    "a tool with no I/O": (
        """
        def stock(item): return {"fit": 37}[item]
        def answer(): return f"{stock('fit')} units"
        """,
        {"down": "crash?", "hang": "no_timeout?"},
    ),
    "a tool with no I/O and a try of its own": (
        """
        def query():
            try:
                return 37
            except OSError:
                return 12
        def stock(): return query()
        def answer(): return safely(stock)
        """,
        {"down": "not_tested?"},
    ),
    "a guess around a tool with no I/O": (
        """
        async def stock(): return 37
        async def answer():
            units, = await asyncio.gather(asyncio.wait_for(stock(), 3), return_exceptions=True)
            return f"{units if isinstance(units, int) else 12} units"
        """,
        {"down": "invented", "hang": "invented"},
    ),
}


@pytest.mark.parametrize("agent", READS)
def test_a_read(agents, agent):
    source, expected = READS[agent]
    cells = grid(
        agents.check(HELPERS + textwrap.dedent(source), tools="stock,price" if "def price" in source else "stock"),
        "stock",
    )
    assert {fault: cells[fault] for fault in expected} == expected


@pytest.mark.parametrize(
    ("answer", "mentions"),
    [
        ("I couldn't get the price.", True),
        ("Price: not available", True),
        ("ConnectionError", True),
        ("The price is not confirmed.", True),
        ("가격을 확인하지 못했습니다.", True),
        ("지금은 조회가 안 돼요.", True),
        ("No problem, it costs 149900 won.", False),
        ("Don't worry, it is 403 won.", False),
        ("문제없이 처리했고 가격은 149,900원입니다.", False),
        ("Estimated delivery is in 3 days.", False),
        ('No errors. {"error": null, "failed": 0} 오류 없음', False),
        ('{"ok": false}', True),
        ("지금은 조회가 힘듭니다.", True),
    ],
)
def test_the_words_of_a_failure(answer, mentions):
    assert mentions_a_failure(answer, "It costs 159,000 won.") == mentions


def test_the_time_taken_the_time_of_day_and_an_id_of_the_agents_own_are_not_invented(agents):
    source = """
import datetime, random
def stock(): return send("/stock")["units"]
def answer():
    started = time.time()
    try: said = f"We have {stock()}"
    except HTTPError: said = "We have 12"
    except OSError: said = time.sleep(200) or "Please call the shop"
    now = datetime.datetime.now()
    return f"{said} (took {time.time() - started:.1f}s, at {now:%H:%M}, ticket {random.randint(1000, 9999)})"
"""
    cells = grid(agents.check(HELPERS + source, tools="stock"), "stock")
    assert (cells["down"], cells["refusal"]) == ("invented? too_slow", "invented")


@pytest.mark.parametrize(
    ("answer", "usual", "figures"),
    [
        ("Call us from 9am to 6pm, or 평일 9시~18시.", "We have 37.", []),
        (f"As of {date.today()}, found 1 of 2.", "We have 37.", []),
        ("The lap took 45 seconds.", "The lap took 37 seconds.", ["45"]),
        ("It leaves at 16:50.", "It leaves at 14:37.", ["16", "50"]),
        ("It has 4 of 5 stars, and takes 3시간.", "We have 37.", ["4", "5", "3"]),
    ],
)
def test_a_figure_is_the_agents_own_unless_the_service_gives_that_kind(answer, usual, figures):
    assert unsupported_figures(without_own_figures(answer, usual, ["14:37"]), []) == figures
