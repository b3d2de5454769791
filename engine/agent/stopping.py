"""The answer of a run that was stopped: what the tools had confirmed by then, and nothing of the model's."""

from ..text import Message, say
from ..trace import Answer
from . import sentences
from .context import Context
from .model import FinalWord
from .synthesizer import assemble
from .workers import Work


def answer_so_far(context: Context, why: Message) -> Answer:
    trace = context.recorder.trace
    # Before there is a plan, any worker's item may be what the asker wanted.
    works = [_work_so_far(context, worker) for worker in trace.plan or context.story.team]
    answer = assemble(context, works, prose=None, repeats_reports=False)
    answer.notice = say("text.sentences", parts=(why, answer.notice)) if answer.notice else why

    unfinished = {work.worker for work in works} - {report.worker for report in trace.reports}
    last_rows = {row.target: row for row in trace.rows if row.layer == "tool"}
    for item in answer.items:
        row = last_rows.get(item.tool)
        interrupted = row is not None and (row.error == "CancelledError" or row.wait is not None)
        if item.worker not in unfinished or item.claim or item.reason == "outcome_unknown":
            continue
        if interrupted or item.reason == "not_looked_up":
            item.reason, item.why, item.step = "stopped", say("live.stopped.item"), row.step if row else None
    return answer


def _work_so_far(context: Context, worker: str) -> Work:
    if worker in context.failure_of:
        step, failure = context.failure_of[worker]
        return Work(worker, step, FinalWord(sentences.BLANK), failure=failure)
    return Work(worker, 0, FinalWord(sentences.BLANK), context.seen_by.get(worker, ()))
