"""Everything that one run leaves behind: a row for each attempt, and the answer.

The table, the timeline and the exports are views of it.
"""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple, Self

from ..resilience import Failure, GiveUp
from ..text import Language, Message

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


Outcome = Literal["complete", "partial", "none", "crashed"]
Status = Literal["confirmed", "stale", "unconfirmed", "invented", "hidden"]
Reason = Literal[
    "gave_up",
    "permanent_error",
    "refused",
    "no_results",
    "outcome_unknown",
    "wrong_write",
    "worker_failed",
    "step_limit",
    "not_looked_up",
    "stopped",
]

# The message key of a recommendation that is omitted only because the question was about something else.
NOT_ASKED = "answer.omitted.not_asked"


@dataclass(slots=True)
class Link:
    title: str
    url: str


@dataclass(slots=True)
class Item:
    """One thing that the asker wanted to know. `claim` is the fact or, if invented, the guess.

    `source` is where the claim came from, and `source_label` names a backup or saved copy that made `step`. A stale
    item is a saved copy `age` seconds old, which passes for fresh unless it is `marked`.
    """

    id: str
    label: Message
    status: Status
    worker: str
    tool: str
    step: int | None = None
    claim: Message | None = None
    reason: Reason | None = None
    why: Message | None = None
    sample: bool = False
    links: tuple[Link, ...] = ()
    source: Source | None = None
    source_label: Message | None = None
    age: float | None = None
    marked: bool = True

    @property
    def misleads(self) -> bool:
        return self.status in ("invented", "hidden") or not self.marked


@dataclass(slots=True)
class Recommendation:
    """A recommendation, or the note that it was left out. The asker never sees one that is not `shown`."""

    id: str
    text: Message
    shown: bool = True


@dataclass(slots=True)
class Report:
    """What a worker told the synthesizer."""

    worker: str
    task: Message
    text: Message


@dataclass(slots=True)
class Effect:
    """A write that really happened, and the id of the `row` that made it."""

    tool: str
    id: str
    row: int | None = None


@dataclass(slots=True)
class Answer:
    """`notice` says what the scripted model could not do, or that the run was stopped; `prose` is a live model's.

    `revealed` is what an unmarked saved copy kept from the asker.
    """

    items: list[Item] = field(default_factory=list)
    recommendations: list[Recommendation] = field(default_factory=list)
    omitted: list[Recommendation] = field(default_factory=list)
    notice: Message | None = None
    prose: str | None = None
    unsupported: list[str] = field(default_factory=list)
    revealed: list[Message] = field(default_factory=list)

    @property
    def misleads(self) -> bool:
        return any(item.misleads for item in self.items)


def new_trace_id() -> str:
    return secrets.token_hex(16)


@dataclass(slots=True)
class Trace:
    """Of anybody's code. A run that crashed has an `error` and no `answer`."""

    question: Message
    trace_id: str = field(default_factory=new_trace_id)
    started_at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="milliseconds"))
    duration: float = 0.0
    rows: list[Row] = field(default_factory=list)
    plan: list[str] = field(default_factory=list)
    reports: list[Report] = field(default_factory=list)
    fallbacks: list[str] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    answer: Answer | None = None
    error: str | None = None
    live_tools: list[str] = field(default_factory=list)
    live_model: bool = False

    def as_new_run(self) -> Self:
        """The same run under an id and a date of its own. It shares this one's rows."""
        fresh = Trace(self.question)
        return replace(self, trace_id=fresh.trace_id, started_at=fresh.started_at)

    # Only the built-in agent's trace has a scenario (see ScenarioTrace), which decides the next three.

    @property
    def language(self) -> Language:
        return "en"

    @property
    def seed(self) -> int | None:
        return None

    @property
    def story_name(self) -> str | None:
        return None

    @property
    def live(self) -> bool:
        return self.live_model or bool(self.live_tools)

    @property
    def items(self) -> list[Item]:
        return self.answer.items if self.answer else []

    @property
    def outcome(self) -> Outcome:
        if self.answer is None:
            return "crashed"
        confirmed = sum(item.status == "confirmed" for item in self.items)
        if confirmed == 0:
            return "none"
        return "complete" if confirmed == len(self.items) else "partial"

    def rows_for(self, target: str) -> list[Row]:
        return [row for row in self.rows if row.target == target]

    def item(self, item_id: str) -> Item:
        return {item.id: item for item in self.items}[item_id]


class Moment(NamedTuple):
    time: float
    row: Row
    is_end: bool


def moments(rows: Sequence[Row]) -> list[Moment]:
    """Where times tie, a cause comes before its effect: a tool ends before the worker that waited for it."""
    ids = {row.id for row in rows}
    children: dict[int | None, list[Row]] = {}
    for row in reversed(rows):
        children.setdefault(row.parent if row.parent in ids else None, []).append(row)

    nested = []
    # A stack in place of recursion, because a recorded trace may nest to any depth.
    pending = [Moment(row.start, row, is_end=False) for row in children.get(None, ())]
    while pending:
        _, row, is_end = moment = pending.pop()
        nested.append(moment)
        if not is_end:
            if row.outcome != "running":
                pending.append(Moment(row.end, row, is_end=True))
            pending += [Moment(child.start, child, is_end=False) for child in children.get(row.id, ())]
    return sorted(nested, key=lambda moment: round(moment.time, 6))


def wait_ends(rows: Sequence[Row], run_end: float | None = None) -> dict[int, float]:
    """When each row's wait ended, by the row's id. A worker that is cut off takes its tool's wait with it."""
    finished = {row.id: row.end for row in rows if row.outcome != "running"}
    ends = {}
    for row in rows:
        if row.wait is not None:
            cut_at = run_end if row.parent is None else finished.get(row.parent)
            ends[row.id] = row.end + row.wait if cut_at is None else min(row.end + row.wait, cut_at)
    return ends
