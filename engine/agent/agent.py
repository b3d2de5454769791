"""One scenario, set up to run."""

import asyncio
from collections.abc import Mapping

from ..resilience import run_in_virtual_time
from ..scenario import ROLE_POLICY, TOOL_POLICY, RoleSettings, Scenario, ScenarioTrace, masked
from ..stories import story_of
from ..text import Message, literal, render
from ..trace import Layer, Listener, Recorder, log_event
from .context import Context, Target
from .jobs import Jobs
from .model import LiveTool, Model
from .planner import make_plan
from .scripted import ScriptedModel
from .stopping import answer_so_far
from .synthesizer import synthesize
from .workers import run_workers


def run(scenario: Scenario, *, listener: Listener | None = log_event) -> ScenarioTrace:
    """Run in virtual time. The same scenario always gives the same trace, but for its id and date."""
    return Agent(scenario).run(listener=listener)


class Agent:
    """Set up once, it can run on many seeds. With a live model or tool, await `answer` on a real loop."""

    def __init__(
        self, scenario: Scenario, *, model: Model | None = None, live_tools: Mapping[str, LiveTool] | None = None
    ) -> None:
        self.scenario = masked(scenario)
        self.story = story_of(self.scenario)
        self.question = literal(self.scenario.question) if self.scenario.question else self.story.question
        self.reading = self.story.read(render(self.question, scenario.language), scenario.language)
        self.model = model or ScriptedModel(self.reading)
        self.live_tools = live_tools or {}
        self.targets = {target.key: target for target in self._targets()}

    def run(self, seed: int | None = None, *, listener: Listener | None = None) -> ScenarioTrace:
        return run_in_virtual_time(self.answer(seed, listener=listener))

    async def answer(self, seed: int | None = None, *, listener: Listener | None = None) -> ScenarioTrace:
        return await _answer(self._context(seed, listener))

    async def answer_until(self, stop: asyncio.Future[Message], *, listener: Listener | None = None) -> ScenarioTrace:
        """If `stop` comes first, what is running is cancelled, and the answer opens with its message."""
        context = self._context(None, listener)
        answering = asyncio.create_task(_answer(context))
        stop.add_done_callback(lambda _: answering.cancel())
        await asyncio.wait([answering])
        if answering.cancelled():
            context.recorder.finish(answer_so_far(context, stop.result()))
            return context.trace
        return answering.result()

    def _context(self, seed: int | None, listener: Listener | None) -> Context:
        scenario = self.scenario if seed is None else self.scenario.model_copy(update={"seed": seed})
        trace = ScenarioTrace(
            self.question, scenario=scenario, live_tools=list(self.live_tools), live_model=self.model.live
        )
        recorder = Recorder(trace, asyncio.get_running_loop().time, listener)
        jobs = Jobs(trace.effects)
        return Context(
            scenario,
            self.story,
            self.question,
            self.reading,
            self.model,
            self.live_tools,
            self.targets,
            trace,
            recorder,
            jobs,
        )

    def _targets(self) -> list[Target]:
        scenario, policy = self.scenario, self.scenario.retry.over(TOOL_POLICY)
        targets = [
            self._role("planner", "planner", scenario.planner),
            self._role("synthesizer", "synthesizer", scenario.synthesizer),
            *(self._role("worker", worker, scenario.worker(worker)) for worker in self.story.team),
        ]
        for name, tool in self.story.tools.items():
            settings, live = scenario.tool(name), name in self.live_tools
            targets.append(Target("tool", name, settings.faults, settings.retry.over(policy), live, tool.writes))
            if backup := settings.backup:
                targets.append(
                    Target("tool", name, backup.faults, backup.retry.over(policy), False, tool.writes, "backup")
                )
        return targets

    def _role(self, layer: Layer, name: str, settings: RoleSettings) -> Target:
        return Target(layer, name, settings.faults, settings.retry.over(ROLE_POLICY), self.model.live)


async def _answer(context: Context) -> ScenarioTrace:
    recorder = context.recorder
    try:
        plan = await make_plan(context)
        recorder.trace.plan = list(plan)
        answer = await synthesize(context, await run_workers(context, plan))
    except Exception as crash:
        # Only a defence that is switched off lets an error get this far.
        recorder.finish(None, crash)
    else:
        recorder.finish(answer)
    return context.trace
