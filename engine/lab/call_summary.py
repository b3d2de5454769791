"""What many calls of one tool come to."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .draws import Floats
from .estimates import Estimate, Percentiles, percentile, percentiles, share
from .fast_path import Calls


@dataclass(frozen=True, slots=True)
class CallSummary:
    runs: int
    success: Estimate
    attempts_per_call: float
    duration: Percentiles

    def as_json(self) -> dict[str, Any]:
        return {
            "runs": self.runs,
            "success_rate": self.success.value,
            "success_interval": [self.success.low, self.success.high],
            "attempts_per_call": self.attempts_per_call,
            "duration": self.duration._asdict(),
        }


def summarize_calls(calls: Calls) -> CallSummary:
    runs = len(calls.durations)
    success = share(int(np.count_nonzero(calls.succeeded)), runs)
    return CallSummary(runs, success, int(calls.attempts.sum()) / runs, percentiles(calls.durations))


def retried_durations(calls: Calls) -> Floats:
    return np.compress(calls.attempts > 1, calls.durations)


def retried_p95(calls: Calls) -> float | None:
    """None when no call retried."""
    durations = retried_durations(calls)
    return percentile(durations, 0.95) if len(durations) else None
