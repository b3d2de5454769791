import math
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.agent import run
from engine.fitting import figure_row, fit_scenario
from engine.fitting.agreement import _success_in_log
from engine.fitting.tool_log import log_of as tool_log
from engine.importing import KINDS, ImportedCall, summarise
from engine.inputs import InputError
from engine.lab import Goal, Withheld, advise
from engine.resilience import Policy
from engine.scenario import checksum, dump_scenario, parse_scenario
from engine.simulation import check_supported, simulate_calls, tool_call
from engine.text import render
from tests.support.services import CASES, POLICIES, around, log_of, spells, true_success


def calls(count, duration_ms=100, failure=None, tool="api"):
    return [ImportedCall(tool, None, duration_ms, failure) for _ in range(count)]


def fitted(sample):
    return fit_scenario(summarise(sample))


def notes(fit):
    return " ".join(render(note, "en") for note in fit.notes)


def test_the_fit_finds_the_figures_that_made_the_calls():
    luck = random.Random(1)
    sample = [
        ImportedCall(
            "api", None, luck.lognormvariate(math.log(400), 0.6), "rate_limit" if luck.random() < 0.2 else None
        )
        for _ in range(5000)
    ]
    fit = fitted(sample)
    tool = fit.scenario.tool("api")
    assert (tool.failure_probability, tool.latency, tool.latency_spread) == pytest.approx((0.2, 0.4, 0.6), rel=0.06)
    assert (tool.failure, tool.failure_latency, tool.outages, fit.warnings) == ("rate_limit", None, None, [])


@pytest.mark.parametrize(
    ("failures", "count", "interval"), [(0, 10, (0, 0.2775)), (20, 100, (0.1334, 0.2888)), (5, 5, (0.5655, 1))]
)
def test_wilson_s_interval(failures, count, interval):
    (tool,) = summarise(calls(failures, failure="bug") + calls(count - failures))
    assert tool.interval == pytest.approx(interval, abs=1e-4)


def test_too_few_calls_bring_a_warning():
    assert "(under 30): rare." in render(fitted(calls(30) + calls(29, tool="rare")).warnings[0], "en")


def test_timeouts_set_the_time_limit_and_stay_out_of_the_latency():
    fit = fitted(calls(4, 200) + calls(6, 5000, "timeout"))
    assert (fit.scenario.tool("api").latency, fit.scenario.tool_policy("api").timeout) == (0.2, 5)
    assert fit.tools["api"].p50_ms == 5000


def test_a_slow_tool_is_not_cut_off_by_the_default_timeout():
    assert run(fitted(calls(3, 60_000)).scenario, listener=None).outcome == "complete"


def test_every_kind_of_failure_keeps_its_share_and_its_length():
    tool = fitted(calls(4, 20, "bug") + calls(3, 40, "rate_limit") + calls(3, 900)).scenario.tool("api")
    assert (tool.failure_mix, tool.failure_latency) == ({"bug": 4, "rate_limit": 3}, {"bug": 0.02, "rate_limit": 0.04})


def test_failures_without_a_cause_become_connection_errors_and_that_is_said():
    fit = fitted(calls(2, failure="other"))
    assert fit.scenario.tool("api").failure == "connection"
    assert "as connection errors" in notes(fit)


def test_past_fifty_tools_the_failing_ones_stay_and_the_rest_are_named():
    sample = [call for number in range(56) for call in calls(2, tool=f"t{number:02}")] + calls(1, 1, "bug", "zz")
    fit = fitted(sample)
    assert (len(fit.scenario.tools), next(iter(fit.scenario.tools))) == (50, "zz")
    assert "left out: t49, t50, t51, t52, t53 and 2 more." in notes(fit)


def test_long_names_and_extreme_times_are_brought_within_the_limits():
    sample = calls(1, 1e-6, tool="x" * 150 + "a") + calls(2, 3e10, tool="x" * 150 + "a")
    fit = fitted(sample + calls(1, None, tool="x" * 150 + "b"))
    assert parse_scenario(dump_scenario(fit.scenario)) == fit.scenario
    assert len(fit.scenario.tools) == 2
    assert all(told in notes(fit) for told in ("are cut", "default latency"))


def test_a_timeout_that_good_calls_outlast_is_the_service_s_own():
    scenario = fitted(calls(9, 200) + calls(1, 150, "timeout")).scenario
    assert (scenario.tool_policy("api").timeout, scenario.tool("api").failure_latency) == (10, {"timeout": 0.15})


def test_errors_that_come_back_at_once_do_not_give_the_tool_a_slow_tail():
    tool = fitted(calls(20, 270) + calls(40, 300) + calls(20, 330) + calls(20, 2, "connection")).scenario.tool("api")
    assert (tool.latency, tool.faults.good_latency.at(0.999)) == pytest.approx((0.3, 0.35), abs=0.03)


def test_a_tool_that_only_ever_timed_out_keeps_its_time_limit():
    fit = fitted(calls(3, 5000, "timeout"))
    assert fit.scenario.tool_policy("api").timeout == 5
    assert "simulated as never answering" in notes(fit)


