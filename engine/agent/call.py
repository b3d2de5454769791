"""One call at any layer: each attempt meets its injected fault, and leaves a row."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Generic, TypeVar, cast

from ..resilience import HANG_WITHOUT_TIMEOUT, GiveUp, Luck, Purpose, act_out, retry
from ..text import Message, say
from ..trace import Row
from .context import Context, Target

T = TypeVar("T")


class Call(Generic[T]):
    """`work` does the real thing. `summary` and `last_word` give a row's result on success and on giving up."""

    row: Row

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
        self._luck = Luck(context.scenario.seed, self._luck_name)
        self._number_at_target = 0
        self.step = context.recorder.next_step()

    async def make(self) -> T:
        """The result, or the last error raised."""
        return await retry(
            self, self._target.policy, stop_on_permanent=self._context.scenario.defences.stop_on_permanent
        )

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
        failure, latency, hang = faults.fault(self._number_at_target, self.row.start, self._luck)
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
        return (
            0.0 if self._target.policy.jitter == "none" else self._luck.uniform(self._number_at_target, Purpose.JITTER)
        )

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
