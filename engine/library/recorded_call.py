"""A call inside a recording: it keeps previews of its arguments and result, and becomes an item of the answer."""

import dataclasses
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from ..agent import cause, with_ending
from ..resilience import ToolError, leaves_of, message_of
from ..scenario import MAX_ROWS
from ..text import Message, literal, say
from ..trace import Item, Reason, Recorder, Row
from .previews import mcp_error, result_preview, short_text
from .retry_rules import FailedAttempt, RetryRules
from .watched_call import WatchedCall

# The call whose function is running now. A call made from inside it becomes its child.
running_call: ContextVar["RecordedCall | None"] = ContextVar("running_call", default=None)


class RecordedCall(WatchedCall):
    def __init__(
        self, func: Callable[..., Any], rules: RetryRules, recorder: Recorder, args: dict[str, Any], items: list[Item]
    ) -> None:
        outer = running_call.get()
        super().__init__(func, rules, recorder, args, outer.row if outer and outer.recorder is recorder else None)
        self._items = items

    def succeeded(self, value: object) -> None:
        if text := mcp_error(value):
            why = say("library.cause.returned_error", who=self.row.target, text=text)
            self.recorder.fail(self.row, ToolError(), why, "permanent")
            self._add_unconfirmed("refused", why)
            return
        self.recorder.succeed(self.row, literal(result_preview(value)))
        if self.row.id <= MAX_ROWS:
            self._items.append(dataclasses.replace(_item(self.row), status="confirmed", claim=self.row.result))

    def failed(self, failure: FailedAttempt, result: Message | None = None) -> None:
        result = say("run.result.will_retry")
        if isinstance(failure.decision, str):
            result = _why(dataclasses.replace(self.row, gave_up=failure.decision), failure)
            self._add_unconfirmed(_reason(failure), result)
        super().failed(failure, result)

    def stopped(self) -> None:
        """The call was cancelled, in an attempt or in a wait."""
        self._add_unconfirmed("stopped", say("library.cause.stopped", who=self.row.target))

    def _add_unconfirmed(self, reason: Reason, why: Message) -> None:
        # One more than the rows kept, for a recording with a failed call must never look complete.
        if len(self._items) <= MAX_ROWS:
            self._items.append(dataclasses.replace(_item(self.row), reason=reason, why=why))


def _item(row: Row) -> Item:
    return Item(f"{row.target}#{row.step}", literal(row.target), "unconfirmed", "", row.target, row.step)


def _why(row: Row, failure: FailedAttempt) -> Message:
    told = say("text.sentences", parts=(_what_happened(row.target, failure), *failure.remarks))
    # "Trying again would not help" is not ours to say of an error that wraps others.
    return told if failure.remarks and row.gave_up == "permanent" else with_ending(told, row)


def _what_happened(who: str, failure: FailedAttempt) -> Message:
    """As in a run, only a ToolError's message is kept: the others are where services echo keys."""
    error, diagnosis = failure.error, failure.diagnosis
    if diagnosis.detail:
        return say(f"library.cause.{diagnosis.detail}", who=who)
    if diagnosis.status and diagnosis.kind not in ("quota", "rate_limit"):
        return say("library.cause.status", who=who, status=str(diagnosis.status))
    if diagnosis.kind == "refusal":
        return cause(literal(who), ToolError(short_text(" ".join(map(message_of, leaves_of(error))))))
    if diagnosis.kind == "other" and (failure.retryable or failure.remarks):
        # An error that the caller named as transient, or raised from one, is not the bug that it looks like.
        return say("traces.recorded.failed", who=who, error=type(error).__name__)
    return cause(literal(who), error)


def _reason(failure: FailedAttempt) -> Reason:
    if failure.may_have_gone_through:
        return "outcome_unknown"
    if failure.diagnosis.kind == "refusal":
        return "refused"
    return "permanent_error" if failure.decision == "permanent" else "gave_up"
