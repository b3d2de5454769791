"""What many calls of one tool come to."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .estimates import Estimate, Percentiles, percentile, percentiles, share
from .fast_path import Calls


@dataclass(frozen=True, slots=True)
class CallSummary:
    """`retried_p95` is None when no call retried."""

    runs: int
    success: Estimate
    attempts_per_call: float
    duration: Percentiles
    retried_p95: float | None

    def as_json(self) -> dict[str, Any]:
        return {
            "runs": self.runs,
            "success_rate": self.success.value,
            "success_interval": [self.success.low, self.success.high],
            "attempts_per_call": self.attempts_per_call,
            "duration": self.duration._asdict(),
            "retried_p95": self.retried_p95,
        }


def summarize_calls(calls: Calls) -> CallSummary:
    runs = len(calls.durations)
    duration = percentiles(calls.durations)
    retried = np.compress(calls.attempts > 1, calls.durations)
    return CallSummary(
        runs,
        share(int(np.count_nonzero(calls.succeeded)), runs),
        int(calls.attempts.sum()) / runs,
        duration,
        percentile(retried, 0.95) if len(retried) else None,
    )
