import pytest

from engine.lab import CALLS_PER_CELL, map_cells
from engine.simulation import run_seeds, simulate_calls, summarize_calls, tool_call
from tests.support.scenarios import scenario


def cells(**settings):
    return {
        (cell.attempts, cell.base_delay): cell for cell in map_cells(tool_call(scenario(**settings), "search_web"), 0)
    }


@pytest.mark.parametrize(("attempts", "base_delay"), [(3, 0.5), (4, 0.7), (50, 100)])
def test_the_current_setting_is_on_the_map_with_the_figures_that_simulate_gives(attempts, base_delay):
    faults = {"failure_probability": 0.7, "latency_spread": 1, "outage": [2, 4]}
    settings = {"search_web": faults, "attempts": attempts, "base_delay": base_delay, "jitter": "decorrelated"}
    found = cells(**settings)
    (current,) = (cell for cell in found.values() if cell.current)
    alone = summarize_calls(simulate_calls(tool_call(scenario(**settings), "search_web"), run_seeds(0, CALLS_PER_CELL)))
    assert len(found) == 100 and (current.attempts, current.base_delay) == (attempts, base_delay)
    assert (current.success, current.p95, current.load) == (
        alone.success.value,
        alone.duration.p95,
        alone.attempts_per_call,
    )


def test_exact_values_are_the_textbook_ones():
    cell = cells(search_web={"failure_probability": 0.4})[3, 0.5]
    assert (cell.exact_success, cell.exact_load, cell.exact_p95) == pytest.approx((1 - 0.4**3, 1.56, 2.4))


def test_a_timeout_on_a_spread_latency_has_a_closed_form():
    cell = cells(search_web={"latency": 1, "latency_spread": 1}, timeout=1)[2, 1]
    assert (cell.exact_success, cell.exact_load) == pytest.approx((0.75, 1.5))


def test_there_is_no_exact_value_where_jitter_decides_whether_an_outage_is_over():
    found = cells(search_web={"outage": [0, 8]}, jitter="equal")
    assert [found[2, delay].exact_success for delay in (4, 8, 15)] == [0, None, 1]
    assert 0 < found[2, 8].success < 1
