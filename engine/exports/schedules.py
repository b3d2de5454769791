"""What six libraries wait when nobody configures them.

Read from the source of tenacity 9.2, stamina 26.2, urllib3 2.8, openai 3.76, LangGraph 1.3 and LangChain 1.7.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, takewhile

from ..resilience import Policy, WaitRange, snap, wait_ranges
from ..text import Message, literal, say


@dataclass(frozen=True)
class Schedule:
    """The waits of a call whose every attempt fails, Retry-After aside. Times are seconds."""

    name: Message
    waits: tuple[WaitRange, ...]
    note: Message | None = None
    endless: bool = False
    # A deadline cuts the running attempt. A last start only keeps the next one from beginning.
    deadline: float = math.inf
    last_start: float = math.inf

    @property
    def attempts(self) -> float:
        return math.inf if self.endless else len(self.waits) + 1

    @property
    def longest_waiting(self) -> float:
        return min(snap(sum(wait.longest for wait in self.waits)), self.deadline, self.last_start)

    def worst_case(self, timeout: float) -> float:
        """No call takes longer than this, if no attempt takes longer than `timeout`."""
        return min(self.longest_waiting + self.attempts * timeout, self.deadline, self.last_start + timeout)


def schedule_of(policy: Policy) -> Schedule:
    waits = before_deadline(wait_ranges(policy), policy.deadline)
    return Schedule(say("exports.yours"), waits, deadline=policy.deadline or math.inf)


def before_deadline(waits: list[WaitRange], deadline: float | None) -> tuple[WaitRange, ...]:
    """The waits that can end before the deadline, if attempts fail at once."""
    ends = accumulate(wait.shortest for wait in waits)
    fitting = list(takewhile(lambda end: deadline is None or snap(end) < deadline, ends))
    return tuple(waits[: len(fitting)])


def _doubling(first: float, retries: int) -> list[float]:
    policy = Policy(base_delay=first, max_delay=math.inf)
    return [policy.backoff(attempt) for attempt in range(1, retries + 1)]


def _library(
    name: str, waits: Iterable[tuple[float, float]], *, endless: bool = False, last_start: float = math.inf
) -> Schedule:
    ranges = tuple(WaitRange(snap(shortest), snap(longest)) for shortest, longest in waits)
    return Schedule(literal(name), ranges, say(f"exports.note.{name.lower()}"), endless, last_start=last_start)


LIBRARIES: dict[str, Schedule] = {
    "tenacity": _library("tenacity", [], endless=True),
    "stamina": _library("stamina", [(min(5, v), min(5, v + 1)) for v in _doubling(0.1, retries=9)], last_start=45),
    "urllib3": _library("urllib3", [(0, 0)] * 3),
    "openai": _library("openai", [(0.75 * v, v) for v in _doubling(0.5, retries=2)]),
    "langgraph": _library("LangGraph", [(v, v + 1) for v in _doubling(0.5, retries=2)]),
    "langchain": _library("LangChain", [(0.75 * v, 1.25 * v) for v in _doubling(1, retries=2)]),
}


def describe_waits(waits: Iterable[WaitRange]) -> Message:
    """Such as "0.5, 1–2"."""
    parts = tuple(low if low == high else say("exports.range", shortest=low, longest=high) for low, high in waits)
    return say("text.list", parts=parts) if parts else say("exports.no_waits")
