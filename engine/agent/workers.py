"""Workers: each takes a task, calls its tools step by step, and reports."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ..text import Message, say
from ..trace import Report, Row
from .call import Call
from .context import Context
from .dispatcher import dispatch, refuse_step
from .explaining import explain
from .model import Brief, FinalWord, Observation
from .planner import Plan


@dataclass(slots=True)
class Work:
    """What one worker brings back. If it failed for good, `failure` says why and it has nothing else."""

    worker: str
    step: int
    final_word: FinalWord
    observations: Sequence[Observation] = ()
    failure: Message | None = None


async def run_workers(context: Context, plan: Plan) -> list[Work]:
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
