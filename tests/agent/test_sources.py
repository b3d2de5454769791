"""A tool's backup and its saved copy."""

import gc
import random

import pytest

from engine.agent import Agent, run
from engine.inputs import InputError
from engine.scenario import dump_scenario, parse_scenario
from engine.store.runs import pack, unpack
from engine.text import render
from engine.views import revelations, trace_as_json
from tests.support.scenarios import (
    always,
    answer,
    column,
    ids,
    random_scenario,
    revealed,
    scenario,
    script,
    verdict,
    with_fallbacks,
)

DOWN = always("connection")
COPY = {"age": 7200, "fact": "Fit 5: 41 in stock."}


def stock(faults=DOWN, off=(), **sources):
    return run(scenario(run_pandas=faults | sources, off=off))


@pytest.fixture(scope="module")
def traces():
    return [run(with_fallbacks(random_scenario(seed)), listener=None) for seed in range(200)]


def test_the_order_is_tool_backup_saved_copy_and_each_is_a_step():
    trace = stock(backup=DOWN | {"retry": {"attempts": 2}}, saved_copy=COPY)
    assert column(trace, "run_pandas", "source") == ["tool"] * 3 + ["backup"] * 2 + ["saved_copy"]
    assert len(set(column(trace, "run_pandas", "step"))) == 3
    assert (verdict(trace, "stock"), trace.item("stock").source) == (("stale", "gave_up"), "saved_copy")
    why = render(trace.item("stock").why, "en")
    assert "tried 3 times. Stock data (backup) could not get a connection. It was tried 2 times." in why


def test_a_backup_takes_its_defaults_from_the_retry_table_and_not_from_its_tool():
    trace = run(scenario(attempts=4, run_pandas=DOWN | {"retry": {"attempts": 1}, "backup": DOWN}))
    assert column(trace, "run_pandas", "source") == ["tool"] + ["backup"] * 4


@pytest.mark.parametrize(("failure", "reason"), [("refusal", "refused"), ("empty", "no_results")])
def test_a_refusal_and_finding_nothing_are_answers(failure, reason):
    from_tool = stock(always(failure), backup={}, saved_copy=COPY)
    from_backup = stock(backup=always(failure), saved_copy=COPY)
    assert verdict(from_tool, "stock") == verdict(from_backup, "stock") == ("unconfirmed", reason)
    assert column(from_tool, "run_pandas", "source") == ["tool"]


def test_an_error_escapes_only_after_the_last_source():
    assert stock(always("bug"), ["catch_tool_errors"], backup={}).outcome == "complete"
    assert verdict(stock(off=["catch_tool_errors"], backup=DOWN), "stock") == ("unconfirmed", "worker_failed")


def test_a_marked_copy_supports_no_recommendation_and_the_answer_says_so():
    trace = stock(saved_copy=COPY)
    assert "reorder" in ids(trace.answer.omitted) and "(not checked just now: Stock)" in answer(trace)
    assert not trace.answer.misleads and revealed(trace) == ""


@pytest.mark.parametrize(
    ("fact", "advice"),
    [
        ("Fit 5: 41 in stock.", "41 in stock covers"),
        ("Reorder point 30; 12 left", "Order 18 more"),
        ("Fit 5 재고는 30개입니다.", "30 in stock covers"),
        (None, "Order 27 more"),
    ],
)
def test_advice_follows_from_the_figure_in_an_unmarked_copy(fact, advice):
    trace = stock(off=["mark_stale"], saved_copy={"fact": fact})
    assert trace.answer.misleads and advice in answer(trace) and "saved" not in answer(trace)
    assert ("Wrong advice followed" in revealed(trace)) == bool(fact)


@pytest.mark.parametrize("fact", ["Plenty.", "41 here and 12 in Busan."])
def test_no_advice_is_made_up_from_a_copy_without_one_clear_figure(fact):
    assert "reorder" in ids(stock(off=["mark_stale"], saved_copy={"fact": fact}).answer.omitted)


@pytest.mark.parametrize(
    ("faults", "sources", "reason"),
    [
        (DOWN, {"tool", "backup"}, None),
        (always("lost_reply"), {"tool"}, "outcome_unknown"),
        (always("timeout", retry={"attempts": 1}), {"tool"}, "outcome_unknown"),
        (script("lost_reply", "connection", "connection"), {"tool"}, "outcome_unknown"),
    ],
)
def test_a_write_goes_to_the_backup_only_if_it_cannot_have_gone_through(faults, sources, reason):
    trace = run(scenario(story="leave", request_leave=faults | {"backup": {}}))
    assert (set(column(trace, "request_leave", "source")), trace.item("request").reason) == (sources, reason)


