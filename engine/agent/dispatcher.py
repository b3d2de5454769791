"""Stands between a model and the tools: checks each call, makes it, and words the result.

A result comes from the tool, else its backup, else its saved copy. Each of these wraps the one before.
"""

import dataclasses
from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic import ValidationError

from ..resilience import TRANSIENT_ERRORS, ToolError
from ..stories import Arguments, Tool, ToolResult, copy_answers, friendly_name
from ..text import Language, Message, ago, render, say
from ..trace import Reason, Row, Source
from .context import Call, Context, explain
from .figures import values_in
from .model import BLANK, Brief, Observation, SavedCopy, ToolCall, for_empty, for_failure, for_step_limit


class UnknownToolError(Exception):
    """The model named a tool that this worker does not have."""


class ArgumentsError(Exception):
    """The model's arguments do not fit the tool."""


class StepLimitError(Exception):
    """The worker has used all its steps."""


async def dispatch(context: Context, brief: Brief, call: ToolCall, parent: Row) -> Observation:
    """A tool's failure comes back as a sentence. It is raised only when `catch_tool_errors` is off."""
    tool = next((tool for tool in brief.tools if tool.name == call.tool), None)
    if tool is None:
        sentence = say("run.sentence.unknown_tool", tools=tuple(tool.name for tool in brief.tools))
        return _turn_down(context, call, parent, UnknownToolError(), sentence, "permanent_error")
    try:
        arguments = tool.arguments.model_validate(call.arguments)
    except ValidationError as invalid:
        problems = tuple(".".join(map(str, error["loc"])) or "arguments" for error in invalid.errors()[:5])
        sentence = say("run.sentence.bad_arguments", tool=tool.name, problems=problems)
        return _turn_down(context, call, parent, ArgumentsError(), sentence, "permanent_error")

    sources = _Sources(context, tool, arguments, parent, _shown_arguments(call))
    try:
        found = await sources.ask()
    except Exception:
        if not context.scenario.defences.catch_tool_errors:
            context.escaped[parent.id] = sources.why()
            raise
        found = None

    row = sources.row
    observation = Observation(call, row.result or BLANK, row.step, source=row.source)
    if isinstance(found, ToolResult):
        observation.result = found
        if tool.writes:
            context.receipts.append(observation)
    elif row.outcome == "empty":
        who = friendly_name(context.story, "tool", tool.name, row.source)
        observation.reason, observation.why = "no_results", say("run.why.no_results", who=who)
    else:
        observation.reason, observation.why = sources.failures[-1][0], sources.why()
        observation.result, observation.copy = found.result if found else None, found
    return observation


def refuse_step(context: Context, call: ToolCall, parent: Row) -> Observation:
    sentence = for_step_limit(context.scenario.max_steps)
    return _turn_down(context, call, parent, StepLimitError(), sentence, "step_limit")


def _turn_down(
    context: Context, call: ToolCall, parent: Row, error: Exception, sentence: Message, reason: Reason
) -> Observation:
    """The tool is not run. The same call would be just as wrong a second time, so it is never retried."""
    recorder = context.recorder
    row = recorder.begin("tool", call.tool, step=recorder.next_step(), parent=parent, args=_shown_arguments(call))
    recorder.fail(row, error, sentence, "permanent")
    why = say("run.why.step_limit" if reason == "step_limit" else "run.why.bad_call")
    return Observation(call, sentence, row.step, reason=reason, why=why)


def _shown_arguments(call: ToolCall) -> dict[str, object]:
    return call.arguments if isinstance(call.arguments, dict) else {"unreadable": str(call.arguments)}


