"""Whether a user's call is made again, after how long, and what its caller has to be told."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ..resilience import TRANSIENT_ERRORS, Diagnosis, GiveUp, Policy, diagnose, leaves_of
from ..text import Message, say

LONGEST_WAIT = 86_400
SHORTEST_CAP = 30

ErrorTypes = type[Exception] | Iterable[type[Exception]]


@dataclass(frozen=True, slots=True)
class FailedAttempt:
    error: Exception
    diagnosis: Diagnosis
    retryable: bool
    decision: float | GiveUp

    @property
    def remarks(self) -> list[Message]:
        """What the error's own message does not say."""
        remarks = []
        if causes := dict.fromkeys(type(cause).__name__ for cause in _causes_of(self.error)):
            remarks.append(say("library.remark.caused_by", errors=tuple(causes)))
        if self.may_have_gone_through:
            remarks.append(say("library.remark.may_have_gone_through"))
        if self.diagnosis.detail == "no_results":
            remarks.append(say("library.remark.may_be_a_block"))
        return remarks

    @property
    def may_have_gone_through(self) -> bool:
        return not all(diagnose(error).safe_to_repeat for error in (self.error, *_causes_of(self.error)))


class RetryRules:
    """Waits that keep doubling. The cap is the last of them, so it only ever stops an outlandish Retry-After."""

    def __init__(self, tries: int, base_delay: float, transient: ErrorTypes) -> None:
        if not isinstance(tries, int) or tries < 1:
            raise ValueError(f"tries must be a whole number from 1, not {tries!r}")
        if not 0 <= base_delay < math.inf:
            raise ValueError(f"base_delay must be a number of seconds from 0, not {base_delay!r}")
        named = (transient,) if isinstance(transient, type) else tuple(transient)
        if not all(isinstance(kind, type) and issubclass(kind, Exception) for kind in named):
            raise TypeError(f"transient must name exception classes, not {transient!r}")
        cap = max(SHORTEST_CAP, Policy(base_delay=base_delay, max_delay=LONGEST_WAIT).backoff(tries - 1))
        self._policy = Policy(attempts=tries, base_delay=base_delay, max_delay=cap, timeout=None)
        self._always_retried = TRANSIENT_ERRORS + named

    def judge(self, error: Exception, attempt: int) -> FailedAttempt:
        diagnosis = diagnose(error)
        retryable = isinstance(error, self._always_retried) or all(map(self._is_retried, leaves_of(error)))
        if not retryable and (diagnosis.transient or diagnosis.detail == "no_results"):
            return FailedAttempt(error, diagnosis, retryable, "uncertain")
        asked = max(diagnose(each).retry_after or 0 for each in (error, *_causes_of(error)))
        decision = self._policy.decide(attempt, retryable=retryable, retry_after=asked)
        return FailedAttempt(error, diagnosis, retryable, decision)

    def _is_retried(self, error: BaseException) -> bool:
        diagnosis = diagnose(error)
        return isinstance(error, self._always_retried) or (diagnosis.transient and diagnosis.safe_to_repeat)


def _causes_of(error: Exception) -> list[BaseException]:
    """A group's errors, or the transient one that the caller's own was raised from."""
    if isinstance(error, ExceptionGroup):
        return leaves_of(error)
    seen: list[BaseException] = [error]
    while not diagnose(seen[-1]).transient:
        cause = seen[-1].__cause__
        # A client's own causes have been weighed already.
        if cause is None or diagnose(seen[-1]).detail or any(cause is each for each in seen):
            return []
        seen.append(cause)
    return seen[1:][-1:]