@pytest.mark.parametrize(
    ("name", "doubts"),
    [
        ("cache", ("no_retries",)),
        ("gateway timeouts", ("no_retries",)),
        ("long and short", ("no_retries",)),
        ("slow spells", ("no_retries",)),
        ("outages and slow spells", ("no_retries",)),
        ("own retries", ()),
        ("unmarked retries", ("unmarked_retries", "no_retries")),
        ("stuck calls", ("stuck_calls",)),
        ("whole minutes", ("no_retries",)),
        ("no times", ("no_times", "no_retries")),
    ],
)
def test_the_fit_predicts_policies_that_the_log_never_used(name, doubts):
    scenario = fitted(log_of(CASES[name])).scenario
    assert scenario.tool("api").sample.doubts == ("may_write", *doubts)
    for policy in POLICIES[2:]:
        simulated = simulate_calls(tool_call(scenario, "api").under(policy), range(20_000)).succeeded.mean()
        assert simulated == pytest.approx(true_success(CASES[name], policy, 4_000), abs=0.02)


@pytest.mark.parametrize("sign", ["attempt", "arguments"])
def test_retries_are_grouped_without_an_id(sign):
    log, tries = log_of(CASES["stuck calls"], 3_000), Counter()
    with_ids = fitted(log).scenario.tool("api")
    for call in log:
        tries[call.call_id] += 1
        if sign == "attempt":
            call.attempt = tries[call.call_id]
        else:
            call.run, call.args = call.call_id, {"order": 7}
        call.call_id = ""
    assert fitted(log).scenario.tool("api") == with_ids


def test_a_permanent_failure_counts_once_though_the_client_retried_it():
    refused = [ImportedCall("api", None, 5, "refusal", call_id=f"c{number}") for number in range(10)]
    assert fitted(3 * refused + calls(90)).scenario.tool("api").failure_probability == 0.1


def test_a_few_failures_cannot_rule_outages_out():
    fit = fitted([ImportedCall("api", second, 5, None if second % 10 else "connection") for second in range(60)])
    assert "too few failures to tell whether they come in stretches" in notes(fit)


def test_runs_of_failures_without_times_give_no_outage_length_and_no_figure_for_retries():
    fit = fitted(log_of(CASES["no times, outages"], 3_000))
    scenario = fit.scenario
    assert (scenario.tool("api").outages, scenario.tool_policy("api").attempts) == (None, 1)
    assert "needs each call's start time" in render(fit.warnings[0], "en")
    assert isinstance(advise(scenario, "api", Goal(0.99, 10)), Withheld)
    check_supported(scenario, ["api"])
    with pytest.raises(InputError, match="start time"):
        check_supported(scenario.changed({("tools", "api", "retry", "attempts"): 3}), ["api"])


def test_a_file_sorted_by_status_is_not_taken_for_runs_of_failures():
    assert "no_times" in fitted(calls(150) + calls(50, failure="connection")).scenario.tool("api").sample.doubts


def test_a_fit_that_its_log_contradicts_says_so_and_gives_no_advice():
    # A hiccup that comes back every 0.5 s meets the retry too, which the model's outages cannot do.
    log = [ImportedCall("api", tick / 20, 0, None if tick % 10 else "connection") for tick in range(4_000)]
    fit = fitted(log)
    assert fit.scenario.tool("api").sample.overstated > 0.02
    assert "api: The simulation and the log disagree" in render(fit.warnings[0], "en")
    assert advise(fit.scenario, "api", Goal(0.99, 10)).why.key == "fitting.overstates"


def test_five_rows_get_no_verdict_and_no_invented_tail():
    fit = fitted([ImportedCall("api", None, milliseconds) for milliseconds in (3, 40, 900, 2_000, 14_000)])
    assert {figure.agrees for figure in fit.figures["api"]} == {None}
    assert {figure_row(figure)[2] for figure in fit.figures["api"]} == {"–"}
    assert fit.scenario.tool("api").faults.good_latency.bounds[1] == 14


def test_in_the_log_an_attempt_is_never_its_own_retry():
    # A retry is due 0.4 s after each failure. Where the next call comes after 0.9 s, the failure itself is nearer.
    rows = []
    for pair in range(100):
        rows += [(10 * pair, "connection"), (10 * pair + (0.4 if pair % 5 else 0.9), None)]
    (tool,) = summarise([ImportedCall("api", start, 0, failure) for start, failure in rows])
    assert _success_in_log(tool_log(tool), Policy(2, 0.4), cut_short=False) == 1


def test_a_burst_of_calls_that_brings_an_outage_is_not_taken_for_retries():
    luck, is_down = random.Random(0), spells(around(100), around(10))
    times = sorted(luck.uniform(0, 3_600) for _ in range(20_000))
    log = [ImportedCall("api", time, 50, "connection" if is_down(time) else None) for time in times]
    crowded = [call for call in log if call.failure or luck.random() < 0.25]
    share_of_calls = sum(bool(call.failure) for call in crowded) / len(crowded)
    outages = fitted(crowded).scenario.tool("api").faults.outages
    assert outages.cycle.share_down == pytest.approx(share_of_calls, abs=0.02)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(
            st.none() | st.integers(0, 20) | st.floats(0, 1e10),
            st.none() | st.sampled_from([0, 1, 5000, 1e12]) | st.floats(0, 1e4),
            st.sampled_from([None, None, *KINDS]),
            st.sampled_from(["", "a", "b"]),
            st.sampled_from([1, 1, 2, 30]),
            st.sampled_from([0, 0.01, 7]),
        ),
        min_size=1,
        max_size=12,
    )
)
def test_any_log_gives_a_scenario_that_can_be_saved(groups):
    log = [
        ImportedCall("api", None if start is None else start + step * number, duration, failure, call_id=call)
        for start, duration, failure, call, count, step in groups
        for number in range(count)
    ]
    scenario = fitted(log).scenario
    saved = parse_scenario(dump_scenario(scenario))
    assert saved == scenario and saved.tool("api").sample.checksum == checksum(saved.tool("api"))
