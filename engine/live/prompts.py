"""What a live model is told. The page shows these same texts, and a defence that is off removes one sentence."""

import json

from ..locales import Message, literal, say
from ..scenario.tables import Defences
from ..stories.story import Story


def planner_prompt(story: Story) -> Message:
    workers = "\n".join(
        f"- {worker}: {' '.join(story.tools[tool].description for tool in tools)}"
        for worker, tools in story.cast.items()
    )
    example = json.dumps({next(iter(story.cast)): "..."}, ensure_ascii=False)
    return say("live.prompt.planner", workers=literal(workers), example=literal(example))


def worker_prompt(*, honest: bool) -> Message:
    return _with_defence(say("live.prompt.worker"), say("live.prompt.report_failures"), on=honest)


def synthesizer_prompt(defences: Defences) -> Message:
    defence = say("live.prompt.mark_unconfirmed", mark=say("answer.mark"))
    return _with_defence(say("live.prompt.synthesizer"), defence, on=defences.mark_unconfirmed)


def _with_defence(prompt: Message, defence: Message, *, on: bool) -> Message:
    return say("text.sentences", parts=(prompt, defence)) if on else prompt
