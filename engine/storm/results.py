"""A storm's results: as a page runs them, as `storm --json` prints them, and as sentences and table cells.

A page has lower limits than the command line: visitors share one processor, and a chart draws every second.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from statistics import fmean
from typing import Any

from ..inputs import InputError
from ..text import Message, say
from .contention import Arrivals, Race, Strategy, compare_arrivals, run_contention
from .cures import Phase
from .overload import History, run_overload
from .recovery import STRETCH, Outcome, effect_of, grade, longest_lull, outcome_of, queue_trend
from .settings import Contention, Cure, Overload, make_storm
from .work_limit import WorkLimit

PAGE_ATTEMPTS = 1_000_000
PAGE_SECONDS = 3_600


def history_to_draw(storm: Overload, work_limit: WorkLimit) -> History:
    if storm.seconds > PAGE_SECONDS:
        raise InputError(say("storm.page.too_long", most=PAGE_SECONDS))
    return run_overload(storm, work_limit)


def race_to_draw(storm: Contention, work_limit: WorkLimit) -> tuple[Race, dict[Strategy, Arrivals]]:
    return run_contention(storm, work_limit), compare_arrivals(storm, work_limit)


def storm_figures(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Run the storm that a file with these keys describes. Raises InputError."""
    storm = make_storm(settings)
    if isinstance(storm, Contention):
        figures = asdict(run_contention(storm))
    else:
        figures = _outcome_figures(outcome_of(storm, run_overload(storm)))
    return {"version": storm.version, "model": storm.model, "seed": storm.seed, **figures}


def _outcome_figures(outcome: Outcome) -> dict[str, Any]:
    history = outcome.history
    return {
        "success_rate": history.success_rate,
        "load": history.load,
        "status": outcome.status,
        "recovered_at": outcome.recovered_at,
        "calls": history.calls,
        "attempts": history.attempts,
        "succeeded": history.succeeded,
        "lost": history.lost,
        "unfinished": history.unfinished,
        "breaker": [phase._asdict() for phase in history.breaker],
        "series": [asdict(row) for row in history.series],
    }


CURE_COLUMNS = ("cures", "grade", "effect", "recovery", "succeeded", "lost", "unfinished", "load")
SLOW_SECONDS = 1
NOTABLE_ERRORS = 0.05
MOST_PHASES = 10


def _cures_name(cures: tuple[Cure, ...]) -> Message:
    if len(cures) > 1:
        return say("storm.cure.together", count=len(cures))
    return say(f"storm.cure.{cures[0] if cures else 'none'}")


def _grade_cell(storm: Overload, outcome: Outcome) -> Message:
    history = outcome.history
    if not history.calls:
        return say("storm.status.no_calls")
    return say(f"storm.grade.{grade(storm, outcome)}", share=history.succeeded / history.calls)


def verdict_sentences(storm: Overload, outcome: Outcome) -> Message:
    """What the callers got comes first, then how the service fared."""
    lead = (say("storm.verdict.succeeded", grade=_grade_cell(storm, outcome)),) if outcome.history.calls else ()
    return say("text.sentences", parts=(*lead, recovery_sentence(storm, outcome), cost_sentence(outcome)))


def recovery_sentence(storm: Overload, outcome: Outcome) -> Message:
    return say("text.sentences", parts=(_recovery(storm, outcome), *_remarks(storm, outcome)))


def _recovery(storm: Overload, outcome: Outcome) -> Message:
    outage_end = storm.outage_in_run and storm.outage_in_run[1]
    if outcome.recovered_at is not None:
        if outage_end is None:
            return say("storm.verdict.settled", time=outcome.recovered_at)
        delay = outcome.recovered_at - outage_end
        return say(f"storm.verdict.recovered{'' if delay else '_at_once'}", time=outcome.recovered_at, delay=delay)
    if storm.outage and outage_end == storm.seconds:
        return say("storm.verdict.outage_outlasts", end=storm.outage[1], seconds=storm.seconds)
    if outcome.status == "not_recovered" and outage_end is None:
        return say("storm.verdict.not_coping", seconds=storm.seconds)
    return say(f"storm.verdict.{outcome.status}", seconds=storm.seconds, end=outage_end)


