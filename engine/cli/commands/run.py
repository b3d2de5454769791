"""`run`: one run of the agent."""

import logging
from enum import StrEnum
from typing import Annotated

import typer

from ...agent import run
from ...trace.log import logger
from ..options import JsonFlag, ScenarioFile, SeedOption, scenario_from
from ..trace_output import print_trace


class LogLevel(StrEnum):
    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


LogLevelOption = Annotated[LogLevel, typer.Option(case_sensitive=False, help="The least that is logged to stderr.")]


def command(
    file: ScenarioFile,
    seed: SeedOption = None,
    as_json: JsonFlag = False,
    log_level: LogLevelOption = LogLevel.WARNING,
) -> None:
    """Run the agent once, and print its attempts and its answer."""
    scenario = scenario_from(file, seed)
    _log_to_stderr(log_level)
    print_trace(run(scenario), as_json=as_json)


def _log_to_stderr(level: LogLevel) -> None:
    # On our logger alone: the HTTP libraries' own logs quote addresses and queries unmasked.
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(levelname)-7s %(name)s: %(message)s"))
    logger.addHandler(handler)
    logger.setLevel(level.name)
