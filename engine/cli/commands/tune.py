"""`tune`: retry settings that meet a target."""

from typing import Annotated

import typer

from ...inputs import naming, number_between
from ...scenario import MAX_SECONDS, with_writes
from ..options import JsonFlag, ScenarioFile, SeedOption, scenario_from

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
    from .. import lab_output

    scenario = scenario_from(file, seed)
    if writes is not None:
        scenario = with_writes(scenario, {tool: writes})
    with naming("success"):
        rate = number_between(success, 0, 1, above=True, unit="share")
    with naming("p95"):
        seconds = number_between(p95, 0, MAX_SECONDS, above=True, unit="seconds")
    lab_output.tune(scenario, tool, rate, seconds, as_json=as_json)
