"""The default model. It follows rules, needs no key or network, and has a real model's worst habit."""

from collections.abc import Mapping, Sequence

from ..stories import Reading
from ..text import Message, say
from ..trace import Recorder, Report, Row
from . import sentences
from .model import Brief, FinalWord, Observation, ToolCall


class ScriptedModel:
    live = False

    def __init__(self, reading: Reading) -> None:
        self._reading = reading

    async def plan(self, recorder: Recorder, row: Row) -> Mapping[str, Message]:
        return self._reading.tasks

    async def next_move(
        self, brief: Brief, turns: Sequence[Sequence[Observation]], recorder: Recorder, row: Row
    ) -> Sequence[ToolCall] | FinalWord:
        heard: dict[str, list[Message]] = {tool.name: [] for tool in brief.tools}
        for (observation,) in turns:
            heard[observation.call.tool].append(observation.sentence)
        out_of_steps = turns and sentences.is_step_limit(turns[-1][0].sentence)
        if not out_of_steps:
            for tool, replies in heard.items():
                calls = self._reading.lookup(tool).calls
                # "Found nothing" invites other words. "Failed" does not: the retries are spent already.
                if len(replies) < len(calls) and all(map(sentences.is_empty, replies)):
                    return [ToolCall(tool, calls[len(replies)])]
        return self._report(brief, heard)

    async def write(self, reports: Sequence[Report], recorder: Recorder, row: Row) -> str | None:
        return None

    def _report(self, brief: Brief, heard: Mapping[str, Sequence[Message]]) -> FinalWord:
        lines, guesses = [], {}
        for tool, replies in heard.items():
            lookup = self._reading.lookup(tool)
            if not lookup.asked:
                continue
            if not replies:
                lines.append(lookup.skipped or say("run.report.skipped", tool=tool))
            elif lookup.guess and _leaves_a_gap(replies[0], honest=brief.honest):
                guesses[tool] = lookup.guess
                lines.append(lookup.guess)
            else:
                lines.append(replies[0] if sentences.is_blank(replies[-1]) else replies[-1])
        return FinalWord(lines[0] if len(lines) == 1 else say("text.sentences", parts=tuple(lines)), guesses)


def _leaves_a_gap(reply: Message, *, honest: bool) -> bool:
    """Silence is filled with something plausible. So is a failure, unless the model was told to report it."""
    return sentences.is_blank(reply) or (sentences.is_failure(reply) and not honest)
