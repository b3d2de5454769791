"""Results as sentences and table cells, for the page and the command line alike."""

from ..locales import Message, say
from .contention import Race
from .settings import Cure, Overload
from .strategies import Strategy
from .verdict import Outcome, effect_of, queue_trend

CURE_COLUMNS = ("cures", "recovery", "succeeded", "lost", "unfinished", "load", "effect")


def cures_name(cures: tuple[Cure, ...]) -> Message:
    if len(cures) > 1:
        return say("storm.cure.together", count=len(cures))
    return say(f"storm.cure.{cures[0] if cures else 'none'}")


def recovery_sentence(storm: Overload, outcome: Outcome) -> Message:
    outage_end = storm.outage[1] if storm.outage and storm.outage[0] < storm.outage[1] <= storm.seconds else None
    if outcome.recovered_at is not None:
        if outage_end is None:
            return say("storm.verdict.settled", time=outcome.recovered_at)
        delay = outcome.recovered_at - outage_end
        return say(f"storm.verdict.recovered{'' if delay else '_at_once'}", time=outcome.recovered_at, delay=delay)
    if outcome.status == "not_recovered":
        key = "not_recovered" if outage_end is not None else "not_coping"
        parts = [say(f"storm.verdict.{key}", seconds=storm.seconds, end=outage_end)]
        if storm.rate >= storm.capacity:
            parts.append(say("storm.verdict.over_capacity"))
        elif queue_trend(outcome.history.series) == "shrinking":
            parts.append(say("storm.verdict.draining"))
        return say("text.sentences", parts=tuple(parts))
    return say(f"storm.verdict.{outcome.status}")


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
            recovery_cell(outcome),
            outcome.history.succeeded,
            outcome.history.lost,
            outcome.history.unfinished,
            outcome.history.load and round(outcome.history.load, 2),
            say(f"storm.effect.{effect_of(outcome, outcomes[0])}" if outcome.cures else "storm.effect.baseline"),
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
