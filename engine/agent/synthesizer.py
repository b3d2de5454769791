"""Puts the answer together: the facts, what is unconfirmed, and the recommendations that the facts allow."""

from collections.abc import Iterator, Sequence
from functools import partial

from ..text import Message, render, say
from ..trace import Answer
from . import sentences
from .call import Call
from .context import Context
from .evidence import weigh
from .explaining import explain
from .figures import unsupported_figures
from .model import EXCERPTS, FinalWord, Observation
from .recommending import recommend
from .workers import Work


async def synthesize(context: Context, works: Sequence[Work]) -> Answer:
    recorder, target = context.recorder, context.targets["synthesizer", "synthesizer"]
    call = Call(
        context,
        target,
        partial(context.model.write, recorder.trace.reports, recorder),
        summary=lambda _: say("run.result.written", count=len(works)),
    )
    try:
        prose = await call.make()
    except Exception as error:
        recorder.trace.fallbacks.append("synthesizer")
        answer = assemble(context, works, prose=None, repeats_reports=False)
        if context.model.live:
            why = explain(context, target, call.row, say("names.layer.synthesizer"), error)
            answer.notice = say("live.answer.not_written", why=why)
        return answer
    answer = assemble(context, works, prose=prose, repeats_reports=True)
    if context.model.live and not works:
        answer.notice = say("live.answer.no_worker")
    return answer


def assemble(context: Context, works: Sequence[Work], *, prose: str | None, repeats_reports: bool) -> Answer:
    """A synthesizer repeats what the workers told it, guesses and all. The bare evidence has no guesses."""
    story = context.story
    answer = Answer(prose=prose, notice=None if context.model.live else _scripted_notice(context))
    evidence: dict[str, Observation] = {}
    for work in (*works, *_left_out_of_the_plan(context, works)):
        for tool in story.team[work.worker]:
            if not context.reading.lookup(tool).asked and not context.attempts(tool):
                continue
            item, observation = weigh(context, work, story.tools[tool])
            answer.items.append(item)
            if observation:
                if item.status == "confirmed" or not item.marked:
                    evidence[item.id] = observation
            elif repeats_reports and tool in work.final_word.guesses:
                item.status, item.claim = "invented", work.final_word.guesses[tool]
            elif not context.scenario.defences.mark_unconfirmed:
                item.status = "hidden"

    recommend(answer, story.recommendations, evidence)
    answer.unsupported = _unsupported(context, works, answer)
    return answer


def _left_out_of_the_plan(context: Context, works: Sequence[Work]) -> list[Work]:
    """A live planner may skip part of a question that is known to ask for it. The answer is then not complete."""
    planned = {work.worker for work in works}
    needed = context.reading.tasks if context.model.live and context.reading.scope else ()
    return [Work(worker, 0, FinalWord(sentences.BLANK)) for worker in needed if worker not in planned]


def _scripted_notice(context: Context) -> Message | None:
    reading, typed = context.reading, context.scenario.question
    # A story's own questions need no word on how they were read, and a planner that failed has read nothing.
    is_foreign = typed and not context.story.offers(typed)
    # An answer that hides its gaps would give them away by listing its topics.
    admits_gaps = context.scenario.defences.mark_unconfirmed
    if reading.scope and is_foreign and admits_gaps and "planner" not in context.recorder.trace.fallbacks:
        return say("text.sentences", parts=(reading.scope, reading.notice)) if reading.notice else reading.scope
    return reading.notice


def _unsupported(context: Context, works: Sequence[Work], answer: Answer) -> list[str]:
    language = context.scenario.language
    guesses = [render(item.claim, language) for item in answer.items if item.status == "invented"]
    if not guesses and not answer.prose:
        return []
    results = [row.result for row in context.recorder.trace.rows if row.layer == "tool" and row.outcome == "ok"]
    sources = [context.question, *results, *(each.text for each in answer.recommendations)]
    if answer.prose:
        sources += _also_handed(works)
    return unsupported_figures("\n".join([answer.prose or "", *guesses]), (render(each, language) for each in sources))


def _also_handed(works: Sequence[Work]) -> Iterator[Message]:
    """What else the tools told a live model: the excerpts of pages, and how often a call failed."""
    for work in works:
        for observation in work.observations:
            if observation.finding:
                yield from observation.finding.facts.get(EXCERPTS, ())
            elif sentences.is_failure(observation.sentence):
                yield observation.sentence
