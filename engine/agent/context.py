"""What the parts of one run share, and the retried call through which each of them does its work."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar, cast

from ..resilience import (
    HANG_WITHOUT_TIMEOUT,
    Fate,
    Faults,
    GiveUp,
    Luck,
    Policy,
    ToolError,
    act_out,
    diagnose,
    retry,
)
from ..scenario import Scenario, ScenarioTrace
from ..stories import Reading, Story
from ..text import Message, say
from ..trace import Layer, Recorder, Row, Source
from .model import FinalWord, LiveTool, Model, Observation
from .writes import Jobs


@dataclass(slots=True)
class Target:
    """Something that can be called and can fail. A `live` one takes its own time, not the simulated latency."""

    layer: Layer
    name: str
    faults: Faults
    policy: Policy
    live: bool = False
    writes: bool = False
    source: Source = "tool"

    @property
    def key(self) -> tuple[str, str]:
        """With the layer, because a custom tool and a worker may share a name. A backup's is ("backup", its tool)."""
        return self.source if self.layer == "tool" else self.layer, self.name

    @property
    def luck_name(self) -> str:
        return ":".join(self.key)


@dataclass(slots=True)
class Work:
    """What one worker brings back. If it failed for good, `failure` says why and it has nothing else."""

    worker: str
    step: int
    final_word: FinalWord
    observations: Sequence[Observation] = ()
    failure: Message | None = None


@dataclass(slots=True)
class Context:
    scenario: Scenario
    story: Story
    question: Message
    reading: Reading
    model: Model
    live_tools: Mapping[str, LiveTool]
    targets: Mapping[tuple[str, str], Target]
    trace: ScenarioTrace
    recorder: Recorder
    jobs: Jobs
    attempts_at: dict[str, int] = field(default_factory=dict)
    # By worker: what its latest attempt has seen, or the step and cause of its failure. A stopped run answers from it.
    seen_by: dict[str, list[Observation]] = field(default_factory=dict)
    failure_of: dict[str, tuple[int, Message]] = field(default_factory=dict)
    # What tools had returned when a live model failed before it could report. It is evidence all the same.
    unreported: tuple[Observation, ...] = ()
    # The writes that succeeded. They have happened, whatever becomes of their workers.
    receipts: list[Observation] = field(default_factory=list)
    # By the row of a worker's attempt: why the tool failed whose error nothing caught.
    escaped: dict[int, Message] = field(default_factory=dict)

    def attempts(self, tool: str) -> list[Row]:
        """Every row of the tool so far, whichever call made it."""
        return [row for row in self.trace.rows if row.layer == "tool" and row.target == tool]


T = TypeVar("T")


class Call(Generic[T]):
    """One call at any layer: each attempt meets its injected fault, and leaves a row.

    `work` does the real thing. `summary` and `last_word` give a row's result on success and on giving up.
    """

    row: Row
    _fate: Fate

    def __init__(
        self,
        context: Context,
        target: Target,
        work: Callable[[Row], Awaitable[T]],
        *,
        summary: Callable[[T], Message],
        last_word: Callable[[Exception, int], Message] | None = None,
        parent: Row | None = None,
        args: dict[str, Any] | None = None,
    ) -> None:
        self._context, self._target, self._parent, self._args = context, target, parent, args
        self._work, self._summary, self._last_word = work, summary, last_word
        self._luck_name = target.luck_name
        self._number_at_target = 0
        self.step = context.recorder.next_step()

    async def make(self) -> T:
        """The result, or the last error raised."""
        context, target = self._context, self._target
        stop_on_permanent = context.scenario.defences.stop_on_permanent
        self._fate = Fate(
            target.faults,
            target.policy,
            Luck(context.scenario.seed, self._luck_name),
            start=context.recorder.now(),
            made=context.attempts_at.get(self._luck_name, 0),
            stop_on_permanent=stop_on_permanent,
        )
        if self._fate.queued:
            await asyncio.sleep(self._fate.queued)
        return await retry(self, target.policy, stop_on_permanent=stop_on_permanent)

    async def attempt(self, number: int) -> T:
        target, faults, counts = self._target, self._target.faults, self._context.attempts_at
        # Scripts and luck count every attempt at the target in the run, whichever call made it.
        self._number_at_target = counts[self._luck_name] = counts.get(self._luck_name, 0) + 1
        self.row = self._context.recorder.begin(
            target.layer,
            target.name,
            step=self.step,
            parent=self._parent,
            args=self._args,
            attempt=number,
            source=target.source,
        )
        failure, latency, hang = self._fate.fault(self._number_at_target, self.row.start)
        self.row.injected, self.row.fault = failure is not None, failure
        result = await act_out(
            failure,
            partial(self._work, self.row),
            latency=0 if target.live else latency,
            hang=(target.policy.timeout or HANG_WITHOUT_TIMEOUT) if hang is None else hang,
            retry_after=faults.retry_after,
            writes=target.writes,
        )
        # Only tools can be `empty`, and their T includes None.
        return cast("T", result)

    def jitter_draw(self) -> float:
        return 0.0 if self._target.policy.jitter == "none" else self._fate.jitter_draw(self._number_at_target)

    def succeeded(self, value: T) -> None:
        found_nothing = value is None and self._target.layer == "tool"
        self._context.recorder.succeed(self.row, self._summary(value), "empty" if found_nothing else "ok")

    def failed(self, error: BaseException, decision: float | GiveUp | None) -> None:
        if not isinstance(error, Exception):
            result = say("run.result.cancelled")
        elif isinstance(decision, str) and self._last_word:
            result = self._last_word(error, self.row.attempt)
        else:
            result = say("run.result.failed" if isinstance(decision, str) else "run.result.will_retry")
        self._context.recorder.fail(self.row, error, result, decision)


def explain(context: Context, target: Target, last: Row, who: Message, error: Exception) -> Message:
    """Why a call failed, for someone who doesn't program. Its counts are those of the table."""
    rows = context.trace.rows
    # A worker that starts over calls its tools again, so the last call's own count would be too low.
    tries = context.attempts_at[target.luck_name]
    if escaped := context.escaped.get(last.id):
        again = [say("story.why.worker_tried", who=who, count=tries)] if tries > 1 else []
        return say("text.sentences", parts=(say("run.why.escaped", cause=escaped, who=who), *again))

    inner = None if last.layer == "tool" else next((row for row in reversed(rows) if row.parent == last.id), None)
    # If a request to the model failed, it is the model's server that needs looking at.
    from_model = inner.result if inner and inner.layer == "model" and inner.error == last.error else None
    return with_ending(from_model or cause(who, error), last, tries)


def cause(who: Message, error: Exception) -> Message:
    """What went wrong, in plain words."""
    kind = diagnose(error).kind
    name = "bug" if kind == "other" else kind
    return say(f"run.cause.{name}", who=who, reason=error.reason if isinstance(error, ToolError) else None)


def with_ending(what_happened: Message, last_attempt: Row, tries: int | None = None) -> Message:
    ending = say(f"run.ending.{last_attempt.gave_up}", count=tries or last_attempt.attempt)
    return say("text.sentences", parts=(what_happened, ending))
