"""The whole `tune` command on hard targets, beside an easy one."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from engine.fitting import fit_scenario
from engine.importing import summarise
from engine.scenario import dump_scenario
from tests.support.services import CASES, log_of

from .measure import verdict

EASY = ("failure_probability = 0.25", "0.99", "6")
_OUTAGE = "failure_probability = 0.1\nlatency_spread = 0.5\noutage = [0, 60]"
_OUTAGES = (
    'failure_probability = 0.1\nlatency_spread = 0.5\noutages = { between = 100, lasting = 20, shared = "gateway" }'
)
HARD = {
    "a long outage": ("failure_probability = 0.85\nlatency_spread = 1\noutage = [0, 60]", "0.999", "300"),
    "a backup in the same outage": (f"{_OUTAGE}\n[tools.api.backup]\n{_OUTAGE}", "0.99", "10"),
    "a backup that shares recurring outages": (f"{_OUTAGES}\n[tools.api.backup]\n{_OUTAGES}", "0.99", "10"),
    "a rate limit": ('rate_limit = { kind = "token_bucket", calls = 5, per = 5, sent_per_minute = 57 }', "0.99", "30"),
}
# A service of `fit_accuracy`, and a target that it cannot meet.
FITTED = ("outages and slow spells", "0.99", "5")
ROUNDS = 3


def with_faults(faults: str) -> str:
    return f'story = "custom"\n[tools.api]\n{faults}\n'


def fitted_to(service: str) -> str:
    return dump_scenario(fit_scenario(summarise(log_of(CASES[service]))).scenario)


def cpu_of_tune(scenario: str, success: str, p95: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "api.toml")
        file.write_text(scenario, "utf-8")
        options = ["--tool", "api", "--success", success, "--p95", p95]
        before = os.times()
        subprocess.run([sys.executable, "-m", "engine", "tune", file, *options], check=True, capture_output=True)
        after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


if __name__ == "__main__":
    cases = [(with_faults(faults), success, p95) for faults, success, p95 in (EASY, *HARD.values())]
    cases.append((fitted_to(FITTED[0]), *FITTED[1:]))
    rounds = [[cpu_of_tune(*case) for case in cases] for _ in range(ROUNDS)]
    easy, *hard, fitted = map(min, zip(*rounds, strict=True))
    print(f"easy {easy:.2f} s; a fitted tool with {FITTED[0]} {fitted:.1f} s, or {fitted / easy:.1f} times that")
    met = [verdict(f"CPU for {name} over that", each / easy, at_most=10) for name, each in zip(HARD, hard, strict=True)]
    sys.exit(not all(met))
