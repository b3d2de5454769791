"""`storm`: many callers with the same retry policy."""

from pathlib import Path
from typing import Annotated

import typer

from ...inputs import InputError, parse_toml, read_file
from ...text import render, say
from ..options import JsonFlag, SeedOption
from ..output import print_json

StormFile = Annotated[Path, typer.Argument(metavar="FILE", help='TOML, with model = "contention" or "overload".')]
CompareFlag = Annotated[
    bool, typer.Option("--compare", help="Add a table of the five ways to wait, or of the file's cures against none.")
]


def command(file: StormFile, seed: SeedOption = None, as_json: JsonFlag = False, compare: CompareFlag = False) -> None:
    """Simulate many callers that all retry: a race for one row, or a service under overload."""
    from ...storm import Contention, make_storm, storm_figures
    from ..lab_output import print_contention, print_overload

    if as_json and compare:
        raise InputError(say("storm.input.compare_json"))
    storm = make_storm(parse_toml(read_file(file)))
    if seed is not None:
        storm = make_storm(storm.to_dict() | {"seed": seed})
    if isinstance(storm, Contention) and storm.retry.unused:
        typer.echo(f"Note: {render(say('storm.unused', keys=storm.retry.unused), 'en')}", err=True)
    if as_json:
        print_json(storm_figures(storm.to_dict()))
    elif isinstance(storm, Contention):
        print_contention(storm, compare=compare)
    else:
        print_overload(storm, compare=compare)
