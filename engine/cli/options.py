"""Arguments and flags that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..inputs import InputError
from ..scenario import Scenario, load_scenario
from ..text import Language, say

if TYPE_CHECKING:
    from ..own_code import AgentSpec

ScenarioFile = Annotated[Path, typer.Argument(metavar="FILE", help="A scenario in TOML. An empty file is a valid one.")]
SeedOption = Annotated[int | None, typer.Option("--seed", metavar="N", help="Use this luck in place of the file's.")]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON for programs.")]
LanguageOption = Annotated[Language, typer.Option("--language", "--lang", help="The language of the result.")]
OutputFile = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file, in UTF-8, and don't print.")
]


def scenario_from(file: Path, seed: int | None = None) -> Scenario:
    scenario = load_scenario(file)
    return scenario if seed is None else scenario.changed({("seed",): seed})


# The flags that describe somebody's own agent.

Agent = Annotated[
    str | None, typer.Option(metavar="FILE[:NAME]", help="Use your own agent, in place of the built-in one.")
]
Question = Annotated[
    list[str] | None,
    typer.Option(metavar="TEXT", help="What the agent is asked. `check` takes several.", show_default=False),
]
Tools = Annotated[
    str, typer.Option(metavar="A,B", help="Its tools' names.  [default: found in the first run]", show_default=False)
]
Writes = Annotated[
    str, typer.Option(metavar="A,B", help="Tools that change something. Each really acts once.", show_default=False)
]
Reads = Annotated[
    str, typer.Option(metavar="A,B", help="Tools that change nothing, though they POST or save.", show_default=False)
]
Allow = Annotated[
    str, typer.Option(metavar="HOST[:PORT],…", help="Addresses that every run may really reach.", show_default=False)
]
Python = Annotated[
    str | None, typer.Option(metavar="PATH", help="The agent's own Python, or its venv or conda folder.")
]
NoFork = Annotated[bool, typer.Option("--no-fork", help="Import the agent again for each run, as off Linux.")]
Offline = Annotated[bool, typer.Option("--offline", help="Script the model and ddgs. No key needed, no write acts.")]


def optional_spec(
    agent: str | None,
    questions: list[str] | None,
    tools: str,
    writes: str,
    reads: str,
    allow: str,
    python: str | None,
    no_fork: bool,
    offline: bool,
) -> "AgentSpec | None":
    """None without `--agent`, and then the other flags would go unheeded."""
    question, *more = questions or [""]
    if more:
        raise InputError(say("own_agent.one_question"))
    named: dict[str, Any] = {"question": question, "tools": tools, "writes": writes, "reads": reads, "allow": allow}
    if agent is not None:
        from ..own_code import agent_spec

        return agent_spec(agent, **named, python=python, fork=not no_fork, offline=offline, replays_models=False)
    flags: dict[str, object] = {**named, "python": python, "no-fork": no_fork, "offline": offline}
    if given := tuple(f"--{name}" for name, value in flags.items() if value):
        raise InputError(say("own_agent.needs_agent", flags=given))
    return None
