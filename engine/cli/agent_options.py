"""The flags that describe somebody's own agent."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..inputs import InputError
from ..text import say

if TYPE_CHECKING:
    from ..own_code import AgentSpec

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
) -> AgentSpec | None:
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
