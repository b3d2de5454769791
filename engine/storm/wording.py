"""Results as sentences and table cells, for the page and the command line alike."""

from statistics import fmean

from ..locales import Message, say
from .contention import Race
from .settings import Cure, Overload
from .strategies import Strategy
from .verdict import STRETCH, Outcome, effect_of, queue_trend

CURE_COLUMNS = ("cures", "effect", "recovery", "succeeded", "lost", "unfinished", "load")
SLOW_SECONDS = 1


def cures_name(cures: tuple[Cure, ...]) -> Message:
    if len(cures) > 1:
        return say("storm.cure.together", count=len(cures))
    return say(f"storm.cure.{cures[0] if cures else 'none'}")


def recovery_sentence(storm: Overload, outcome: Outcome) -> Message:
    return say("text.sentences", parts=(_recovery(storm, outcome), *_remarks(storm, outcome)))


def _recovery(storm: Overload, outcome: Outcome) -> Message:
    outage_end = storm.outage_in_run and storm.outage_in_run[1]
    if outcome.recovered_at is not None:
        if outage_end is None:
            return say("storm.verdict.settled", time=outcome.recovered_at)
        delay = outcome.recovered_at - outage_end
        return say(f"storm.verdict.recovered{'' if delay else '_at_once'}", time=outcome.recovered_at, delay=delay)
    if outcome.status == "not_recovered" and outage_end is None:
        return say("storm.verdict.not_coping", seconds=storm.seconds)
    return say(f"storm.verdict.{outcome.status}", seconds=storm.seconds, end=outage_end)


def _remarks(storm: Overload, outcome: Outcome) -> list[Message]:
    series = outcome.history.series
    if outcome.status == "not_recovered":
        remarks = []
        tail = series[-STRETCH:]
        if (goodput := round(fmean(row.goodput for row in tail))) and any(row.unanswered for row in tail):
            remarks.append(say("storm.verdict.partly", goodput=goodput))
        if storm.rate >= storm.capacity:
            remarks.append(say("storm.verdict.over_capacity"))
        elif queue_trend(series) == "shrinking":
            remarks.append(say("storm.verdict.draining"))
        return remarks
    queueing = series[-1].queue / storm.capacity
    still_slow = outcome.status != "too_early" and queueing >= SLOW_SECONDS
    return [say("storm.verdict.backlog", seconds=round(queueing, 1))] if still_slow else []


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
    return say(f"storm.effect_sentence.{effect_of(cured, uncured)}", cure=cures_name(cured.cures), change=change)


def recovery_cell(outcome: Outcome) -> Message:
    return say(f"storm.status.{outcome.status}", time=outcome.recovered_at)


def cure_rows(outcomes: list[Outcome]) -> list[tuple[Message | float | None, ...]]:
    """Cells under CURE_COLUMNS, for the outcomes of `compare_cures`."""
    return [
        (
            cures_name(outcome.cures),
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
    return say("storm.race", clients=clients, calls=round(race.calls), duration=race.duration)


def strategies_sentence(races: dict[Strategy, Race]) -> Message:
    if len({race.calls for race in races.values()}) == 1:
        return say("storm.no_contest")
    lightest = min(races, key=lambda strategy: races[strategy].calls)
    quickest = min(races, key=lambda strategy: races[strategy].duration)
    return say(
        "storm.contest",
        lightest=say(f"storm.strategy.{lightest}"),
        calls=round(races[lightest].calls),
        quickest=say(f"storm.strategy.{quickest}"),
        duration=races[quickest].duration,
        plain_calls=round(races["none"].calls),
        plain_duration=races["none"].duration,
    )
