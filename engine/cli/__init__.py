"""The command line."""

import importlib
import io
import pkgutil
import runpy
import sys
from pathlib import Path

import typer

from ..inputs import InputError
from ..text import say
from . import commands
from .options import Agent, Allow, NoFork, Offline, Python, Question, Reads, Tools, Writes, optional_spec
from .output import complain, reporting_lost_output

APP = Path(__file__).parents[2] / "app.py"


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A redirected stream on Windows defaults to an encoding without Korean or ✓.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with reporting_lost_output():
            _application()()
    except InputError as error:
        complain(str(error))
        sys.exit(2)


def _application() -> typer.Typer:
    application = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    application.callback(invoke_without_command=True)(_without_a_command)
    modules = {module.name.rstrip("_"): module.name for module in pkgutil.iter_modules(commands.__path__)}
    # A command does not pay for importing the others.
    for name in modules.keys() & sys.argv[1:2] or modules:
        application.command(name)(importlib.import_module(f"{commands.__name__}.{modules[name]}").command)
    return application


def _without_a_command(
    context: typer.Context,
    port: int | None = typer.Option(None, min=1, max=65_535, help="The app's port.  [default: 8501]"),
    address: str | None = typer.Option(None, help="Where the app listens; 0.0.0.0 for a class.  [default: localhost]"),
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
    """Watch an AI agent survive failing tools. With no command, this opens the app."""
    spec = optional_spec(agent, question, tools, writes, reads, allow, python, no_fork, offline)
    if context.invoked_subcommand is not None:
        if spec:
            raise InputError(say("own_agent.after_the_command", command=context.invoked_subcommand))
    elif spec:
        from .own_agent import served

        with served(spec):
            _open_app(port, address)
    else:
        _open_app(port, address)


def _open_app(port: int | None, address: str | None) -> None:
    """Hands this process to Streamlit, which finds the theme and the other settings beside `app.py`."""
    options = {"--server.port": port, "--server.address": address}
    sys.argv = ["streamlit", "run", str(APP), *(f"{name}={value}" for name, value in options.items() if value)]
    runpy.run_module("streamlit", run_name="__main__")
