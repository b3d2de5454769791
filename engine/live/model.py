"""A real language model in the scripted one's place. It plans, calls tools and writes, and confirms nothing.

Its prompts come first, which the page shows too, and last the shape that chat completions give to tools and calls.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..agent import EXCERPTS, Brief, FinalWord, Observation, ToolCall
from ..scenario import ROLE_POLICY, RoleSettings, Scenario, masked
from ..stories import Story, Tool, story_of
from ..text import Language, Message, literal, render, say
from ..trace import Recorder, Report, Row
from .chat import Chat, Json
from .replies import LiveCall, read_plan
from .settings import ModelServer, request_seconds


@dataclass(frozen=True, slots=True)
class Prompt:
    """`defence` is the one sentence that its switch adds or removes."""

    text: Message
    defence: Message | None = None
    defended: bool = False

    def as_sent(self) -> Message:
        return say("text.sentences", parts=(self.text, self.defence)) if self.defence and self.defended else self.text


def planner_prompt(story: Story) -> Prompt:
    workers = "\n".join(
        f"- {worker}: {' '.join(story.tools[tool].description for tool in tools)}"
        for worker, tools in story.team.items()
    )
    example = json.dumps({next(iter(story.team)): "..."}, ensure_ascii=False)
    return Prompt(say("live.prompt.planner", workers=workers, example=example))


def worker_prompt(*, honest: bool) -> Prompt:
    return Prompt(say("live.prompt.worker"), say("live.prompt.report_failures"), honest)


def synthesizer_prompt(*, marks_unconfirmed: bool) -> Prompt:
    defence = say("live.prompt.mark_unconfirmed", mark=say("answer.mark"))
    return Prompt(say("live.prompt.synthesizer"), defence, marks_unconfirmed)


# Small models write **bold** though told not to, and the answer is plain text.
_BOLD = re.compile(r"(?<!\*)\*\*([^*\s][^*\n]*)\*\*(?!\*)")


class LiveModel:
    live = True

    def __init__(self, scenario: Scenario, server: ModelServer) -> None:
        self._scenario, self._key = masked(scenario), server.key
        self._story = story_of(self._scenario)
        self.chat = Chat(server)

    async def plan(self, recorder: Recorder, row: Row) -> Mapping[str, Message]:
        question = recorder.trace.question
        messages = self._opening(planner_prompt(self._story), question)
        reply = await self.chat.ask(messages, [], _timeout(self._scenario.planner), recorder, row)
        tasks = read_plan(reply.text, self._story.team, self._key)
        return {worker: literal(task) if task else question for worker, task in tasks.items()}

    async def next_move(
        self, brief: Brief, turns: Sequence[Sequence[Observation]], recorder: Recorder, row: Row
    ) -> Sequence[ToolCall] | FinalWord:
        question, toolbox = recorder.trace.question, _Toolbox(brief.tools)
        # With the question too, since a planner's task may drop the very date or product that matters.
        task = question if brief.task == question else say("live.prompt.task", task=brief.task, question=question)
        messages = self._opening(worker_prompt(honest=brief.honest), task)
        messages += toolbox.history(turns, self._scenario.language)
        timeout = _timeout(self._scenario.worker(brief.worker))
        reply = await self.chat.ask(messages, toolbox.offer(), timeout, recorder, row)
        if reply.calls:
            return [replace(call, tool=toolbox.own_name(call.tool)) for call in reply.calls]
        return FinalWord(literal(reply.text) if reply.text else say("live.model.silent"))

    async def write(self, reports: Sequence[Report], recorder: Recorder, row: Row) -> str | None:
        lines = "\n".join(f"- {report.worker}: {render(report.text, self._scenario.language)}" for report in reports)
        request = say("live.prompt.reports", question=recorder.trace.question, reports=literal(lines))
        messages = self._opening(
            synthesizer_prompt(marks_unconfirmed=self._scenario.defences.mark_unconfirmed), request
        )
        reply = await self.chat.ask(messages, [], _timeout(self._scenario.synthesizer), recorder, row, needs_text=True)
        return _BOLD.sub(r"\1", reply.text)

    def _opening(self, prompt: Prompt, request: Message) -> list[Json]:
        language = self._scenario.language
        return [
            {"role": "system", "content": render(prompt.as_sent(), language)},
            {"role": "user", "content": render(request, language)},
        ]


def _timeout(role: RoleSettings) -> float | None:
    return None if role.retry.over(ROLE_POLICY).timeout else request_seconds()


_ALLOWED_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


class _Toolbox:
    """A worker's tools. Servers take only short ASCII names, so any other tool goes by a number."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = tools
        own_names = {tool.name for tool in tools}
        spare = (alias for number in range(1, 2 * len(tools) + 1) if (alias := f"tool_{number}") not in own_names)
        self._aliases = {tool.name: tool.name if _ALLOWED_NAME.fullmatch(tool.name) else next(spare) for tool in tools}

    def own_name(self, alias: str) -> str:
        return next((name for name, known in self._aliases.items() if known == alias), alias)

    def offer(self) -> list[dict[str, Any]]:
        return [
            {
                "type": "function",
                "function": {
                    "name": self._aliases[tool.name],
                    "description": tool.description,
                    "parameters": _parameters(tool),
                },
            }
            for tool in self._tools
        ]

    def history(self, turns: Sequence[Sequence[Observation]], language: Language) -> Iterator[dict[str, Any]]:
        """The calls are rebuilt, since strict servers refuse their model's own junk. The rest goes back as it came."""
        used: set[str] = set()
        for turn in turns:
            calls = []
            for observation in turn:
                call = observation.call
                call_id = call.id if call.id and call.id not in used else f"call{observation.step:05}"
                used.add(call_id)
                name = self._aliases.get(call.tool, call.tool if _ALLOWED_NAME.fullmatch(call.tool) else "unknown")
                arguments = json.dumps(call.arguments if isinstance(call.arguments, dict) else {}, ensure_ascii=False)
                echo = call.echo if isinstance(call, LiveCall) else {}
                calls.append(
                    {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}, **echo}
                )
            first = turn[0].call
            message_echo = first.message_echo if isinstance(first, LiveCall) else {}
            yield {"role": "assistant", "content": "", "tool_calls": calls, **message_echo}
            for made, observation in zip(calls, turn, strict=True):
                yield {"role": "tool", "tool_call_id": made["id"], "content": _handed(observation, language)}


def _handed(observation: Observation, language: Language) -> str:
    excerpts = observation.result.facts.get(EXCERPTS, ()) if observation.result else ()
    return "\n- ".join(render(message, language) for message in (observation.sentence, *excerpts))


def _parameters(tool: Tool) -> Any:
    """The arguments' JSON schema with its references written out, since not every server follows them."""
    schema = tool.arguments.model_json_schema()
    definitions = schema.pop("$defs", {})
    # The class's docstring is written for programmers.
    schema.pop("description", None)

    def written_out(part: Any) -> Any:
        if isinstance(part, dict) and "$ref" in part:
            return written_out(definitions[part["$ref"].rpartition("/")[2]])
        if isinstance(part, dict):
            return {name: written_out(entry) for name, entry in part.items()}
        return [written_out(entry) for entry in part] if isinstance(part, list) else part

    return written_out(schema)
