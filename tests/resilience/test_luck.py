import math
import statistics

import pytest

from engine.agent import Agent, run
from engine.resilience import Faults, Luck, Purpose, new_seed, scramble
from tests.support.scenarios import column, scenario

FLAKY = {"failure_probability": 0.6, "latency_spread": 0.5}


def test_the_hash_is_splitmix64():
    assert scramble(0x9E3779B97F4A7C15) == 0xE220A8397B1DCDAF


def test_the_draws_never_change_because_saved_files_and_links_rely_on_them():
    assert [Luck(0, "tool:search_web").uniform(1, purpose) for purpose in Purpose] == [
        0.7685966098113937,
        0.6438390248831545,
        0.062423371102491965,
        0.28719621219850844,
    ]
    assert Luck(2**53 - 1, "tool:결제").uniform(50, Purpose.FAILURE) == 0.05364739863574852
    assert Luck(7, "planner:planner").normal(2) == pytest.approx(-0.9420929654945266, rel=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_a_change_to_any_other_setting_leaves_a_tools_luck_alone(seed):
    before = run(scenario(seed=seed, search_web=FLAKY, attempts=6))
    others = {"run_pandas": FLAKY, "jitter": "full", "parallel": False, "language": "ko", "planner": FLAKY}
    after = run(scenario(seed=seed, search_web=FLAKY, attempts=6, **others))
    assert column(after, "search_web", "outcome") == column(before, "search_web", "outcome")
    assert column(after, "search_web", "duration") == pytest.approx(column(before, "search_web", "duration"))


def test_a_higher_probability_never_turns_a_failure_into_a_success():
    for seed in range(300):
        luck = Luck(seed, "tool:api")
        failed = [Faults(tenths / 10).fault(1, 0, luck).failure is not None for tenths in range(11)]
        assert failed == sorted(failed) and not failed[0] and failed[-1]


def test_draws_for_other_seeds_attempts_targets_and_purposes_are_unrelated():
    def draws(shift=0, target="a", attempt=1, purpose=Purpose.FAILURE):
        return [Luck(seed + shift, target).uniform(attempt, purpose) for seed in range(4_000)]

    assert statistics.quantiles(draws()) == pytest.approx([0.25, 0.5, 0.75], abs=0.03)
    for others in (draws(shift=1), draws(target="b"), draws(attempt=2), draws(purpose=Purpose.JITTER)):
        assert abs(statistics.correlation(draws(), others)) < 0.06


def test_latency_is_log_normal_around_its_median():
    faults = Faults(latency=2, latency_spread=0.5)
    logs = [math.log(faults.fault(1, 0, Luck(seed, "a")).latency) for seed in range(4_000)]
    assert (math.exp(statistics.median(logs)), statistics.stdev(logs)) == pytest.approx((2, 0.5), rel=0.05)


def test_an_agent_run_on_a_seed_gives_what_a_file_with_that_seed_gives():
    agent = Agent(scenario(search_web=FLAKY))
    assert agent.run(5).rows == run(scenario(search_web=FLAKY, seed=5)).rows != agent.run(6).rows


def test_a_new_seed_is_never_the_old_one(monkeypatch):
    monkeypatch.setattr("secrets.randbelow", lambda _: 7)
    assert [new_seed(other_than) for other_than in (6, 7, 8)] == [8, 8, 7]
