"""`tune`: retry settings that meet a target."""

from typing import Annotated

import tomli_w
import typer

from ...inputs import naming, number_between
from ...lab import (
    Advice,
    Goal,
    Withheld,
    advice_as_json,
    advise,
    advised_tables,
    evidence_sentences,
    offers,
    sample_json,
    setting_sentence,
    terminal_notes,
)
from ...scenario import MAX_SECONDS, Scenario, with_writes
from ...text import Language, redact, say
from ..options import JsonFlag, ScenarioFile, SeedOption, scenario_from
from ..output import print_json, print_messages, print_text, progress_bar

ToolOption = Annotated[str, typer.Option(metavar="NAME", help="The tool to advise on.")]
SuccessOption = Annotated[str, typer.Option(metavar="RATE", help="The share of calls to succeed: 0.99 or 99%.")]
P95Option = Annotated[str, typer.Option(metavar="SECONDS", help="For all calls, and for those that retry.")]
WritesFlag = Annotated[bool | None, typer.Option("--writes/--reads", help="Whether the tool changes anything.")]


def command(
    file: ScenarioFile,
    tool: ToolOption,
    success: SuccessOption,
    p95: P95Option,
    writes: WritesFlag = None,
    seed: SeedOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Find the fewest attempts that meet a success rate and a time limit."""
    scenario = scenario_from(file, seed)
    if writes is not None:
        scenario = with_writes(scenario, {tool: writes})
    with naming("success"):
        rate = number_between(success, 0, 1, above=True, unit="share")
    with naming("p95"):
        seconds = number_between(p95, 0, MAX_SECONDS, above=True, unit="seconds")
    _tune(scenario, tool, rate, seconds, as_json=as_json)


def _tune(scenario: Scenario, tool: str, success: float, p95: float, *, as_json: bool) -> None:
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
        print_messages(language, *notes)
        print_text()
    if isinstance(result, Advice):
        _print_advice(result, tool, language)
    elif isinstance(result, Withheld):
        print_messages(language, say("fitting.no_advice"), result.why)
    else:
        print_messages(language, say("lab.advice.impossible"), result.why, result.backup)
        for heading, advice in offers(result):
            print_text()
            print_messages(language, heading)
            _print_advice(advice, tool, language)


def _print_advice(advice: Advice, tool: str, language: Language) -> None:
    print_messages(language, setting_sentence(advice), advice.warning, *evidence_sentences(advice))
    print_text()
    # The tool's own table: [retry] would change the other tools too, and lose to any setting of this one.
    print_text(tomli_w.dumps({"tools": {redact(tool): advised_tables(advice)}}).rstrip())
