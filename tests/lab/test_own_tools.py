import pytest

from engine.agent import run
from engine.inputs import InputError
from engine.lab import carried_over, rows_of, starter, with_rows
from engine.scenario import make_scenario, scenario_from_token, scenario_token

BILLING = {
    "fact": {"en": "Paid", "ko": "결제됨"},
    "script": ["bug"],
    "failure_probability": 0.07,
    "retry": {"attempts": 5},
}
MINE = make_scenario(
    {"story": "custom", "tools": {"billing": BILLING, "mail": {}}, "workers": {"billing_worker": {"latency": 2}}}
)


def edited(**changes):
    first, second = rows_of(MINE)
    return with_rows(MINE, [first | changes, second])


def test_a_table_left_alone_changes_nothing():
    assert edited().to_dict()["tools"] == MINE.to_dict()["tools"]
    assert edited() == MINE


def test_a_renamed_tool_keeps_what_the_table_does_not_show():
    renamed = edited(name=" 결제 ")
    assert renamed.tools["결제"] == MINE.tools["billing"]
    assert renamed.worker("결제_worker").latency == 2


def test_numbers_count_as_they_are_typed_or_pasted():
    tool = edited(percent="25%", latency="300ms", latency_spread="0,25").tools["billing"]
    assert (tool.failure_probability, tool.latency, tool.latency_spread) == (0.25, 0.3, 0.25)


def test_rewording_a_fact_keeps_its_translation():
    assert edited(fact="Paid in full").tools["billing"].fact.model_dump() == {"en": "Paid in full", "ko": "결제됨"}


def test_a_removed_tool_takes_its_worker_along():
    assert with_rows(MINE, rows_of(MINE)[1:]).team == {"mail_worker": ("mail",)}


def test_new_tools_run_and_travel_in_a_link_even_past_the_usual_step_limit():
    rows = [{"name": f"조회 {number}", "fact": f"사실 {number}", "worker": "담당"} for number in range(7)]
    scenario = with_rows(starter("ko"), rows)
    assert run(scenario_from_token(scenario_token(scenario))).outcome == "complete"


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"name": " "}, "Row 1 needs a name"),
        ({"name": "MAIL"}, "given twice"),
        ({"latency": -1}, "latency: must be"),
        ({"latency": "slow"}, "latency: must be .* not 'slow'"),
        ({"latency": "1,500"}, "billing.latency: In '1,500' the comma"),
        ({"failure": "gremlins"}, "billing: Kind of failure: must be one of Connection error, .* not 'gremlins'"),
        ({"writes": "x"}, "billing: Writes: must be one of yes, no, not 'x'"),
        ({"percent": "150"}, r"billing: Fails \(%\): must be a number from 0 to 100"),
    ],
)
def test_a_bad_row_is_refused_with_its_cause(changes, complaint):
    with pytest.raises(InputError, match=complaint):
        edited(**changes)


def test_the_last_tool_cannot_be_removed():
    with pytest.raises(InputError, match="At least one tool"):
        with_rows(MINE, [])


@pytest.mark.parametrize(
    ("pasted", "kind"),
    [("timeout", "timeout"), (" QUOTA ", "quota"), ("Rate-limit", "rate_limit"), ("연결 오류", "connection")],
)
def test_a_kind_of_failure_is_taken_by_any_of_its_names(pasted, kind):
    assert edited(failure=pasted).tools["billing"].failure == kind


@pytest.mark.parametrize(
    ("pasted", "writes"), [("Yes", True), ("TRUE", True), ("예", True), ("no", False), (None, False)]
)
def test_a_pasted_writes_value_is_taken(pasted, writes):
    assert edited(writes=pasted).tools["billing"].writes is writes


def test_a_mix_and_percentiles_stay_until_their_own_cell_is_edited():
    fitted = {"failure_mix": {"bug": 1, "timeout": 3}, "latency_percentiles": {"p50": 0.2, "p99": 3}}
    scenario = make_scenario({"story": "custom", "tools": {"api": fitted}})
    (row,) = rows_of(scenario)
    assert with_rows(scenario, [row]) == scenario
    assert with_rows(scenario, [row | {"failure": "bug", "latency": "1"}]).to_dict()["tools"] == {
        "api": {"failure": "bug", "latency": 1}
    }


def test_edits_that_wait_for_a_correction_survive_a_slider():
    first, second = rows_of(MINE)
    applied = [first | {"name": "pay"}, second]
    made = with_rows(MINE, applied)
    pending = [applied[0] | {"fact": "Settled"}, second, {"percent": "30"}]
    now = made.changed({("tools", "pay", "failure_probability"): 0.5, ("tools", "pay", "retry", "attempts"): 2})
    *rows, nameless = carried_over(pending, applied, made, now)
    tools = with_rows(now, [*rows, nameless | {"name": "new"}]).tools
    assert (tools["pay"].fact.en, tools["pay"].failure_probability, tools["pay"].retry.attempts) == ("Settled", 0.5, 2)
    assert tools["new"].failure_probability == 0.3
