"""What a live model is told. The page shows these same texts."""

import json
from dataclasses import dataclass

from ..stories import Story
from ..text import Message, say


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
