import contextlib
import itertools
import random
import time
from email.utils import formatdate

import pytest
import tenacity

from engine.agent import run
from engine.resilience import Policy, RateLimitError, requested_wait
from tests.support.scenarios import always, column, scenario


def tenacitys_waits(attempts, wait):
    def fail():
        raise ConnectionError

    waits = []
    with contextlib.suppress(tenacity.RetryError):
        tenacity.Retrying(stop=tenacity.stop_after_attempt(attempts), wait=wait, sleep=waits.append)(fail)
    return waits


@pytest.mark.parametrize(("attempts", "multiplier"), list(itertools.product([1, 2, 5, 50], [1, 1.5, 2, 10])))
def test_a_run_waits_exactly_as_tenacity_does(attempts, multiplier):
    for base_delay, max_delay in [(0, 30), (0.1, 30), (1.5, 4), (5, 2), (1, 86_400)]:
        retry = {"attempts": attempts, "base_delay": base_delay, "multiplier": multiplier, "max_delay": max_delay}
        *waits, last = column(run(scenario(search_web=always("connection"), **retry)), "search_web", "wait")
        oracle = tenacity.wait_exponential(multiplier=base_delay, exp_base=multiplier, max=max_delay)
        assert (waits, last) == (pytest.approx(tenacitys_waits(attempts, oracle)), None)


@pytest.mark.parametrize("draw", [0, 0.25, 0.999])
def test_full_jitter_is_tenacitys_for_the_same_draw(monkeypatch, draw):
    monkeypatch.setattr(random, "uniform", lambda low, high: low + draw * (high - low))
    policy = Policy(attempts=9, base_delay=0.5, max_delay=20, jitter="full")
    oracle = tenacitys_waits(9, tenacity.wait_random_exponential(multiplier=0.5, max=20))
    assert [policy.wait(attempt, draw) for attempt in range(1, 9)] == pytest.approx(oracle)


def test_equal_jitter_keeps_half_of_the_wait():
    assert [Policy(base_delay=2, jitter="equal").wait(2, draw) for draw in (0, 0.5, 1)] == [2, 3, 4]


def test_decorrelated_jitter_draws_from_the_base_to_three_times_the_previous_wait():
    policy = Policy(base_delay=1, max_delay=10, jitter="decorrelated")
    assert [policy.wait(1, draw) for draw in (0, 1)] == [1, 3]
    assert [policy.wait(2, draw, previous_wait=5) for draw in (0, 0.5, 1)] == [1, 8, 10]


@pytest.mark.parametrize("jitter", ["full", "equal", "decorrelated"])
def test_jitter_at_the_cap_stays_under_it_and_is_still_spread_out(jitter):
    trace = run(scenario(search_web=always("connection"), attempts=50, max_delay=4, jitter=jitter))
    waits = column(trace, "search_web", "wait")[10:-1]
    assert max(waits) <= 4 and len(set(waits)) > 10


def test_a_very_high_attempt_number_gives_the_cap_and_no_overflow():
    assert (Policy().backoff(10**6), Policy(base_delay=0).backoff(10**6)) == (30, 0)


@pytest.mark.parametrize(
    ("facts", "decision"),
    [
        ({"attempt": 1}, 1),
        ({"attempt": 1, "retryable": False}, "permanent"),
        ({"attempt": 3}, "attempts"),
        ({"attempt": 1, "retry_after": 0.2}, 1),
        ({"attempt": 1, "retry_after": 5}, 5),
        ({"attempt": 1, "retry_after": 5.1}, "retry_after"),
        ({"attempt": 1, "elapsed": 8.9}, 1),
        ({"attempt": 1, "elapsed": 9}, "deadline"),
        ({"attempt": 1, "elapsed": 6, "retry_after": 4}, "deadline"),
    ],
)
def test_the_decision_is_a_wait_or_the_reason_to_give_up(facts, decision):
    assert Policy(base_delay=1, max_delay=5, deadline=10).decide(**facts) == decision


@pytest.mark.parametrize(("asked", "seconds"), [(7, 7), (0, 0), ("120", 120), (" 1.5 ", 1.5)])
def test_retry_after_is_a_number_or_the_headers_text(asked, seconds):
    assert requested_wait(RateLimitError(retry_after=asked)) == seconds


def test_retry_after_may_be_a_date(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    assert requested_wait(RateLimitError(retry_after=formatdate(1_800_000_060, usegmt=True))) == 60
    assert requested_wait(RateLimitError(retry_after="Wed, 21 Oct 2015 07:28:00 GMT")) == 0


@pytest.mark.parametrize("asked", [None, -1, float("nan"), "", "soon", "nan", "1 Jan 99999 00:00 GMT", [1]])
def test_a_senseless_retry_after_is_ignored(asked):
    assert requested_wait(RateLimitError(retry_after=asked)) is None
