"""Retrying, and making things fail on purpose. From the outside in: retry, timeout, injected fault, work."""

from .clock import run_in_virtual_time, snap
from .diagnosis import diagnose, leaves_of, message_of, raised_to_pause
from .durations import JUST_OVER, LONGEST_LATENCY, Latency, LogNormal, PercentileCurve, varies
from .errors import TRANSIENT_ERRORS, QuotaError, RateLimitError, ToolError, requested_wait, retry_after
from .faults import (
    HANG_WITHOUT_TIMEOUT,
    HANGING_FAILURES,
    TRANSIENT_FAILURES,
    Ending,
    Failure,
    Faults,
    RecurringOutages,
    ScriptEntry,
    act_out,
    edges,
)
from .forecast import WaitRange, wait_ranges
from .kinds import Diagnosis, Kind, diagnose_reply, is_pause, kind_of, kind_of_status, names_bad_key
from .luck import MASK, MULTIPLIERS, PURPOSES, SHIFTS, STRIDE, Luck, Purpose, fingerprint, new_seed, scramble
from .outages import BETWEEN, FIRST_BRANCH, LASTING, UNDER_WAY, OutageCycle
from .retrying import GiveUp, Jitter, Policy, retry

__all__ = [
    "BETWEEN",
    "FIRST_BRANCH",
    "HANGING_FAILURES",
    "HANG_WITHOUT_TIMEOUT",
    "JUST_OVER",
    "LASTING",
    "LONGEST_LATENCY",
    "MASK",
    "MULTIPLIERS",
    "PURPOSES",
    "SHIFTS",
    "STRIDE",
    "TRANSIENT_ERRORS",
    "TRANSIENT_FAILURES",
    "UNDER_WAY",
    "Diagnosis",
    "Ending",
    "Failure",
    "Faults",
    "GiveUp",
    "Jitter",
    "Kind",
    "Latency",
    "LogNormal",
    "Luck",
    "OutageCycle",
    "PercentileCurve",
    "Policy",
    "Purpose",
    "QuotaError",
    "RateLimitError",
    "RecurringOutages",
    "ScriptEntry",
    "ToolError",
    "WaitRange",
    "act_out",
    "diagnose",
    "diagnose_reply",
    "edges",
    "fingerprint",
    "is_pause",
    "kind_of",
    "kind_of_status",
    "leaves_of",
    "message_of",
    "names_bad_key",
    "new_seed",
    "raised_to_pause",
    "requested_wait",
    "retry",
    "retry_after",
    "run_in_virtual_time",
    "scramble",
    "snap",
    "varies",
    "wait_ranges",
]
