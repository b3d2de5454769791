"""`simulate`: many runs of the agent, or many calls of one tool."""

from typing import Annotated

import typer

from ...inputs import InputError
from ...lab import (
    Odds,
    limits_on,
    odds_of,
    percent,
    percent_range,
    run_agents,
    sample_json,
    shaky_tools_warning,
    terminal_notes,
)
from ...scenario import Scenario
from ...simulation import MAX_CALLS, Estimate, check_runs, check_supported, run_seeds, summarize_many, tool_call
from ...text import Language, Message, figure, render, say
from ..options import (
    Agent,
    Allow,
    JsonFlag,
    NoFork,
    Offline,
    Python,
    Question,
    Reads,
    ScenarioFile,
    SeedOption,
    Tools,
    Writes,
    optional_spec,
    scenario_from,
)
from ..output import print_aside, print_json, print_messages, print_table, print_text, progress_bar

USUAL_RUNS = 1_000

RunsOption = Annotated[
    int | None,
    typer.Option(metavar="N", help="Up to 1,000,000, or 10,000,000 with --tool.  [default: 1,000; fewer with --agent]"),
]
ToolOption = Annotated[str | None, typer.Option(metavar="NAME", help="Simulate this tool's call alone.")]


def command(
    file: ScenarioFile,
    runs: RunsOption = None,
    tool: ToolOption = None,
    seed: SeedOption = None,
    as_json: JsonFlag = False,
    agent: Agent = None,
    question: Question = None,
    tools: Tools = "",
    writes: Writes = "",
    reads: Reads = "",
    allow: Allow = "",
    python: Python = None,
    no_fork: NoFork = False,
    offline: Offline = False,
) -> None:
    """Run many times, and print the odds."""
    if spec := optional_spec(agent, question, tools, writes, reads, allow, python, no_fork, offline):
        from ..own_agent import own_odds

        if tool is not None:
            raise InputError(say("own_agent.not_with_agent", flag="--tool"))
        odds, scenario = own_odds(spec, file, seed, runs)
        _print_odds(odds, scenario, as_json=as_json)
        print_aside(render(say("own_agent.odds.meaning"), scenario.language))
        return
    scenario, runs = scenario_from(file, seed), USUAL_RUNS if runs is None else runs
    if tool is None:
        with progress_bar() as progress:
            odds = odds_of(run_agents([scenario], runs, progress)[0])
        _print_odds(odds, scenario, as_json=as_json)
    else:
        _simulate_tool(scenario, tool, runs, as_json=as_json)


def _print_odds(odds: Odds, scenario: Scenario, *, as_json: bool) -> None:
    if as_json:
        print_json(odds.as_json())
        return
    language = scenario.language
    print_messages(language, say("lab.odds.runs_done", count=odds.runs))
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
    print_messages(
        language,
        odds.blame(),
        *odds.details(),
        shaky_tools_warning(scenario),
        say("lab.odds.times", **odds.duration._asdict()),
        say("lab.odds.slowest_seed", seed=str(odds.slowest_seed)),
        None if odds.failed_seed is None else say("lab.odds.failed_seed", seed=str(odds.failed_seed)),
    )


def _simulate_tool(scenario: Scenario, tool: str, runs: int, *, as_json: bool) -> None:
    check_runs(runs, MAX_CALLS)
    check_supported(scenario, [scenario.tool_named(tool)])
    call, settings = tool_call(scenario, tool), scenario.tool(scenario.tool_named(tool))
    with progress_bar() as progress:
        summary = summarize_many(call, run_seeds(scenario.seed, runs), progress)
    if as_json:
        print_json(summary.as_json() | sample_json(settings, scenario.language))
        return
    success = summary.success
    print_messages(
        scenario.language,
        say("lab.odds.calls_done", count=runs, tool=call.name),
        say("lab.odds.success", share=percent(success.value), interval=percent_range(success.low, success.high)),
        say("lab.odds.load", load=summary.attempts_per_call),
        say("lab.odds.times", **summary.duration._asdict()),
        say("lab.odds.calls_resent", share=percent(summary.resent)) if summary.resent else None,
        *limits_on(call),
        *terminal_notes(settings),
    )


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
