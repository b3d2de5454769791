import pytest

from engine.storm.cures import Breaker
from engine.storm.settings import BreakerSettings


@pytest.fixture
def breaker():
    return Breaker(BreakerSettings(failure_ratio=0.5, window=10, min_attempts=4, open_for=5))


def report(breaker, now, *results):
    for ok in results:
        breaker.record(breaker.admit(now), now, ok=ok)


def trip(breaker, now):
    report(breaker, now, False, False, False, False)


def test_it_stays_closed_until_it_has_seen_enough(breaker):
    report(breaker, 0, False, False, False)
    assert breaker.state(0) == "closed"
    report(breaker, 0, False)
    assert breaker.state(0) == "open"


def test_it_opens_when_the_share_of_failures_reaches_the_ratio(breaker):
    report(breaker, 0, True, True, True, False, False)
    assert breaker.state(0) == "closed"
    report(breaker, 0, False)
    assert breaker.state(0) == "open"


def test_failures_count_inside_the_window(breaker):
    report(breaker, 0, False, False, False)
    report(breaker, 9.9, False)
    assert breaker.state(9.9) == "open"


def test_failures_older_than_the_window_are_forgotten(breaker):
    report(breaker, 0, False, False, False)
    report(breaker, 10, False)
    assert breaker.state(10) == "closed"


def test_old_successes_do_not_hide_new_failures(breaker):
    report(breaker, 0, *[True] * 100)
    trip(breaker, 10)
    assert breaker.state(10) == "open"


def test_open_admits_nothing_until_the_break_is_over(breaker):
    trip(breaker, 1)
    assert breaker.admit(5.999) is None
    assert breaker.state(6) == "half_open"


def test_half_open_admits_one_probe(breaker):
    trip(breaker, 1)
    assert [breaker.admit(now) is not None for now in (6, 6, 60)] == [True, False, False]


def test_a_good_probe_closes_it_with_a_clean_slate(breaker):
    trip(breaker, 1)
    report(breaker, 6, True, False, False, False)
    assert breaker.state(6) == "closed"


def test_a_failed_probe_opens_it_for_a_whole_new_break(breaker):
    trip(breaker, 1)
    breaker.record(breaker.admit(6), 7, ok=False)
    assert (breaker.state(11.9), breaker.state(12)) == ("open", "half_open")


@pytest.mark.parametrize("ok", [True, False])
def test_a_straggler_is_not_taken_for_the_probe(breaker, ok):
    straggler = breaker.admit(0)
    trip(breaker, 1)
    breaker.admit(6)
    breaker.record(straggler, 6.5, ok=ok)
    assert breaker.state(6.5) == "half_open"


def test_phases_cover_the_run_and_a_break_ends_on_time_without_traffic(breaker):
    trip(breaker, 1)
    report(breaker, 8, True)
    trip(breaker, 9)
    assert breaker.phases(20) == [
        ("closed", 0, 1),
        ("open", 1, 6),
        ("half_open", 6, 8),
        ("closed", 8, 9),
        ("open", 9, 14),
        ("half_open", 14, 20),
    ]
