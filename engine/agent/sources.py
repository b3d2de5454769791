"""Where an answer comes from: the tool, else its backup, else its saved copy. Each wraps the one before."""

import dataclasses
from functools import partial
from typing import Any

from ..resilience import TRANSIENT_ERRORS, ToolError
from ..stories import Arguments, Finding, Tool, friendly_name
from ..text import Message, ago, say
from ..trace import Reason, Row, Source
from . import sentences
from .call import Call
from .context import Context
from .explaining import explain
from .model import SavedCopy
from .saved_copy import saved_copy


class Sources:
    """One request to a tool. `row` is its latest attempt, and `failures` explains each source that gave up."""

    row: Row

    def __init__(self, context: Context, tool: Tool, arguments: Arguments, parent: Row, args: dict[str, Any]) -> None:
        self._context, self._tool, self._arguments, self._parent, self._args = context, tool, arguments, parent, args
        # Not the errors themselves: their tracebacks would tie the whole run into a cycle for the collector.
        self.failures: list[tuple[Reason, Message]] = []

    async def ask(self) -> Finding | SavedCopy | None:
        try:
            return await self._with_backup()
        except Exception as error:
            if copy := self._copy_after(error):
                return self._recorded(copy)
            raise

    async def _with_backup(self) -> Finding | None:
        # A restarted worker must stay with the source that may have done its write.
        if self._may_have_written("backup"):
            return await self._with_retries("backup")
        try:
            return await self._with_retries("tool")
        except Exception as error:
            if self._backup_follows(error):
                return await self._with_retries("backup")
            raise

    async def _with_retries(self, source: Source) -> Finding | None:
        context, name = self._context, self._tool.name
        target = context.targets[source, name]
        call: Call[Finding | None] = Call(
            context,
            target,
            self._use,
            summary=lambda finding: finding.text if finding else sentences.for_empty(name),
            last_word=partial(self._last_word, source),
            parent=self._parent,
            args=self._args,
        )
        try:
            return await call.make()
        except Exception as error:
            who = friendly_name(context.story, "tool", name, source)
            self.failures.append((_reason(error), explain(context, target, call.row, who, error)))
            raise
        finally:
            self.row = call.row

    def _backup_follows(self, error: Exception) -> bool:
        """A refusal is an answer. And the backup knows nothing of the tool's keys, so it would write a second time."""
        unanswered = self._tool.writes and isinstance(error, TimeoutError)
        is_safe = not unanswered and not self._may_have_written("tool")
        return ("backup", self._tool.name) in self._context.targets and is_safe and not isinstance(error, ToolError)

    def _copy_after(self, error: Exception) -> SavedCopy | None:
        return None if isinstance(error, ToolError) else saved_copy(self._context.scenario, self._tool, self._arguments)

    def _may_have_written(self, source: Source) -> bool:
        rows = self._context.attempts(self._tool.name) if self._tool.writes else ()
        return any(row.source == source and (row.outcome == "ok" or row.unanswered) for row in rows)

    async def _use(self, row: Row) -> Finding | None:
        context, tool = self._context, self._tool
        live_tool = context.live_tools.get(tool.name) if row.source == "tool" else None
        finding = await live_tool(self._arguments, row) if live_tool else tool.function(self._arguments)
        if finding and tool.writes:
            key = (tool.name, row.source, self._arguments) if context.scenario.defences.idempotency_keys else None
            job = context.jobs.create(tool.name, key, row.id)
            return dataclasses.replace(finding, text=say("run.with_job", finding=finding.text, job=job))
        return finding

    def _recorded(self, copy: SavedCopy) -> SavedCopy:
        recorder = self._context.recorder
        self.row = recorder.begin(
            "tool",
            self._tool.name,
            step=recorder.next_step(),
            parent=self._parent,
            args=self._args,
            source="saved_copy",
        )
        marked = say("story.copy.marked", claim=copy.finding.text, ago=ago(copy.age))
        recorder.succeed(self.row, marked if self._context.scenario.defences.mark_stale else copy.finding.text)
        return copy

    def _last_word(self, source: Source, error: Exception, attempts: int) -> Message:
        """What becomes of a source's last error."""
        if source == "tool" and self._backup_follows(error):
            return say("story.backup.follows")
        if self._copy_after(error):
            return say("story.copy.follows")
        if not self._context.scenario.defences.catch_tool_errors:
            return say("run.result.raised", error=type(error).__name__)
        return sentences.for_failure(self._tool.name, error, attempts, self._context.scenario.defences)


def _reason(error: Exception) -> Reason:
    if isinstance(error, TRANSIENT_ERRORS):
        return "gave_up"
    return "refused" if isinstance(error, ToolError) else "permanent_error"
