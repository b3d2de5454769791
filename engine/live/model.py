"""A real language model in the scripted one's place. It plans, calls tools and writes, and confirms nothing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..agent import Brief, FinalWord, Observation, ToolCall
from ..scenario import ROLE_POLICY, RoleSettings, Scenario, masked
from ..stories import story_of
from ..text import Message, literal, render, say
from ..trace import Recorder, Report, Row
from .chat import Chat, Json
from .plans import read_plan
from .prompts import Prompt, planner_prompt, synthesizer_prompt, worker_prompt
from .settings import ModelServer, request_seconds
from .tool_messages import Toolbox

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
        question, toolbox = recorder.trace.question, Toolbox(brief.tools)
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
