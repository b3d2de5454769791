"""Puts the answer together: the facts, what is unconfirmed, and the recommendations that the facts allow."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from ..stories import RecommendationRule, ToolResult
from ..text import Message, render, say
from ..trace import NOT_ASKED, Answer, Item, Recommendation
from .context import Call, Context, Work, explain
from .evidence import weigh
from .figures import unsupported_figures
from .model import BLANK, EXCERPTS, FinalWord, Observation, is_failure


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
        answer = _assemble(context, works, prose=None, repeats_reports=False)
        if context.model.live:
            why = explain(context, target, call.row, say("names.layer.synthesizer"), error)
            answer.notice = _with_notice(say("live.answer.not_written", why=why), answer)
        return answer
    answer = _assemble(context, works, prose=prose, repeats_reports=True)
    if context.model.live and not works:
        answer.notice = say("live.answer.no_worker")
    return answer


def _assemble(context: Context, works: Sequence[Work], *, prose: str | None, repeats_reports: bool) -> Answer:
    """A synthesizer repeats what the workers told it, guesses and all. The bare evidence has no guesses."""
    story = context.story
    answer = Answer(prose=prose)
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

    answer.notice = _live_notice(context, answer) if context.model.live else _scripted_notice(context)
    _recommend(answer, story.recommendations, evidence)
    answer.unsupported = _unsupported(context, works, answer)
    return answer


def _left_out_of_the_plan(context: Context, works: Sequence[Work]) -> list[Work]:
    """A live planner may skip part of a question that is known to ask for it. The answer is then not complete."""
    planned = {work.worker for work in works}
    needed = context.reading.tasks if context.model.live and context.reading.scope else ()
    return [Work(worker, 0, FinalWord(BLANK)) for worker in needed if worker not in planned]


def _with_notice(first: Message, answer: Answer) -> Message:
    return say("text.sentences", parts=(first, answer.notice)) if answer.notice else first


def _live_notice(context: Context, answer: Answer) -> Message | None:
    """Where only the model has read the question, or part of it, nothing vouches for its choice of what to look up."""
    has_facts = any(item.status == "confirmed" for item in answer.items)
    return say("live.answer.unchecked_choice") if has_facts and context.reading.notice else None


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
            if observation.result:
                yield from observation.result.facts.get(EXCERPTS, ())
            elif is_failure(observation.sentence):
                yield observation.sentence


def _recommend(answer: Answer, rules: Sequence[RecommendationRule], evidence: Mapping[str, Observation]) -> None:
    """`evidence` is by item, and holds a saved copy only if that passes for fresh. Then `revealed` says what it did."""
    items = {item.id: item for item in answer.items}
    believed = {
        name: each.result for name, each in evidence.items() if each.result and (each.result.facts or not each.copy)
    }
    fresh = believed | {name: each.copy.fresh for name, each in evidence.items() if each.copy}
    answer.revealed += [
        say("story.copy.fresh_fact", label=items[name].label, fact=each.copy.fresh.text)
        for name, each in evidence.items()
        if each.copy and each.copy.result.text != each.copy.fresh.text
    ]
    for rule in rules if items else ():
        if not (text := _written(rule, believed)):
            answer.omitted.append(_omission(rule, items))
            continue
        answer.recommendations.append(Recommendation(rule.id, text))
        if any(evidence[need].copy for need in rule.needs):
            right = _written(rule, fresh)
            key = "story.copy.lucky_advice" if right == text else "story.copy.wrong_advice"
            answer.revealed.append(say(key, advice=text, right=right))


def _written(rule: RecommendationRule, results: Mapping[str, ToolResult]) -> Message | None:
    return rule.write(*(results[need] for need in rule.needs)) if results.keys() >= set(rule.needs) else None


def _omission(rule: RecommendationRule, items: Mapping[str, Item]) -> Recommendation:
    name = say(f"story.recommendation.{rule.id}")
    missing = [items[need] for need in rule.needs if need in items and items[need].status != "confirmed"]
    if not missing or not items.keys() >= set(rule.needs):
        return Recommendation(rule.id, say(NOT_ASKED, name=name), shown=False)
    key = "answer.omitted.stale" if any(item.status == "stale" for item in missing) else "answer.omitted.lacks"
    text = say(key, name=name, needs=tuple(item.label for item in missing))
    # An answer that hides a gap does not mention what fell with it.
    return Recommendation(rule.id, text, shown=not any(item.misleads for item in missing))


def answer_so_far(context: Context, why: Message) -> Answer:
    """For a run that was stopped: what the tools had confirmed by then, and nothing of the model's."""
    trace = context.recorder.trace
    # Before there is a plan, any worker's item may be what the asker wanted.
    works = [_work_so_far(context, worker) for worker in trace.plan or context.story.team]
    answer = _assemble(context, works, prose=None, repeats_reports=False)
    answer.notice = _with_notice(why, answer)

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
        return Work(worker, step, FinalWord(BLANK), failure=failure)
    return Work(worker, 0, FinalWord(BLANK), context.seen_by.get(worker, ()))
