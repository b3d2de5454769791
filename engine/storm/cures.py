"""The two cures that keep state: a retry budget, in which successes pay for retries, and a circuit breaker.

Neither reads a clock: the time is handed in.

closed ──too many failures──▶ open ──after a while──▶ half-open ──the probe succeeds──▶ closed
                                ▲──────────the probe fails──┘
"""

from collections import deque
from dataclasses import dataclass
from typing import Literal, NamedTuple

from .settings import BreakerSettings, BudgetSettings

# Ten successes at 0.1 add up to 0.999…, and must buy a retry.
ROUNDING = 1e-9


class Budget:
    def __init__(self, settings: BudgetSettings) -> None:
        self._ratio = settings.ratio
        self._tokens = self._most = settings.tokens

    def earn(self) -> None:
        self._tokens = min(self._most, self._tokens + self._ratio)

    def spend(self) -> bool:
        """Take a token for one retry, if there is one."""
        if self._tokens < 1 - ROUNDING:
            return False
        self._tokens -= 1
        return True


State = Literal["closed", "open", "half_open"]

# The window moves in slices, so that its memory does not grow with the traffic.
SLICES = 10


class Phase(NamedTuple):
    state: State
    start: float
    end: float


@dataclass(slots=True)
class _Slice:
    number: int
    attempts: int = 0
    failures: int = 0


class Breaker:
    def __init__(self, settings: BreakerSettings) -> None:
        self._settings = settings
        self._state: State = "closed"
        self._since = 0.0
        self._past: list[Phase] = []
        self._probing = False
        self._slices: deque[_Slice] = deque()
        self._attempts = self._failures = 0

    def state(self, now: float) -> State:
        if self._state == "open" and now >= (reopening := self._since + self._settings.open_for):
            self._become("half_open", reopening)
        return self._state

    def admit(self, now: float) -> int | None:
        """A ticket to hand back with the attempt's result, or None if the attempt may not be sent."""
        state = self.state(now)
        if state == "open" or self._probing:
            return None
        self._probing = state == "half_open"
        return len(self._past)

    def record(self, ticket: int, now: float, *, ok: bool) -> None:
        if ticket != len(self._past):
            return  # Sent in an earlier phase: a straggler must not be taken for the probe.
        if self._state == "half_open":
            self._become("closed" if ok else "open", now)
            return
        self._count(now, ok)
        enough = self._attempts >= self._settings.min_attempts
        if not ok and enough and self._failures / self._attempts >= self._settings.failure_ratio:
            self._become("open", now)

    def phases(self, until: float) -> list[Phase]:
        state = self.state(until)
        return [*self._past, Phase(state, self._since, until)]

    def _count(self, now: float, ok: bool) -> None:
        slices, number = self._slices, int(now * SLICES / self._settings.window)
        if not slices or slices[-1].number != number:
            slices.append(_Slice(number))
            while slices[0].number <= number - SLICES:
                expired = slices.popleft()
                self._attempts -= expired.attempts
                self._failures -= expired.failures
        slices[-1].attempts += 1
        self._attempts += 1
        if not ok:
            slices[-1].failures += 1
            self._failures += 1

    def _become(self, state: State, now: float) -> None:
        self._past.append(Phase(self._state, self._since, now))
        self._state, self._since, self._probing = state, now, False
        self._slices.clear()
        self._attempts = self._failures = 0
