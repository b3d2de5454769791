import pytest

from engine.inputs import InputError
from engine.storm import (
    STRATEGIES,
    WorkLimit,
    compare_strategies,
    make_storm,
    race_sentence,
    run_contention,
    strategies_sentence,
)
from engine.storm.contention import write_times
from engine.text import render


def race(clients, trials, jitter="none", base_delay=0.01):
    retry = {"jitter": jitter, "base_delay": base_delay, "max_delay": 2}
    return make_storm({"model": "contention", "clients": clients, "trials": trials, "retry": retry})


@pytest.mark.parametrize(
    ("jitter", "base_delay", "calls", "duration"),
    [
        ("none", 0, 50.7, 0.379),
        ("none", 0.01, 50.8, 3.43),
        ("equal", 0.01, 42.5, 0.724),
        ("full", 0.01, 39.1, 0.466),
        ("decorrelated", 0.005, 37.7, 0.437),
    ],
)
def test_ten_clients_match_the_aws_simulator(jitter, base_delay, calls, duration):
    result = run_contention(race(10, 1000, jitter, base_delay))
    assert result.calls == pytest.approx(calls, rel=0.02)
    assert result.duration == pytest.approx(duration, rel=0.06)


def test_a_lone_client_makes_one_call_of_four_legs():
    result = run_contention(race(1, 500))
    assert (result.calls, result.duration) == (1, pytest.approx(0.04, rel=0.02))
    assert "A lone client made one call" in render(race_sentence(1, result), "en")


def test_write_times_are_those_of_the_first_trial():
    times = write_times(race(30, 50))
    assert times == sorted(times)
    assert len(times) == run_contention(race(30, 1)).calls


def test_a_comparison_has_every_strategy_and_crowd_on_one_time_axis():
    comparison = compare_strategies(race(50, 3))
    assert list(comparison.races) == list(STRATEGIES)
    assert list(comparison.races["full"]) == [1, 10, 20, 30, 40, 50]
    assert comparison.races["full"][50] == run_contention(race(50, 3, "full"))
    assert len({arrivals.width for arrivals in comparison.arrivals.values()}) == 1
    plain = comparison.arrivals["none"]
    assert plain.later > 0
    assert sum(plain.counts) + plain.later == len(write_times(race(50, 3)))


def test_work_known_to_be_too_much_is_refused_before_it_starts():
    work_limit = WorkLimit(1000)
    with pytest.raises(InputError, match="about 10,000 attempts"):
        run_contention(race(100, 100), work_limit)
    assert work_limit.left == 1000


def test_work_that_turns_out_too_much_is_stopped_at_the_limit():
    with pytest.raises(InputError, match="stopped at the limit of 1,000"):
        run_contention(race(100, 1), WorkLimit(1000))


def test_the_first_trials_show_that_the_rest_will_not_fit():
    work_limit = WorkLimit()
    with pytest.raises(InputError, match="This needs about"):
        run_contention(race(100, 10_000), work_limit)
    assert work_limit.limit - work_limit.left < 20_000


def test_a_win_for_not_waiting_comes_with_its_reason():
    races = {strategy: by_crowd[50] for strategy, by_crowd in compare_strategies(race(50, 3)).races.items()}
    assert "a real one would slow down" in render(strategies_sentence(races), "en")