class _Sources:
    """One request to a tool. `row` is its latest attempt, and `failures` explains each source that gave up."""

    row: Row

    def __init__(self, context: Context, tool: Tool, arguments: Arguments, parent: Row, args: dict[str, Any]) -> None:
        self._context, self._tool, self._arguments, self._parent, self._args = context, tool, arguments, parent, args
        # Not the errors themselves: their tracebacks would tie the whole run into a cycle for the collector.
        self.failures: list[tuple[Reason, Message]] = []

    async def ask(self) -> ToolResult | SavedCopy | None:
        try:
            return await self._with_backup()
        except Exception as error:
            if copy := self._copy_after(error):
                return self._recorded(copy)
            raise

    def why(self) -> Message:
        return say("text.sentences", parts=tuple(why for _, why in self.failures))

    async def _with_backup(self) -> ToolResult | None:
        # A restarted worker must stay with the source that may have done its write.
        if self._may_have_written("backup"):
            return await self._with_retries("backup")
        try:
            return await self._with_retries("tool")
        except Exception as error:
            if self._backup_follows(error):
                return await self._with_retries("backup")
            raise

    async def _with_retries(self, source: Source) -> ToolResult | None:
        context, name = self._context, self._tool.name
        target = context.targets[source, name]
        call: Call[ToolResult | None] = Call(
            context,
            target,
            self._use,
            summary=lambda result: result.text if result else for_empty(name),
            last_word=partial(self._last_word, source),
            parent=self._parent,
            args=self._args,
        )
        try:
            result = await call.make()
        except Exception as error:
            self.row = call.row
            who = friendly_name(context.story, "tool", name, source)
            self.failures.append((_reason(error), explain(context, target, call.row, who, error)))
            raise
        self.row = call.row
        return result

    def _backup_follows(self, error: Exception) -> bool:
        """A refusal is an answer. And the backup knows nothing of the tool's keys, so it would write a second time."""
        unanswered = self._tool.writes and isinstance(error, TimeoutError)
        is_safe = not unanswered and not self._may_have_written("tool")
        return ("backup", self._tool.name) in self._context.targets and is_safe and not isinstance(error, ToolError)

    def _copy_after(self, error: Exception) -> SavedCopy | None:
        return None if isinstance(error, ToolError) else _saved_copy(self._context, self._tool, self._arguments)

    def _may_have_written(self, source: Source) -> bool:
        rows = self._context.attempts(self._tool.name) if self._tool.writes else ()
        return any(row.source == source and (row.outcome == "ok" or row.unanswered) for row in rows)

    async def _use(self, row: Row) -> ToolResult | None:
        context, tool = self._context, self._tool
        live_tool = context.live_tools.get(tool.name) if row.source == "tool" else None
        result = await live_tool(self._arguments, row) if live_tool else tool.function(self._arguments)
        if result and tool.writes:
            key = (tool.name, row.source, self._arguments) if context.scenario.defences.idempotency_keys else None
            job = context.jobs.create(tool.name, key, row.id)
            return dataclasses.replace(result, text=say("run.with_job", finding=result.text, job=job))
        return result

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
        marked = say("story.copy.marked", claim=copy.result.text, ago=ago(copy.age))
        recorder.succeed(self.row, marked if self._context.scenario.defences.mark_stale else copy.result.text)
        return copy

    def _last_word(self, source: Source, error: Exception, attempts: int) -> Message:
        """What becomes of a source's last error."""
        if source == "tool" and self._backup_follows(error):
            return say("story.backup.follows")
        if self._copy_after(error):
            return say("story.copy.follows")
        if not self._context.scenario.defences.catch_tool_errors:
            return say("run.result.raised", error=type(error).__name__)
        return for_failure(self._tool.name, error, attempts, self._context.scenario.defences)


def _reason(error: Exception) -> Reason:
    if isinstance(error, TRANSIENT_ERRORS):
        return "gave_up"
    return "refused" if isinstance(error, ToolError) else "permanent_error"


def _saved_copy(context: Context, tool: Tool, arguments: Arguments) -> SavedCopy | None:
    """None if the tool keeps no copy, or has never had an answer to this request."""
    scenario = context.scenario
    settings = scenario.tool(tool.name).saved_copy
    try:
        fresh = tool.function(arguments) if settings else None
    except ToolError:
        return None
    if not settings or not fresh:
        return None
    if text := settings.fact.as_message():
        # Only the shop's tools take a question. The others always answer the same one.
        if fresh.about and not copy_answers(render(text, scenario.language), context.reading.lookup(tool.name)):
            return None
        facts = _facts_in(text, fresh, tool.item, scenario.language)
        return SavedCopy(dataclasses.replace(fresh, text=text, facts=facts, before_write=None), settings.age, fresh)
    return SavedCopy(fresh, settings.age, fresh)


def _facts_in(text: Message, fresh: ToolResult, item: str, language: Language) -> Mapping[str, Any]:
    """The facts with the item's own one read from `text`: 41 from "Fit 5: 41 in stock". None are guessed."""
    if isinstance(fresh.facts.get(item), Message):
        return {**fresh.facts, item: text}
    words = render(text, language).casefold().replace(str(fresh.facts.get("product", "")).casefold(), "")
    figures = values_in(words)
    for name, other in fresh.facts.items():
        if name != item and len(figures) > 1 and other in figures:
            figures.remove(other)
    return {**fresh.facts, item: float(figures[0])} if item in fresh.facts and len(figures) == 1 else {}