def _remarks(storm: Overload, outcome: Outcome) -> Iterator[Message]:
    series = outcome.history.series
    if storm.outage and storm.seconds <= storm.outage[0] < storm.outage[1]:
        yield say("storm.verdict.outage_missed", start=storm.outage[0])
    if outcome.status == "not_recovered":
        yield from _reasons(storm, outcome.history)
    elif outcome.status != "too_early" and (queueing := series[-1].queue / storm.capacity) >= SLOW_SECONDS:
        yield say("storm.verdict.backlog", seconds=round(queueing, 1))
    # Recovery is about getting an answer, which must not be taken for getting a good one.
    errors, answers = sum(row.errors for row in series), sum(row.answered for row in series)
    if errors > NOTABLE_ERRORS * answers:
        yield say("storm.verdict.errors", share=errors / answers)


def _reasons(storm: Overload, history: History) -> Iterator[Message]:
    tail = history.series[-STRETCH:]
    if (goodput := round(fmean(row.goodput for row in tail))) and any(row.unanswered for row in tail):
        yield say("storm.verdict.partly", count=goodput)
    if any(row.blocked for row in tail):
        yield say("storm.verdict.blocking")
    _, outage_end = storm.outage_in_run or (0, 0)
    if storm.rate >= storm.capacity:
        yield say("storm.verdict.over_capacity")
    elif longest_lull(storm, history):
        yield say("storm.verdict.relapses")
    elif queue_trend(history.series[int(outage_end) :]) == "shrinking":
        yield say("storm.verdict.draining")


def breaker_sentence(phases: list[Phase]) -> Message:
    """The chart's band in words. A probe that succeeds is half-open for too short a time to be seen there."""
    parts = [
        say("storm.page.phase", state=say(f"storm.state.{phase.state}"), start=phase.start)
        for phase in phases[:MOST_PHASES]
    ]
    if len(phases) > MOST_PHASES:
        parts.append(say("storm.page.more_phases", count=len(phases) - MOST_PHASES))
    return say("storm.page.phases", phases=tuple(parts))


def cost_sentence(outcome: Outcome) -> Message:
    history = outcome.history
    if history.load is None:
        return say("storm.verdict.no_calls")
    return say("storm.verdict.cost", lost=history.lost, calls=history.calls, load=history.load)


def effect_sentence(cured: Outcome, uncured: Outcome) -> Message:
    saved = cured.history.succeeded - uncured.history.succeeded
    change = say(
        "storm.change.more" if saved > 0 else "storm.change.fewer" if saved else "storm.change.same", count=abs(saved)
    )
    return say(f"storm.effect_sentence.{effect_of(cured, uncured)}", cure=_cures_name(cured.cures), change=change)


def recovery_cell(outcome: Outcome) -> Message:
    return say(f"storm.status.{outcome.status}", time=outcome.recovered_at)


def cure_rows(storm: Overload, outcomes: list[Outcome]) -> list[tuple[Message | float | None, ...]]:
    """Cells under CURE_COLUMNS, for the outcomes of `compare_cures`."""
    return [
        (
            _cures_name(outcome.cures),
            _grade_cell(storm, outcome),
            say(f"storm.effect.{effect_of(outcome, outcomes[0])}" if outcome.cures else "storm.effect.baseline"),
            recovery_cell(outcome),
            outcome.history.succeeded,
            outcome.history.lost,
            outcome.history.unfinished,
            outcome.history.load and round(outcome.history.load, 2),
        )
        for outcome in outcomes
    ]


def race_sentence(clients: int, race: Race) -> Message:
    return say("storm.race", count=clients, calls=round(race.calls), duration=race.duration)


def strategies_sentence(races: dict[Strategy, Race]) -> Message:
    if len({race.calls for race in races.values()}) == 1:
        return say("storm.no_contest")
    lightest = min(races, key=lambda strategy: races[strategy].calls)
    quickest = min(races, key=lambda strategy: races[strategy].duration)
    contest = say(
        "storm.contest",
        lightest=say(f"storm.strategy.{lightest}"),
        calls=round(races[lightest].calls),
        quickest=say(f"storm.strategy.{quickest}"),
        duration=races[quickest].duration,
        plain_calls=round(races["none"].calls),
        plain_duration=races["none"].duration,
    )
    flattered = quickest == "no_wait" and races[quickest].calls > races[lightest].calls
    return say("text.sentences", parts=(contest, say("storm.free_calls"))) if flattered else contest
