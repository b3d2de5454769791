"""What holds for any scenario, checked on a few hundred seeded random ones."""

import itertools
import json

import pytest

from engine.agent import run
from engine.scenario import ROLE_POLICY
from engine.text import render
from engine.views import revelations, trace_as_json
from tests.support.scenarios import answer, random_scenario

SEEDS = range(400)
ROUNDING = 1e-6


@pytest.fixture(scope="module")
def traces():
    return [run(random_scenario(seed), listener=None) for seed in SEEDS]


def calls(traces):
    """Each call's rows, with its policy."""
    for trace in traces:
        settings = trace.scenario
        for _, group in itertools.groupby(sorted(trace.rows, key=lambda row: row.step), key=lambda row: row.step):
            first, *_ = rows = list(group)
            if first.layer == "tool":
                yield rows, settings.tool_policy(first.target)
            else:
                role = settings.worker(first.target) if first.layer == "worker" else getattr(settings, first.layer)
                yield rows, role.retry.over(ROLE_POLICY)


def test_the_random_scenarios_reach_every_ending(traces):
    assert {trace.outcome for trace in traces} == {"complete", "partial", "none", "crashed"}
    assert len({item.status for trace in traces for item in trace.items}) == 4
    assert len({row.gave_up for trace in traces for row in trace.rows}) == 5


def test_no_call_passes_its_cap_its_attempts_its_timeout_or_its_deadline(traces):
    for rows, policy in calls(traces):
        assert [row.attempt for row in rows] == list(range(1, len(rows) + 1)) and len(rows) <= policy.attempts
        assert all(0 <= (row.wait or 0) <= policy.max_delay for row in rows)
        assert policy.timeout is None or max(row.duration for row in rows) <= policy.timeout + ROUNDING
        assert policy.deadline is None or rows[-1].end - rows[0].start <= policy.deadline + ROUNDING


def test_the_next_attempt_starts_when_the_wait_ends(traces):
    for rows, _ in calls(traces):
        for row, following in itertools.pairwise(rows):
            assert row.outcome == "failed" and following.start == pytest.approx(row.end + row.wait)


def test_rows_are_settled_in_order_of_start_and_inside_their_parents(traces):
    for trace in traces:
        assert [row.start for row in trace.rows] == sorted(row.start for row in trace.rows)
        for row in trace.rows:
            parent_end = trace.rows[row.parent - 1].end if row.parent else trace.duration
            assert row.outcome != "running" and row.end <= parent_end + ROUNDING


def test_nothing_is_confirmed_without_a_successful_row(traces):
    for trace in traces:
        succeeded = {(row.target, row.step) for row in trace.rows if row.layer == "tool" and row.outcome == "ok"}
        for item in trace.items:
            assert (item.status == "confirmed") == (item.reason is None)
            assert item.status != "confirmed" or (item.tool, item.step) in succeeded


def test_a_recommendation_is_made_exactly_when_all_that_it_needs_is_confirmed(traces):
    needs = {"reorder": {"stock"}, "battery_note": {"battery"}, "competitor_response": {"market", "price"}}
    for trace in (trace for trace in traces if trace.answer and trace.scenario.story == "shop"):
        confirmed = {item.id for item in trace.items if item.status == "confirmed"}
        made = {advice.id for advice in trace.answer.recommendations}
        assert made == {name for name, items in needs.items() if items <= confirmed}
        assert {advice.id for advice in trace.answer.omitted} == needs.keys() - made


def test_no_run_has_more_rows_than_its_worst_case(traces):
    assert all(len(trace.rows) <= trace.scenario.worst_case_rows() for trace in traces)


def test_every_trace_can_be_told_in_both_languages_as_strict_json(traces):
    for trace, language in itertools.product(traces, ["en", "ko"]):
        assert json.loads(json.dumps(trace_as_json(trace, language), allow_nan=False))["outcome"] == trace.outcome
        assert all(render(message, language) for message in revelations(trace))


def test_a_scenario_always_gives_the_same_trace_but_for_its_id_and_date(traces):
    for trace in traces[:100]:
        first, again = trace_as_json(trace), trace_as_json(run(trace.scenario, listener=None))
        assert {key for key in first if first[key] != again[key]} - {"started_at"} == {"trace_id"}


def test_with_the_defences_on_nothing_crashes_misleads_or_is_written_twice():
    for seed in SEEDS:
        trace = run(random_scenario(seed, defences_on=True), listener=None)
        assert trace.outcome != "crashed" and not trace.answer.misleads
        assert len({effect.tool for effect in trace.effects}) == len(trace.effects)
        assert all(row.wait is None for row in trace.rows if not row.transient)
        mark = {"en": "Not confirmed", "ko": "확인되지 않음"}[trace.scenario.language]
        assert answer(trace).count(mark) == sum(item.status == "unconfirmed" for item in trace.items)
