"""The whole agent's odds: `simulate` beside the command's own start, and the 100 marks beside single runs."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from engine.agent import Agent
from engine.lab import marks, odds_of, run_agents
from engine.presets import presets
from engine.scenario import Scenario

from .measure import least_cpu, verdict

FIRST_PRESET = min((Path(__file__).parent.parent / "engine" / "presets").glob("*.toml"))
RUNS = 100_000
ROUNDS = 5
# A slider can wait for about this many runs of the agent.
RUNS_A_SLIDER_WAITS_FOR = 50


def command_cpu(runs: int) -> float:
    before = os.times()
    command = [sys.executable, "-m", "engine", "simulate", str(FIRST_PRESET), "--runs", str(runs), "--json"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def simulate_against_its_start() -> bool:
    """With one run, the command does nothing but start."""
    start, many = map(min, zip(*((command_cpu(1), command_cpu(RUNS)) for _ in range(ROUNDS)), strict=True))
    print(f"simulate: {start:.2f} s for one run, {many:.2f} s for {RUNS:,}")
    return verdict(f"CPU of {RUNS:,} runs over the command's start", many / start, at_most=2)


def growth(scenario: Scenario) -> bool:
    def odds(runs: int, times: int) -> None:
        for _ in range(times):
            odds_of(run_agents([scenario], runs)[0])

    ten_small, large = least_cpu(partial(odds, RUNS, 10), partial(odds, 10 * RUNS, 1), rounds=3)
    print(f"the whole agent: {10 * RUNS / large:,.0f} runs a second")
    return verdict("time for ten times the runs", large / (ten_small / 10), at_most=11)


def marks_against_single_runs(first: Scenario) -> bool:
    def count_anew(scenario: Scenario) -> None:
        marks._remembered.clear()
        marks.hundred(scenario)

    agent = Agent(first)
    single_runs, *counts = least_cpu(
        lambda: [agent.run(seed) for seed in range(RUNS_A_SLIDER_WAITS_FOR)],
        *(partial(count_anew, preset.scenario) for preset in presets().values()),
    )
    print(f"100 marks: {min(counts) * 1000:.0f} to {max(counts) * 1000:.0f} ms a preset")
    return verdict(f"the slowest's CPU over {RUNS_A_SLIDER_WAITS_FOR} runs", max(counts) / single_runs, at_most=1)


if __name__ == "__main__":
    opening = next(iter(presets().values())).scenario
    sys.exit(not all([simulate_against_its_start(), growth(opening), marks_against_single_runs(opening)]))
