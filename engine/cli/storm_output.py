"""A storm's results for people."""

from dataclasses import astuple, fields

from ..storm import (
    CURE_COLUMNS,
    STRATEGIES,
    Contention,
    Overload,
    Second,
    compare_cures,
    cure_rows,
    outcome_of,
    race_sentence,
    run_contention,
    run_overload,
    strategies_sentence,
    verdict_sentences,
    with_strategy,
)
from ..text import Message, figure, render, say
from .output import print_table, print_text

MOST_SECONDS_SHOWN = 24


def print_contention(storm: Contention, *, compare: bool) -> None:
    if not compare:
        print_text(_text(race_sentence(storm.clients, run_contention(storm))))
        return
    races = {strategy: run_contention(with_strategy(storm, strategy)) for strategy in STRATEGIES}
    rows = [
        (_text(say(f"storm.strategy.{name}")), figure(race.calls), figure(race.duration))
        for name, race in races.items()
    ]
    print_table(_headings("strategy", "writes", "duration"), rows)
    print_text(_text(say("storm.page.means", count=storm.trials, clients=storm.clients)))
    print_text("\n" + _text(strategies_sentence(races)))


def print_overload(storm: Overload, *, compare: bool) -> None:
    outcomes = compare_cures(storm) if compare else [outcome_of(storm, run_overload(storm))]
    series = outcomes[-1].history.series
    step = -(-len(series) // MOST_SECONDS_SHOWN)
    print_table([field.name for field in fields(Second)], [list(map(_text, astuple(row))) for row in series[::step]])
    print_text(f"\n{_text(verdict_sentences(storm, outcomes[-1]))}")
    if compare:
        print_text()
        print_table(_headings(*CURE_COLUMNS), [list(map(_text, row)) for row in cure_rows(storm, outcomes)])


def _headings(*columns: str) -> list[str]:
    return [_text(say(f"storm.column.{column}")) for column in columns]


def _text(value: Message | float | None) -> str:
    return figure(value) if isinstance(value, int | float) else render(value, "en")
