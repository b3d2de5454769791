"""`pack`: one HTML file that plays from disk."""

from pathlib import Path
from typing import Annotated

import typer

from ...agent import run
from ...inputs import InputError
from ...packs import QUESTIONS_A_DAY, report_html, situations_html
from ...presets import presets
from ...scenario import load_scenario
from ...text import Language, say
from ..options import SeedOption
from ..output import print_or_save


def command(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.html", help="The file to write.")],
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A scenario in TOML.  [default: the one the app opens on]")
    ] = None,
    situations: Annotated[
        bool, typer.Option("--situations", help="Every situation on the file's assistant, and how often it fails.")
    ] = False,
    questions: Annotated[
        int | None, typer.Option(metavar="N", help=f"Questions a day, for --situations.  [default: {QUESTIONS_A_DAY}]")
    ] = None,
    plain: Annotated[bool, typer.Option("--plain", help="The run in the plain view. It prints as a handout.")] = False,
    language: Annotated[Language | None, typer.Option("--language", "--lang", help="[default: the file's]")] = None,
    seed: SeedOption = None,
) -> None:
    """Write one HTML file that plays a scenario's run, with no server and no network."""
    if questions is not None and not situations:
        raise InputError(say("report.pack.questions_alone"))
    scenario = load_scenario(file) if file else next(iter(presets().values())).scenario
    language = language or scenario.language
    scenario = scenario.changed({("language",): language, ("seed",): scenario.seed if seed is None else seed})
    if situations:
        page = situations_html(scenario, language, QUESTIONS_A_DAY if questions is None else questions, thorough=True)
    else:
        page = report_html(run(scenario, listener=None), language, plain=plain, show_id=False)
    print_or_save(page, output, made_from=file)
