import dataclasses
import math
from itertools import pairwise

import pytest

from engine.fitting import fit_scenario
from engine.importing import summarise
from engine.lab import Goal, advise
from engine.resilience import Policy
from engine.scenario import dump_scenario, parse_scenario, scenario_from_token, scenario_token
from engine.text import render
from tests.support.limited_services import LIMITED, RETRYING, Limited, at_random, bucket, fixed, limited_log, sliding


def fitted(case, calls=2_000):
    return fit_scenario(summarise(limited_log(case, calls)))


@pytest.mark.parametrize(
    ("name", "kind", "calls", "counts_rejected"),
    [
        ("window that counts 429s", "sliding_window", 60, True),
        ("odd window", "sliding_window", 25, False),
        ("fixed window, even calls", "fixed_window", 60, False),
        ("expiring window", "expiring_window", 20, False),
        ("bucket, own retries", "token_bucket", 5, False),
        ("deep bucket, waves", "token_bucket", 60, False),
        ("window, whole seconds", "sliding_window", 60, False),
    ],
)
def test_the_limit_is_found_and_its_429s_are_not_left_to_chance(name, kind, calls, counts_rejected):
    tool = fitted(LIMITED[name]).scenario.tool("api")
    limit = tool.faults.rate_limit
    assert (limit.kind, limit.calls, limit.counts_rejected) == (kind, calls, counts_rejected)
    assert limit.rate == pytest.approx(LIMITED[name].limit, rel=0.02)
    assert (tool.failure_probability, tool.outages, tool.sample.doubts) == (0, None, ("may_write",))


@pytest.mark.parametrize("name", [name for name, case in LIMITED.items() if case.limit is None])
def test_no_limit_is_found_in_chance_or_outages(name):
    tool = fitted(LIMITED[name], 5_000).scenario.tool("api")
    assert tool.rate_limit is None and "blurred_limit" not in tool.sample.doubts


def test_other_errors_stay_beside_the_limit():
    tool = fitted(LIMITED["bucket, other errors"]).scenario.tool("api")
    assert (tool.rate_limit.calls, tool.failure) == (5, "connection")
    assert tool.failure_probability == pytest.approx(0.1, abs=0.02)


def test_bursts_are_told_in_the_user_s_terms_and_travel_in_a_file_and_a_link():
    fit = fitted(LIMITED["bucket, bursts"], 5_000)
    (found,) = fit.causes
    assert render(found, "en") == "api: About 60 calls a minute get through, up to 10 at once; you send 27, in bursts."
    assert parse_scenario(dump_scenario(fit.scenario)) == scenario_from_token(scenario_token(fit.scenario))
    assert sum(minute.rejected for minute in fit.minutes["api"]) == pytest.approx(fit.tools["api"].failures, rel=0.1)


@pytest.mark.parametrize(("ids", "doubts"), [(True, ()), (False, ("guessed_retries",))])
def test_a_log_s_own_retries_are_not_counted_as_new_calls(ids, doubts):
    tool = fitted(dataclasses.replace(LIMITED["bucket, own retries"], ids=ids), 5_000).scenario.tool("api")
    assert tool.rate_limit.sent_per_minute == pytest.approx(54, rel=0.04)
    assert tool.sample.doubts == ("may_write", *doubts)


@pytest.mark.parametrize(
    ("case", "why"),
    [
        (dataclasses.replace(LIMITED["bucket, bursts"], client=RETRYING, ids=False), "unmarked_retries_at_limit"),
        (Limited(sliding(60, 60, counts_rejected=True), at_random(0.95), 1, Policy()), "jammed"),
        (Limited(lambda: lambda time: time < 1_900, at_random(1), None), "jammed"),
        (Limited(sliding(10, 1), at_random(9), 10, clock=math.floor), "blurred_limit"),
        (Limited(fixed(10, 1), at_random(9), 10, clock=math.floor), "blurred_limit"),
    ],
)
def test_a_log_that_hides_the_traffic_or_the_limit_gets_no_advice(case, why):
    assert advise(fitted(case).scenario, "api", Goal(0.99, 30)).why.key == f"fitting.doubt.{why}"


def test_a_window_that_shuts_only_once_is_no_outage():
    calls = limited_log(Limited(sliding(60, 60, counts_rejected=True), at_random(0.95), 1), 300, seed=16)
    assert sum(bool(call.failure and not before.failure) for before, call in pairwise(calls)) == 1
    limit = fit_scenario(summarise(calls)).scenario.tool("api").faults.rate_limit
    assert (limit.calls, limit.per, limit.counts_rejected) == (60, 60, True)


@pytest.mark.parametrize("client", [Policy(1), RETRYING])
@pytest.mark.parametrize("begins", [40, 100, 170, 230])
def test_a_single_outage_of_429s_is_no_limit(client, begins):
    case = Limited(lambda: lambda time: not begins < time < begins + 20, at_random(1), None, client, ids=False)
    assert fitted(case, 300).scenario.tool("api").rate_limit is None


@pytest.mark.parametrize(
    ("service", "sent", "calls", "rate"),
    [(bucket(5, 10), 5.2, 10, 5), (sliding(30, 10, counts_rejected=True), 2.7, 30, 3)],
)
def test_whole_seconds_show_a_limit_of_several_calls_a_second_and_invent_no_pattern(service, sent, calls, rate):
    limit = fitted(Limited(service, at_random(sent), rate, clock=math.floor)).scenario.tool("api").faults.rate_limit
    assert (limit.calls, limit.rate) == (pytest.approx(calls, abs=1.5), pytest.approx(rate, rel=0.02))
    assert not limit.gaps
