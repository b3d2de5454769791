import csv
import io

import pytest

from engine.agent import run
from engine.lab import odds_csv, odds_of, run_agents, runs_csv, time_histogram
from engine.scenario import make_scenario
from engine.simulation import Stopped
from engine.text import render
from tests.support.scenarios import always, random_scenario, scenario


def odds(settings, runs=200):
    return odds_of(run_agents([settings], runs)[0])


def test_attempts_and_waiting_are_counted_for_each_tool():
    result = odds(scenario(search_web=always("connection")), 5)
    assert result.tools["search_web"][1:] == (3, 1.5, 1, 1)
    assert result.tools["run_pandas"][1:] == (1, 0, 0, 0)
    assert (result.outcomes["partial"].value, result.items["market"].confirmed.value) == (1, 0)
    assert result.duration == (3.9, 3.9, 3.9, 3.9)


def test_the_slowest_and_the_failed_run_open_by_their_seeds():
    settings = scenario(seed=7, jitter="full", search_web={"failure_probability": 0.6})
    result = odds(settings)
    assert run(settings.changed({("seed",): result.slowest_seed})).duration == result.duration.max
    assert run(settings.changed({("seed",): result.failed_seed})).outcome == "partial"


def test_the_costliest_tool_is_not_simply_the_one_that_fails_most():
    result = odds(
        scenario(search_web={"failure_probability": 0.4}, run_pandas={"failure_probability": 0.2, "failure": "bug"})
    )
    assert result.costliest_tool == "run_pandas"
    assert render(result.blame(), "en").startswith("Stock data leaves the most answers")


def test_a_crash_is_blamed_on_the_tool_that_caused_it_and_cuts_the_others_waits():
    off = ("catch_tool_errors", "isolate_workers")
    result = odds(scenario(off, run_pandas=always("bug", latency=0.5), search_web=always("connection")), 3)
    assert {name: tool.spoiled for name, tool in result.tools.items() if tool.spoiled} == {"run_pandas": 1}
    assert result.tools["search_web"].waited_per_run == pytest.approx(0.2)
    assert [item.confirmed.value for item in result.items.values()] == [0] * 4


def test_a_tool_that_uses_up_its_workers_time_is_to_blame():
    result = odds(scenario(search_web={"latency": 5}, market_researcher={"retry": {"timeout": 2}}), 3)
    assert result.costliest_tool == "search_web"


@pytest.mark.parametrize("settings", [scenario(data_analyst=always("bug")), scenario(story="price", max_steps=1)])
def test_no_tool_is_blamed_for_a_worker_or_the_step_limit(settings):
    assert odds(settings, 3).blame().key == "lab.blame.no_tool"


def test_stopping_keeps_the_runs_that_were_done():
    def stop_at_a_tenth(share):
        if share >= 0.1:
            raise Stopped

    run_by_run = scenario(data_analyst={"latency_spread": 1})
    assert [len(batch) for batch in run_agents([scenario(), run_by_run], 100, stop_at_a_tenth)] == [10, 10]


@pytest.mark.parametrize("seed", range(30))
def test_any_scenarios_figures_add_up(seed):
    (batch,) = run_agents([random_scenario(seed)], 10)
    result = odds_of(batch)
    assert sum(share.value for share in result.outcomes.values()) == pytest.approx(1)
    assert sum(each.runs for each in time_histogram(batch.durations, batch.outcomes)) == 10
    assert sum(tool.attempts_per_run for tool in result.tools.values()) * 10 == pytest.approx(sum(batch.attempts))


def test_the_csv_files_keep_a_name_as_text():
    (batch,) = run_agents([make_scenario({"story": "custom", "seed": 1, "tools": {"=결제()": {}}})], 2)
    summary, runs = (
        list(csv.reader(io.StringIO(file.decode("utf-8-sig")))) for file in (odds_csv(odds_of(batch)), runs_csv(batch))
    )
    assert ["tool_attempts_per_run", "'=결제()", "1.0", "", ""] in summary
    assert runs[1:] == [[seed, "complete", "1.8", "1", "0.0", "0"] for seed in ("10000000", "10000001")]
