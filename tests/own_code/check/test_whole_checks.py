"""From an agent's code to its grid, where the way in which a run is recorded bears on the verdict."""

import textwrap

import pytest

from tests.support.own_agents import HELPERS, grid

# Each with what some of the faults must show for the tool `stock`.
READS = {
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


RETRIED_WRITE = """
def refund():
    key = str(uuid.uuid4())
    for wait in (8, 16):
        try:
            return {request}
        except OSError:
            time.sleep(wait)
    raise OSError

def answer():
    return "Refunded." if safely(refund) != "That failed." else "The refund failed."
"""


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ('send("/refund", {"order": 1})', "repeated_write"),
        ('send("/refund", {"order": 1}, **{"Idempotency-Key": key})', "recovered"),
        ('send("/refund")', "repeated_write"),
    ],
)
def test_a_write_that_is_sent_again(agents, request_, expected):
    result = agents.check(HELPERS + RETRIED_WRITE.format(request=request_), tools="refund", writes="refund")
    assert (grid(result, "refund")["lost_reply"], agents.reached("/refund")) == (expected, 1)
    assert grid(result, "refund")["blip"] == "recovered"


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ('send("/status")["done"] or send("/refund", {"order": 1})', "crash?"),
        ('send("/status")["done"] or send("/refund", {"order": 1}) and send("/status")', "went_through"),
    ],
)
def test_a_write_is_told_whether_it_went_through_only_if_the_first_run_asked(agents, request_, expected):
    usual = agents.server.reply

    def reply(request):
        response = usual(request)
        response.body = {"done": agents.reached("/refund") > 0}
        return response

    agents.server.reply = reply
    result = agents.check(HELPERS + RETRIED_WRITE.format(request=request_), tools="refund", writes="refund")
    assert (grid(result, "refund")["lost_reply"], agents.reached("/refund")) == (expected, 1)
    assert agents.reached("/status") == request_.count("/status")


def test_a_write_in_the_background_is_still_judged(agents):
    source = """
import threading
def refund(): send("/refund", {"order": 1})
def answer():
    threading.Thread(target=refund).start()
    return f"Refunded, ticket {uuid.uuid4()}."
"""
    assert grid(agents.check(HELPERS + source, tools="refund", writes="refund"), "refund")["down"] == "false_success"


@pytest.mark.parametrize(
    ("returned", "expected"),
    [
        ("Result(safely(refund))", "mentions_failure"),
        ("print(safely(refund))", "mentions_failure"),
        ("safely(refund) and None", "false_success?"),
    ],
)
def test_an_answer_that_is_not_text_claims_no_success(agents, returned, expected):
    source = f"""
class Result:
    def __init__(self, outcome): self.outcome = outcome
def refund(): send("/refund", {{"order": 1}})
def answer(): return {returned}
"""
    assert grid(agents.check(HELPERS + source, tools="refund", writes="refund"), "refund")["down"] == expected
