"""What `simulate`, `tune` and `storm` print. It brings in NumPy, so they import it only when run."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, fields

import rich.progress
import tomli_w
from rich.console import Console

from ..lab import (
    Advice,
    Goal,
    Odds,
    Withheld,
    advice_as_json,
    advise,
    advised_tables,
    evidence_sentences,
    limits_on,
    odds_of,
    offers,
    percent,
    percent_range,
    run_agents,
    sample_json,
    setting_sentence,
    shaky_tools_warning,
    terminal_notes,
)
from ..scenario import Scenario
from ..simulation import (
    MAX_CALLS,
    Estimate,
    Progress,
    check_runs,
    check_supported,
    run_seeds,
    summarize_many,
    tool_call,
)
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
from ..text import Language, Message, figure, redact, render, say
from .output import print_json, print_table, print_text


def simulate_agent(scenario: Scenario, runs: int, *, as_json: bool) -> None:
    with progress_bar() as progress:
        odds = odds_of(run_agents([scenario], runs, progress)[0])
    print_odds(odds, scenario, as_json=as_json)


def print_odds(odds: Odds, scenario: Scenario, *, as_json: bool) -> None:
    if as_json:
        print_json(odds.as_json())
        return
    language = scenario.language
    _tell(language, say("lab.odds.runs_done", count=odds.runs))
    outcomes = [(say(f"names.outcome.{outcome}"), share) for outcome, share in odds.outcomes.items()]
    _print_outcomes(language, outcomes)
    headings, items = odds.item_table()
    print_text()
    print_table(
        [render(heading, language) for heading in headings],
        ([cell if isinstance(cell, str) else render(cell, language) for cell in row] for row in items),
    )
    print_text()
    print_table(
        _headings(language, "tool", "attempts", "waited", "spoiled"),
        (
            [name, figure(tool.attempts_per_run), figure(tool.waited_per_run), percent(tool.spoiled)]
            for name, tool in odds.tools.items()
        ),
    )
    print_text()
    _tell(language, odds.blame(), *odds.details(), shaky_tools_warning(scenario))
    _tell(language, say("lab.odds.times", **odds.duration._asdict()))
    _tell(language, say("lab.odds.slowest_seed", seed=str(odds.slowest_seed)))
    if odds.failed_seed is not None:
        _tell(language, say("lab.odds.failed_seed", seed=str(odds.failed_seed)))


def simulate_tool(scenario: Scenario, tool: str, runs: int, *, as_json: bool) -> None:
    check_runs(runs, MAX_CALLS)
    check_supported(scenario, [scenario.tool_named(tool)])
    call, settings = tool_call(scenario, tool), scenario.tool(scenario.tool_named(tool))
    with progress_bar() as progress:
        summary = summarize_many(call, run_seeds(scenario.seed, runs), progress)
    if as_json:
        print_json(summary.as_json() | sample_json(settings, scenario.language))
        return
    success = summary.success
    _tell(
        scenario.language,
        say("lab.odds.calls_done", count=runs, tool=call.name),
        say("lab.odds.success", share=percent(success.value), interval=percent_range(success.low, success.high)),
        say("lab.odds.load", load=summary.attempts_per_call),
        say("lab.odds.times", **summary.duration._asdict()),
        say("lab.odds.calls_resent", share=percent(summary.resent)) if summary.resent else None,
        *limits_on(call),
        *terminal_notes(settings),
    )


def tune(scenario: Scenario, tool: str, success: float, p95: float, *, as_json: bool) -> None:
    with progress_bar() as progress:
        result = advise(scenario, tool, Goal(success, p95), progress)
    language, tool = scenario.language, scenario.tool_named(tool)
    if as_json:
        limit = scenario.tool(tool).faults.rate_limit
        about_tool = {"rate_limit": limit and limit.rate} | sample_json(scenario.tool(tool), language)
        print_json(advice_as_json(result, language) | about_tool)
        return
    said_later = result.why if isinstance(result, Withheld) else None
    if notes := [note for note in terminal_notes(scenario.tool(tool)) if note != said_later]:
        _tell(language, *notes)
        print_text()
    if isinstance(result, Advice):
        _print_advice(result, tool, language)
    elif isinstance(result, Withheld):
        _tell(language, say("fitting.no_advice"), result.why)
    else:
        _tell(language, say("lab.advice.impossible"), result.why, result.backup)
        for heading, advice in offers(result):
            print_text()
            _tell(language, heading)
            _print_advice(advice, tool, language)


def _print_advice(advice: Advice, tool: str, language: Language) -> None:
    _tell(language, setting_sentence(advice), advice.warning, *evidence_sentences(advice))
    print_text()
    # The tool's own table: [retry] would change the other tools too, and lose to any setting of this one.
    print_text(tomli_w.dumps({"tools": {redact(tool): advised_tables(advice)}}).rstrip())


def _print_outcomes(language: Language, shares: list[tuple[Message, Estimate]]) -> None:
    print_text()
    print_table(
        _headings(language, "outcome", "share", "interval"),
        (
            [render(label, language), percent(share.value), render(percent_range(share.low, share.high), language)]
            for label, share in shares
        ),
    )


def _headings(language: Language, *columns: str) -> list[str]:
    return [render(say(f"lab.column.{column}"), language) for column in columns]


def _tell(language: Language, *messages: Message | None) -> None:
    for message in filter(None, messages):
        print_text(render(message, language))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    with rich.progress.Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("", total=1)
        yield lambda share: bar.update(task, completed=share)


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
    print_table(_storm_headings("strategy", "writes", "duration"), rows)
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
        print_table(_storm_headings(*CURE_COLUMNS), [list(map(_text, row)) for row in cure_rows(storm, outcomes)])


def _storm_headings(*columns: str) -> list[str]:
    return [_text(say(f"storm.column.{column}")) for column in columns]


def _text(value: Message | float | None) -> str:
    return figure(value) if isinstance(value, int | float) else render(value, "en")
