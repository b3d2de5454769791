"""`tune`: retry settings that meet a target."""

from typing import Annotated

import typer

from ..options import JsonFlag, ScenarioFile, SeedOption, scenario_from

ToolOption = Annotated[str, typer.Option(metavar="NAME", help="The tool to advise on.")]
SuccessOption = Annotated[float, typer.Option(metavar="RATE", help="The share of calls to succeed, such as 0.99.")]
P95Option = Annotated[float, typer.Option(metavar="SECONDS", help="For all calls, and for those that retry.")]


def command(
    file: ScenarioFile,
    tool: ToolOption,
    success: SuccessOption,
    p95: P95Option,
    seed: SeedOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Find the fewest attempts that meet a success rate and a time limit."""
    from .. import lab_output

    lab_output.tune(scenario_from(file, seed), tool, success, p95, as_json=as_json)
