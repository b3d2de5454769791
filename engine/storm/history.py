"""What an overload run leaves behind: counts by the second, and no record of single calls."""

from dataclasses import dataclass

from .breaker import Phase


@dataclass(slots=True)
class Second:
    """Attempts count in the second in which they are sent, results in the one in which the caller learns of them."""

    second: int
    calls: int = 0
    attempts: int = 0
    goodput: int = 0
    errors: int = 0
    timeouts: int = 0
    refused: int = 0
    blocked: int = 0
    lost: int = 0
    queue: int = 0

    @property
    def answered(self) -> int:
        return self.goodput + self.errors

    @property
    def unanswered(self) -> int:
        return self.timeouts + self.refused + self.blocked


@dataclass(frozen=True)
class History:
    series: list[Second]
    breaker: list[Phase]

    @property
    def calls(self) -> int:
        return sum(row.calls for row in self.series)

    @property
    def attempts(self) -> int:
        return sum(row.attempts for row in self.series)

    @property
    def succeeded(self) -> int:
        return sum(row.goodput for row in self.series)

    @property
    def lost(self) -> int:
        return sum(row.lost for row in self.series)

    @property
    def unfinished(self) -> int:
        return self.calls - self.succeeded - self.lost

    @property
    def success_rate(self) -> float | None:
        """Of the calls that ended."""
        ended = self.succeeded + self.lost
        return self.succeeded / ended if ended else None

    @property
    def load(self) -> float | None:
        """Attempts sent for each new call."""
        return self.attempts / self.calls if self.calls else None
