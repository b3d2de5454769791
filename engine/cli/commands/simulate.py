"""`simulate`: many runs of the agent, or many calls of one tool."""

from typing import Annotated

import typer

from ...inputs import InputError
from ...text import say
from ..agent_options import Agent, Allow, NoFork, Offline, Python, Question, Reads, Tools, Writes, optional_spec
from ..options import JsonFlag, ScenarioFile, SeedOption, scenario_from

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
    from .. import lab_output

    if spec := optional_spec(agent, question, tools, writes, reads, allow, python, no_fork, offline):
        from ..own_agent import simulate

        if tool is not None:
            raise InputError(say("own_agent.not_with_agent", flag="--tool"))
        simulate(spec, file, seed, runs, as_json=as_json)
        return
    scenario, runs = scenario_from(file, seed), USUAL_RUNS if runs is None else runs
    if tool is None:
        lab_output.simulate_agent(scenario, runs, as_json=as_json)
    else:
        lab_output.simulate_tool(scenario, tool, runs, as_json=as_json)