def test_a_restarted_worker_stays_with_the_backup_that_may_have_written():
    request = script("connection", "ok", backup=script("lost_reply", "ok"))
    trace = run(scenario(story="leave", request_leave=request, attempts=1, off=["catch_tool_errors"]))
    assert (column(trace, "request_leave", "source"), ids(trace.effects)) == (["tool", "backup", "backup"], ["JOB-1"])


def test_a_write_has_no_saved_copy():
    for settings in (
        {"story": "leave", "request_leave": {"saved_copy": {}}},
        {"story": "custom", "tools": {"pay": {"writes": True, "saved_copy": {}}}},
    ):
        with pytest.raises(InputError, match="cannot have a saved copy"):
            scenario(**settings)


def test_the_backup_of_a_live_tool_is_its_bundled_data_labelled_as_samples():
    async def blocked(arguments, row):
        raise ConnectionError

    trace = Agent(scenario(search_web={"backup": {}}), live_tools={"search_web": blocked}).run()
    assert (trace.item("market").source, trace.item("market").sample) == ("backup", True)


def test_sources_survive_a_file_and_the_store_without_their_secrets():
    sources = {"backup": {"label": "password=hunter2-blue"}, "saved_copy": {"fact": "token: hunter2-blue"}}
    settings = scenario(run_pandas=DOWN | sources, search_web={"backup": {}, "saved_copy": {}})
    saved, trace = dump_scenario(settings), run(settings)
    assert "hunter2" not in saved + str(trace) and parse_scenario(saved) == trace.scenario
    assert trace_as_json(unpack(pack(trace))) == trace_as_json(trace)


def test_nothing_is_confirmed_from_a_saved_copy(traces):
    assert {item.source for trace in traces for item in trace.items} == {"tool", "backup", "saved_copy", None}
    for trace in traces:
        source_at = {row.step: row.source for row in trace.rows if row.layer == "tool" and row.outcome == "ok"}
        for item in (item for item in trace.items if item.source):
            assert item.source == source_at[item.step]
            assert item.status == ("stale" if item.source == "saved_copy" else "confirmed")


def test_a_run_with_fallbacks_keeps_to_its_worst_case_and_can_be_told(traces):
    for trace in traces:
        assert len(trace.rows) <= trace.scenario.worst_case_rows()
        assert trace_as_json(trace)["outcome"] and all(render(message, "ko") for message in revelations(trace))


def a_write_with_a_backup(seed):
    """Random scenarios seldom lose a reply and then restart the worker, which is where a write could happen twice."""
    chance = random.Random(seed)

    def faults():
        endings = chance.choices(["connection", "lost_reply", "timeout", "ok"], k=4)
        return {"script": endings, "retry": {"attempts": chance.randint(1, 2), "timeout": 1}}

    worker = {"retry": {"attempts": 3, "timeout": chance.choice([None, 1.5, 2.5, 3.5])}}
    return scenario(story="leave", request_leave=faults() | {"backup": faults()}, workers={"assistant": worker})


def test_with_the_defences_on_no_write_happens_twice_or_is_said_not_to_have_happened():
    anything = (with_fallbacks(random_scenario(seed, defences_on=True)) for seed in range(100))
    for settings in (*anything, *map(a_write_with_a_backup, range(300))):
        trace = run(settings, listener=None)
        written = [effect.tool for effect in trace.effects]
        assert len(set(written)) == len(written) and not trace.answer.misleads
        assert {item.reason for item in trace.items if item.tool in written} <= {None, "outcome_unknown"}


def test_a_backup_changes_no_other_targets_luck():
    def others(trace):
        rows = [row for row in trace.rows if row.layer == "tool" and row.source == "tool"]
        return sorted((row.target, row.attempt, row.error, row.duration, row.wait or 0) for row in rows)

    shaky = {"failure_probability": 0.7, "latency_spread": 0.5}
    for seed in range(30):
        settings = scenario(seed=seed, jitter="full", run_pandas=shaky, search_web=shaky)
        assert others(run(settings)) == others(run(settings.changed({("tools", "run_pandas", "backup"): shaky})))


def test_a_run_leaves_nothing_for_the_garbage_collector():
    settings = scenario(run_pandas=DOWN | {"backup": DOWN, "saved_copy": {}})
    run(settings)
    gc.collect()
    gc.disable()
    try:
        run(settings)
        assert gc.collect() == 0
    finally:
        gc.enable()
