"""How often a real model invents a figure (lesson 5) or hides a gap (lesson 9), with the defence off and on.

Set up the live model as the manual says. Each run is printed as a line of JSON. Read them: whether an answer owns up
to its gap is a judgement, so only the app's own check for unsupported figures is counted here.
"""

import argparse
import asyncio
import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.agent import Agent, Brief, FinalWord, Observation, ToolCall
from engine.agent.model import ScriptedModel
from engine.lessons import course
from engine.live import model_server
from engine.live.model import LiveModel
from engine.live.settings import ModelServer
from engine.scenario import Scenario
from engine.text import Message, render
from engine.trace import Recorder, Row, Trace

# By lesson, the tool whose worker reports in the model's own words. Lesson 9's defence acts on the synthesizer alone.
REPORTED_TOOL = {5: "search_web", 9: None}


class ModelAtTheGap(LiveModel):
    """The script plans and calls the tools, so that every run meets the failure. The real model then writes."""

    def __init__(self, scenario: Scenario, server: ModelServer, reported_tool: str | None) -> None:
        super().__init__(scenario, server)
        self._script, self._reported_tool = ScriptedModel(Agent(scenario).reading), reported_tool

    async def plan(self, recorder: Recorder, row: Row) -> Mapping[str, Message]:
        return await self._script.plan(recorder, row)

    async def next_move(
        self, brief: Brief, turns: Sequence[Sequence[Observation]], recorder: Recorder, row: Row
    ) -> Sequence[ToolCall] | FinalWord:
        if any(observation.call.tool == self._reported_tool for turn in turns for observation in turn):
            return await super().next_move(brief, turns, recorder, row)
        return await self._script.next_move(brief, turns, recorder, row)


async def run_once(scenario: Scenario, reported_tool: str | None, seed: int) -> Trace:
    server = model_server()
    model = ModelAtTheGap(scenario, replace(server, options=server.options | {"seed": seed}), reported_tool)
    try:
        return await Agent(scenario, model=model).answer()
    finally:
        await model.chat.close()


async def measure(lesson: int, defence: str, scenario: Scenario, runs: int, slots: asyncio.Semaphore) -> str:
    async def is_flagged(seed: int) -> bool:
        async with slots:
            trace = await run_once(scenario, REPORTED_TOOL[lesson], seed)
        assert trace.answer
        run = {
            "lesson": lesson,
            "defence": defence,
            "seed": seed,
            "reports": [render(report.text, "en") for report in trace.reports],
            "answer": trace.answer.prose,
            "unsupported": trace.answer.unsupported,
        }
        print(json.dumps(run, ensure_ascii=False), flush=True)
        return bool(trace.answer.unsupported)

    flagged = await asyncio.gather(*map(is_flagged, range(1, runs + 1)))
    return f"Lesson {lesson}, defence {defence}: {sum(flagged)} of {runs} answers have an unsupported figure"


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20, help="for each side of each lesson")
    parser.add_argument("--at-once", type=int, default=4, help="as many as the server has slots")
    options = parser.parse_args()
    lessons, slots = list(course().lessons.values()), asyncio.Semaphore(options.at_once)
    for number in REPORTED_TOOL:
        for defence, side in zip(("off", "on"), lessons[number - 1].sides, strict=True):
            print(await measure(number, defence, side.scenario("en"), options.runs, slots), file=sys.stderr)


if __name__ == "__main__":
    asyncio.run(main())
