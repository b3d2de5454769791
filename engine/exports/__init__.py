"""How well-known libraries retry, and a tool's policy written out for three of them."""

from .code import EXPORT_LIBRARIES, Library, export_policy, tool_writes
from .schedules import LIBRARIES, Schedule, describe_waits, schedule_of

__all__ = [
    "EXPORT_LIBRARIES",
    "LIBRARIES",
    "Library",
    "Schedule",
    "describe_waits",
    "export_policy",
    "schedule_of",
    "tool_writes",
]
