"""Each preset does what its description says."""

from engine.agent import run
from engine.presets import presets
from engine.text import render
from tests.support.scenarios import answer, column, revealed, verdict


def play(name, changes=None):
    return run(presets()[name].scenario.changed(changes or {}))


def test_every_preset_is_described_in_both_languages_and_has_a_test_here():
    for name, preset in presets().items():
        for text in (preset.title, preset.description):
            assert "" != render(text, "en") != render(text, "ko") != ""
        assert any(test.startswith(f"test_{name.replace('-', '_')}") for test in globals())


def test_first_look_comes_first_and_one_tool_recovers_while_another_stays_down():
    trace = play(next(iter(presets())))
    assert column(trace, "run_pandas", "error") == ["RateLimitError", "RateLimitError", None]
    assert column(trace, "search_web", "error") == ["ConnectionError"] * 3
    assert [item.reason for item in trace.items] == ["gave_up", None, None, None]
    assert play("first-look", {("tools", "search_web", "retry", "attempts"): 4}).outcome == "complete"


def test_first_look_is_built_from_probabilities_so_that_every_slider_has_an_effect():
    for tool in presets()["first-look"].scenario.tool_names:
        slider = ("tools", tool, "failure_probability")
        assert column(play("first-look", {slider: 0}), tool, "outcome") == ["ok"]
        assert column(play("first-look", {slider: 1}), tool, "outcome") == ["failed"] * 3


def test_all_well_has_no_failure():
    assert {row.outcome for row in play("all-well").rows} == {"ok"}


def test_customer_order_asks_where_the_order_is_finds_it_and_cannot_track_it():
    trace = play("customer-order")
    assert [item.reason for item in trace.items] == [None, "gave_up"]
    assert set(column(trace, "track_parcel", "error")) == {"TimeoutError"}
    assert "order" in render(trace.question, "en").lower() and "주문" in render(trace.question, "ko")


def test_search_down_is_outlasted_by_a_base_delay_of_two_and_a_half_seconds():
    assert verdict(play("search-down"), "market") == ("unconfirmed", "gave_up")
    assert play("search-down", {("retry", "base_delay"): 2.5}).outcome == "complete"


def test_rate_limited_waits_the_four_seconds_asked_for():
    assert column(play("rate-limited"), "search_web", "wait") == [4, 4, None]


def test_no_use_retrying_retries_nothing():
    trace = play("no-use-retrying")
    assert {row.attempt for row in trace.rows} == {1}
    assert [item.reason for item in trace.items] == ["permanent_error", "permanent_error", "no_results", None]


def test_agent_guesses_fills_the_gap():
    assert play("agent-guesses").item("market").status == "invented"


def test_maybe_sent_went_through_and_the_answer_cannot_tell():
    trace = play("maybe-sent")
    assert len(trace.effects) == 1 and "may or may not have gone through" in answer(trace)


def test_booked_twice_is_booked_once_with_a_key():
    assert len(play("booked-twice").effects) == 2
    assert len(play("booked-twice", {("defences", "idempotency_keys"): True}).effects) == 1


def test_crash_loses_three_good_reports():
    trace = play("crash")
    assert (trace.outcome, len(trace.reports), revealed(trace).count("thrown away")) == ("crashed", 3, 3)


def test_backup_answers_and_is_named():
    trace = play("backup-answers")
    assert trace.outcome == "complete" and "[Warehouse system, step" in answer(trace)


def test_saved_copy_says_how_old_it_is():
    assert "As of 2 hours ago: Fit 5: 41 in stock. Not checked just now." in answer(play("saved-copy"))


def test_looks_fresh_orders_nothing_when_27_are_needed():
    trace = play("looks-fresh")
    assert "Order no more" in answer(trace) and "hours ago" not in answer(trace)
    assert "Fresh figures call for: “Order 27 more" in revealed(trace)
