"""One attempt at one target."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ..resilience import Failure, GiveUp
from ..text import Message

Layer = Literal["planner", "worker", "tool", "synthesizer", "model"]
Source = Literal["tool", "backup", "saved_copy"]
RowOutcome = Literal["running", "ok", "empty", "failed"]


@dataclass(slots=True)
class Row:
    """Times are seconds from the run's start. The attempts of one call share a `step`.

    `fault` is what was injected: a caller sees a lost reply as any other timeout. `retry_after` is the wait asked for.
    A row of a tool's backup or saved copy has the tool as its `target`, and says which `source` it is.
    """

    id: int
    parent: int | None
    step: int
    layer: Layer
    target: str
    worker: str | None = None
    args: dict[str, Any] = field(default_factory=dict)
    attempt: int = 1
    start: float = 0.0
    duration: float = 0.0
    outcome: RowOutcome = "running"
    error: str | None = None
    transient: bool = False
    injected: bool = False
    wait: float | None = None
    gave_up: GiveUp | None = None
    result: Message | None = None
    note: Message | None = None
    fault: Failure | None = None
    retry_after: float | None = None
    source: Source = "tool"

    @property
    def end(self) -> float:
        return self.start + self.duration

    @property
    def duration_ms(self) -> float:
        return round(self.duration * 1000, 3)

    @property
    def unanswered(self) -> bool:
        """The request may have arrived, and no reply did."""
        return self.error in ("TimeoutError", "CancelledError")

    def fail(self, duration: float, error: str, decision: float | GiveUp | None, *, transient: bool) -> None:
        self.duration, self.outcome, self.error, self.transient = duration, "failed", error, transient
        if isinstance(decision, str):
            self.gave_up = decision
        elif decision is not None:
            self.wait = float(decision)
