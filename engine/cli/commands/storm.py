"""`storm`: many callers with the same retry policy."""

from dataclasses import astuple, fields
from pathlib import Path
from typing import Annotated

import typer

from ...inputs import InputError, parse_toml, read_file
from ...storm import (
    CURE_COLUMNS,
    STRATEGIES,
    Contention,
    Overload,
    Second,
    compare_cures,
    cure_rows,
    make_storm,
    outcome_of,
    race_sentence,
    run_contention,
    run_overload,
    storm_figures,
    strategies_sentence,
    verdict_sentences,
    with_strategy,
)
from ...text import Message, figure, render, say
from ..options import JsonFlag, SeedOption
from ..output import print_aside, print_json, print_table, print_text

MOST_SECONDS_SHOWN = 24

StormFile = Annotated[Path, typer.Argument(metavar="FILE", help='TOML, with model = "contention" or "overload".')]
CompareFlag = Annotated[
    bool, typer.Option("--compare", help="Add a table of the five ways to wait, or of the file's cures against none.")
]


def command(file: StormFile, seed: SeedOption = None, as_json: JsonFlag = False, compare: CompareFlag = False) -> None:
    """Simulate many callers that all retry: a race for one row, or a service under overload."""
    if as_json and compare:
        raise InputError(say("storm.input.compare_json"))
    storm = make_storm(parse_toml(read_file(file)))
    if seed is not None:
        storm = make_storm(storm.to_dict() | {"seed": seed})
    if isinstance(storm, Contention) and storm.retry.unused:
        print_aside(f"Note: {_text(say('storm.unused', keys=storm.retry.unused))}")
    if as_json:
        print_json(storm_figures(storm.to_dict()))
    elif isinstance(storm, Contention):
        _print_contention(storm, compare=compare)
    else:
        _print_overload(storm, compare=compare)


def _print_contention(storm: Contention, *, compare: bool) -> None:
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


def _print_overload(storm: Overload, *, compare: bool) -> None:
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
