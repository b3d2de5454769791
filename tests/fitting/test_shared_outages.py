import random

import pytest

from engine.fitting import fit_scenario
from engine.importing import ImportedCall, summarise
from engine.simulation import simulate_calls, tool_call, why_no_figures
from engine.text import render
from tests.support.services import GATEWAY, GATEWAYS, gateway_log


@pytest.mark.parametrize(
    ("name", "shared"),
    [("one gateway", ["group 1"]), ("a gateway and own outages", ["group 1", None]), ("no gateway", [None])],
)
def test_tools_share_just_the_outages_that_they_have_in_common(name, shared):
    fit = fit_scenario(summarise(gateway_log(GATEWAYS[name], 2_000)))
    for tool in fit.scenario.tools.values():
        assert [outages.shared for outages in tool.all_outages] == shared
    assert any("down at the same times" in render(found, "en") for found in fit.causes) == bool(shared[0])


@pytest.mark.parametrize(("behind_the_gateway", "success"), [(True, 0.9), (False, 1)])
def test_a_backup_shares_its_tool_s_outages_where_the_log_shows_it(behind_the_gateway, success):
    log = []
    for second in range(3_600):
        log.append(ImportedCall("api", second, 100, "connection" if GATEWAY(second) else None))
        if GATEWAY(second):
            log.append(ImportedCall("api (backup)", second + 0.1, 100, "connection" if behind_the_gateway else None))
    scenario = fit_scenario(summarise(log)).scenario
    assert list(scenario.tools) == ["api"]
    assert bool(scenario.tool("api").backup.outages) == behind_the_gateway
    simulated = simulate_calls(tool_call(scenario, "api"), range(5_000)).succeeded.mean()
    assert simulated == pytest.approx(success, abs=0.03)


@pytest.mark.parametrize("together", [True, False])
def test_tools_that_fail_together_in_a_sparse_log_get_no_figures(together):
    luck, log = random.Random(0), []
    for run in range(500):
        draws = [luck.random()] * 2 if together else [luck.random(), luck.random()]
        for tool, draw in zip("ab", draws, strict=True):
            log.append(ImportedCall(tool, 600 * run + luck.random(), 100, "connection" if draw < 0.1 else None))
    scenario = fit_scenario(summarise(log)).scenario
    assert [bool(why_no_figures(scenario, tool)) for tool in "ab"] == [together, together]
