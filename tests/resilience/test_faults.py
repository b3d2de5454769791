"""Mixes of failures, latencies of any shape, and outages that come and go."""

import statistics
from collections import Counter

import pytest

from engine.agent import run
from engine.inputs import InputError
from engine.resilience import Luck
from engine.scenario import dump_scenario, make_scenario, parse_scenario, scenario_from_token, scenario_token
from tests.support.scenarios import column

OUTAGES = {"between": {"p0": 5, "p100": 35}, "lasting": {"p0": 1, "p90": 3, "p100": 61}}


def with_api(**keys):
    return make_scenario({"story": "custom", "tools": {"api": keys}})


def first_faults(**keys):
    faults = with_api(**keys).tool("api").faults
    return [faults.fault(1, 0, Luck(seed, "api")) for seed in range(4_000)]


def test_kinds_of_failure_come_by_their_weights_and_take_their_own_time():
    mix = {"rate_limit": 2, "refusal": 1}
    met = first_faults(failure_probability=0.3, failure_mix=mix, failure_latency={"rate_limit": "40 ms"}, latency=4)
    shares = {(fault.failure, fault.latency): count / len(met) for fault, count in Counter(met).items()}
    assert shares == pytest.approx({(None, 4): 0.7, ("rate_limit", 0.04): 0.2, ("refusal", 4): 0.1}, abs=0.02)


def test_a_latency_can_have_two_humps():
    met = first_faults(latency_percentiles={"p0": 0.01, "p80": 0.02, "p80.1": 2, "p100": 3})
    assert statistics.mean(fault.latency < 0.03 for fault in met) == pytest.approx(0.8, abs=0.02)
    assert statistics.mean(fault.latency > 2.5 for fault in met) == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize(("timeout", "lasts"), [(10, 3), (2, 2)])
def test_a_timeout_with_a_length_ends_by_itself_unless_the_caller_ends_it_first(timeout, lasts):
    trace = run(with_api(script=["timeout"], failure_latency=3, retry={"timeout": timeout}))
    assert column(trace, "api", "duration") == pytest.approx([lasts, 0.3])


@pytest.mark.parametrize("time", [0, 3, 500, 1e6])
def test_a_service_is_down_equally_often_at_any_time(time):
    cycle = with_api(outages=OUTAGES).tool("api").faults.outages.cycle
    assert cycle.share_down == pytest.approx(5 / 25)
    assert statistics.mean(cycle.is_down(time, Luck(seed, "api")) for seed in range(3_000)) == pytest.approx(
        0.2, abs=0.025
    )


def test_attempts_fail_exactly_inside_the_intervals_given_for_drawing():
    faults = with_api(outages=OUTAGES, outage=[10, 30]).tool("api").faults
    for seed in range(10):
        luck = Luck(seed, "tool:api")
        intervals = faults.outage_intervals(500, luck)
        for time in range(500):
            assert bool(faults.fault(1, time, luck).failure) == any(start <= time < end for start, end in intervals)


@pytest.mark.parametrize(("outage", "drawn"), [([2, 20], [(2, 20)]), ([10, 20], []), ([11, 20], [])])
def test_only_an_outage_that_starts_in_time_is_given_for_drawing(outage, drawn):
    assert with_api(outage=outage).tool("api").faults.outage_intervals(10, Luck(0, "api")) == drawn


def test_the_outages_of_a_seed_never_change_because_saved_files_and_links_rely_on_them():
    cycle = with_api(outages=OUTAGES).tool("api").faults.outages.cycle
    # Seed 3 begins in an outage, and seed 0 between two.
    ends = [[round(end, 2) for _, end in cycle.intervals(260, Luck(seed, "api"))] for seed in (3, 0)]
    assert [(each[0], each[1], each[-1]) for each in ends] == [(27.37, 53.74, 259.12), (13.19, 68.78, 262.17)]


def test_outages_change_no_other_draw():
    usual = {"failure_probability": 0.5, "latency_spread": 1}
    assert first_faults(**usual) == first_faults(**usual, outages={"failure_probability": 0.5})


def test_the_keys_survive_a_file_and_a_link():
    scenario = parse_scenario(
        """story = "custom"
        [tools.api]
        failure_mix = { Connection = "70%", refusal = "30%" }
        failure_latency = { p50 = 0.1, p99.9 = 2 }
        outages = { between = 40, lasting = { p50 = 2, p90 = 9 }, failure_mix = { timeout = 1 } }
        sample = { calls = 12, doubts = ["no_times"] }"""
    )
    assert scenario.tool("api").failure_latency == {"any": {"p50": 0.1, "p99.9": 2}}
    assert parse_scenario(dump_scenario(scenario)) == scenario_from_token(scenario_token(scenario)) == scenario


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({"failure_mix": {"conection": 1}}, "Did you mean connection"),
        ({"failure_mix": {"connection": 0}}, "with their weights"),
        ({"latency_percentiles": {"p50": 2, "p95": 1}}, "p95 cannot be shorter than p50"),
        ({"latency_percentiles": [1, 2]}, "such as p50"),
        ({"failure_latency": {"timeout": -1}}, "failure_latency: timeout: must be a number"),
        ({"outages": {"lasting": 0}}, "outages.lasting: must be a number from 0.01"),
    ],
)
def test_a_wrong_value_is_refused_with_its_key(keys, told):
    with pytest.raises(InputError, match=told):
        with_api(**keys)
