"""The whole `tune` command on hard targets, beside an easy one."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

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
ROUNDS = 3


def cpu_of_tune(faults: str, success: str, p95: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "api.toml")
        file.write_text(f'story = "custom"\n[tools.api]\n{faults}\n', "utf-8")
        options = ["--tool", "api", "--success", success, "--p95", p95]
        before = os.times()
        subprocess.run([sys.executable, "-m", "engine", "tune", file, *options], check=True, capture_output=True)
        after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


if __name__ == "__main__":
    rounds = [[cpu_of_tune(*case) for case in (EASY, *HARD.values())] for _ in range(ROUNDS)]
    easy, *hard = map(min, zip(*rounds, strict=True))
    print(f"easy {easy:.2f} s")
    met = [verdict(f"CPU for {name} over that", each / easy, at_most=10) for name, each in zip(HARD, hard, strict=True)]
    sys.exit(not all(met))
