"""Many calls of one tool, by arithmetic or with NumPy, and estimates from samples."""

from .draws import Bits, Flags, Floats, as_bits, run_seeds
from .estimates import (
    Z_95,
    CallSummary,
    Estimate,
    Percentiles,
    mean,
    percentile,
    percentile_ceiling,
    percentiles,
    retried_durations,
    retried_p95,
    share,
    summarize_calls,
    summarize_many,
)
from .exact import NOTICEABLE, chance_of_failing, chance_too_slow, exact_figures, least_failure
from .fast_path import Calls, ended_calls, rounds, simulate_calls
from .tool_call import NOT_MADE, SimulatedCall, is_tool_attempt, tool_call
from .workload import MAX_AGENT_RUNS, MAX_CALLS, Progress, Stopped, check_runs, unwatched

__all__ = [
    "MAX_AGENT_RUNS",
    "MAX_CALLS",
    "NOTICEABLE",
    "NOT_MADE",
    "Z_95",
    "Bits",
    "CallSummary",
    "Calls",
    "Estimate",
    "Flags",
    "Floats",
    "Percentiles",
    "Progress",
    "SimulatedCall",
    "Stopped",
    "as_bits",
    "chance_of_failing",
    "chance_too_slow",
    "check_runs",
    "ended_calls",
    "exact_figures",
    "is_tool_attempt",
    "least_failure",
    "mean",
    "percentile",
    "percentile_ceiling",
    "percentiles",
    "retried_durations",
    "retried_p95",
    "rounds",
    "run_seeds",
    "share",
    "simulate_calls",
    "summarize_calls",
    "summarize_many",
    "tool_call",
    "unwatched",
]
