"""Decides which workers to ask."""

from collections.abc import Mapping
from functools import partial

from ..text import Message, say
from ..trace import Row
from .call import Call
from .context import Context

Plan = Mapping[str, Message]


class UnknownWorkerError(Exception):
    """The model named a worker that the story does not have."""


class UnusablePlanError(Exception):
    """The model's plan cannot be read, or names no worker that exists."""


async def make_plan(context: Context) -> Plan:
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
