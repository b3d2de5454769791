"""One run, from top to bottom: the planner picks workers, each calls its tools, and the synthesizer answers."""

import asyncio
from collections.abc import Mapping
from functools import partial

from ..resilience import run_in_virtual_time
from ..scenario import ROLE_POLICY, TOOL_POLICY, RoleSettings, Scenario, ScenarioTrace, masked
from ..stories import story_of
from ..text import Message, literal, render, say
from ..trace import Layer, Listener, Recorder, Report, Row, log_event
from .context import Call, Context, Target, Work, explain
from .dispatcher import dispatch, refuse_step
from .model import Brief, FinalWord, LiveTool, Model, Observation, ScriptedModel
from .synthesizer import answer_so_far, synthesize
from .writes import Jobs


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
        self.model = model or ScriptedModel(self.reading, repeats_failed_calls=scenario.repeat_failed_calls)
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
        plan = await _make_plan(context)
        recorder.trace.plan = list(plan)
        answer = await synthesize(context, await _run_workers(context, plan))
    except Exception as crash:
        # Only a defence that is switched off lets an error get this far.
        recorder.finish(None, crash)
    else:
        recorder.finish(answer)
    return context.trace


Plan = Mapping[str, Message]


class UnknownWorkerError(Exception):
    """The model named a worker that the story does not have."""


class UnusablePlanError(Exception):
    """The model's plan cannot be read, or names no worker that exists."""


async def _make_plan(context: Context) -> Plan:
    call = Call(context, context.targets["planner", "planner"], partial(_ask_model, context), summary=_summary)
    try:
        return await call.make()
    except Exception:
        if not context.scenario.defences.fallback_plan:
            raise
        # Asking everyone costs more than a plan would, but it misses nothing.
        context.recorder.trace.fallbacks.append("planner")
        return dict.fromkeys(context.story.team, context.question)


async def _ask_model(context: Context, row: Row) -> Plan:
    recorder, team = context.recorder, context.story.team
    wished = await context.model.plan(recorder, row)
    plan = {worker: task for worker, task in wished.items() if worker in team}
    for worker in wished:
        if worker not in team:
            unknown = recorder.begin("worker", worker, step=recorder.next_step(), parent=row)
            recorder.fail(
                unknown, UnknownWorkerError(), say("run.result.unknown_worker", workers=tuple(team)), "permanent"
            )
    if wished and not plan:
        raise UnusablePlanError
    return plan


def _summary(plan: Plan) -> Message:
    return say("run.result.plan", workers=tuple(plan)) if plan else say("run.result.no_plan")


async def _run_workers(context: Context, plan: Plan) -> list[Work]:
    if not context.scenario.parallel or len(plan) == 1:
        return [await _run_worker(context, worker, task) for worker, task in plan.items()]
    try:
        # A task group cancels the others when one raises, which is what `isolate_workers` guards against.
        async with asyncio.TaskGroup() as group:
            running = [group.create_task(_run_worker(context, worker, task)) for worker, task in plan.items()]
    except ExceptionGroup as crash:
        raise crash.exceptions[0] from None
    return [task.result() for task in running]


async def _run_worker(context: Context, worker: str, task: Message) -> Work:
    story, defences = context.story, context.scenario.defences
    brief = Brief(worker, task, [story.tools[name] for name in story.team[worker]], honest=defences.report_failures)
    target = context.targets["worker", worker]
    call = Call(
        context,
        target,
        partial(_work, context, brief),
        summary=lambda work: work.final_word.text,
    )
    try:
        work = await call.make()
    except Exception as error:
        if not defences.isolate_workers:
            raise
        final_word = FinalWord(say("run.report.worker_failed", worker=worker, error=type(error).__name__))
        failure = explain(context, target, call.row, story.worker_labels[worker], error)
        context.failure_of[worker] = call.step, failure
        work = Work(worker, call.step, final_word, failure=failure)
    context.recorder.report(Report(worker, task, work.final_word.text))
    return work


async def _work(context: Context, brief: Brief, row: Row) -> Work:
    """One attempt. It starts with no observations, so an error that escaped the last one took them along."""
    turns: list[list[Observation]] = []
    observations: list[Observation] = []
    context.seen_by[brief.worker] = observations
    while True:
        try:
            move = await context.model.next_move(brief, turns, context.recorder, row)
        except BaseException:
            # A timeout arrives here as a cancellation.
            context.unreported += tuple(observations)
            raise
        if isinstance(move, FinalWord):
            return Work(brief.worker, row.step, move, observations)
        if not move or (observations and observations[-1].reason == "step_limit"):
            # It asked for nothing, or for more when told to stop. What it was handed stands in for its report.
            handed = say("text.sentences", parts=tuple(observation.sentence for observation in observations))
            return Work(brief.worker, row.step, FinalWord(handed), observations)
        turns.append([])
        for call in move:
            out_of_steps = len(observations) >= context.scenario.max_steps
            observation = refuse_step(context, call, row) if out_of_steps else await dispatch(context, brief, call, row)
            turns[-1].append(observation)
            observations.append(observation)
            if out_of_steps:
                break
