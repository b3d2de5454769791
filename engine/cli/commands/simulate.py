"""`simulate`: many runs of the agent, or many calls of one tool."""

from typing import Annotated

import typer

from ..options import JsonFlag, ScenarioFile, SeedOption, scenario_from

RunsOption = Annotated[int, typer.Option(metavar="N", help="Up to 1,000,000, or 10,000,000 with --tool.")]
ToolOption = Annotated[str | None, typer.Option(metavar="NAME", help="Simulate this tool's call alone.")]


def command(
    file: ScenarioFile,
    runs: RunsOption = 1_000,
    tool: ToolOption = None,
    seed: SeedOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Run many times, and print the odds."""
    from .. import lab_output

    scenario = scenario_from(file, seed)
    if tool is None:
        lab_output.simulate_agent(scenario, runs, as_json=as_json)
    else:
        lab_output.simulate_tool(scenario, tool, runs, as_json=as_json)
