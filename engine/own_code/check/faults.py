"""The faults, and the runs of a check: each tool meets each fault."""

from dataclasses import dataclass
from typing import Literal, get_args

from ...resilience import Failure
from ...text import Message, say
from ..runner import Attempt, Injection, Injector, Run

FaultName = Literal["blip", "down", "hang", "rate_limit", "refusal", "lost_reply"]
FAULTS: tuple[FaultName, ...] = get_args(FaultName)
RETRY_AFTER = 7
# A fault at a tool's entry skips its own timeout. This stands in, or what follows a lost reply would go untested.
STAND_IN_TIMEOUT = 10

_FAILURES: dict[FaultName, Failure] = {
    "blip": "connection",
    "down": "connection",
    "hang": "timeout",
    "rate_limit": "rate_limit",
    "refusal": "refusal",
    "lost_reply": "lost_reply",
}
_FOR_GOOD = ("down", "hang", "refusal")


@dataclass(frozen=True, slots=True)
class Case:
    """The fault begins once `spared` attempts of the tool have gone by. It also hits the tools `within` it."""

    tool: str
    fault: FaultName
    spared: int = 0
    within: frozenset[str] = frozenset()

    @property
    def label(self) -> Message:
        return say("check.run.case", tool=self.tool, fault=fault_name(self.fault))

    @property
    def is_for_good(self) -> bool:
        return self.fault in _FOR_GOOD

    def injector(self) -> Injector:
        seen, has_struck = 0, False

        def inject(attempt: Attempt) -> Injection:
            nonlocal seen, has_struck
            if self.tool not in attempt.call.tools or attempt.tool not in {self.tool, *self.within}:
                return Injection()
            seen += 1
            is_over = has_struck and not self.is_for_good
            if seen <= self.spared or is_over or (self.fault == "lost_reply" and not attempt.writes):
                return Injection()
            has_struck = True
            hang = STAND_IN_TIMEOUT if (self.fault, attempt.request.client) == ("lost_reply", "call") else None
            return Injection(_FAILURES[self.fault], hang=hang, retry_after=RETRY_AFTER)

        return inject


def fault_name(fault: FaultName) -> Message:
    return say(f"check.fault.{fault}")


def faults_for(*, writes: bool) -> tuple[FaultName, ...]:
    return FAULTS if writes else tuple(fault for fault in FAULTS if fault != "lost_reply")


def cases_for(tool: str, first: Run) -> list[Case]:
    """One set of faults for each way through the user's code to a request: each has its own timeout and `try`."""
    ways: dict[object, tuple[int, Attempt]] = {}
    for spared, attempt in enumerate(each for each in first.attempts_of(tool) if each.succeeded):
        way = (*attempt.stack, attempt.request.method, attempt.request.timeout is None)
        ways.setdefault(way, (spared, attempt))
    return [
        Case(tool, fault, spared, first.tools_within(tool))
        for spared, attempt in ways.values()
        for fault in faults_for(writes=attempt.writes)
    ]
