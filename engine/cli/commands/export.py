"""`export`: a tool's retry policy as code for another library."""

from typing import Annotated

import typer

from ...exports import Library, export_policy
from ..options import OutputFile, ScenarioFile, scenario_from
from ..output import print_or_save


def command(
    file: ScenarioFile,
    tool: Annotated[str, typer.Option("--tool", metavar="NAME", help="The tool whose policy is exported.")],
    to: Annotated[Library, typer.Option("--to", case_sensitive=False, help="The library to write it for.")],
    output: OutputFile = None,
    idempotent: Annotated[
        bool, typer.Option("--idempotent", help="The tool's write carries an idempotency key, so it may be repeated.")
    ] = False,
) -> None:
    """Print a Python module that defines `policy` for tenacity, urllib3 or LangGraph."""
    export = export_policy(scenario_from(file), tool, to, idempotent=idempotent)
    print_or_save(export.code.rstrip(), output, made_from=file)
