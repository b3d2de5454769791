"""`run`: one run of the agent."""

import logging
from enum import StrEnum
from typing import Annotated

import typer

from ...agent import run
from ...inputs import InputError
from ...live import LiveRun, can_search
from ...scenario import Scenario
from ...text import render, say
from ...trace import Trace, log_event, logger
from ..options import (
    Agent,
    Allow,
    JsonFlag,
    NoFork,
    Offline,
    Python,
    Question,
    Reads,
    ScenarioFile,
    SeedOption,
    Tools,
    Writes,
    optional_spec,
    scenario_from,
)
from ..trace_output import print_trace, store_run


class LogLevel(StrEnum):
    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


LogLevelOption = Annotated[LogLevel, typer.Option(case_sensitive=False, help="The least that is logged to stderr.")]
LiveSearchFlag = Annotated[bool, typer.Option("--live-search", help="Search the real web, in real time.")]
LiveModelFlag = Annotated[
    bool, typer.Option("--live-model", help="Use the model RESILIENCE_MODEL at OPENAI_BASE_URL, with OPENAI_API_KEY.")
]


def command(
    file: ScenarioFile,
    seed: SeedOption = None,
    as_json: JsonFlag = False,
    live_search: LiveSearchFlag = False,
    live_model: LiveModelFlag = False,
    log_level: LogLevelOption = LogLevel.WARNING,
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
    """Run the agent once, and print its attempts and its answer."""
    if spec := optional_spec(agent, question, tools, writes, reads, allow, python, no_fork, offline):
        from ..own_agent import run_once

        if live_search or live_model:
            raise InputError(say("own_agent.not_with_agent", flag="--live-search" if live_search else "--live-model"))
        run_once(spec, file, seed, as_json=as_json)
        return
    scenario = scenario_from(file, seed)
    _log_to_stderr(log_level)
    if live_search and not can_search(scenario):
        logger.warning(render(say("live.setup.no_search"), "en"))
        live_search = False
    trace = _run_live(scenario, search=live_search, model=live_model) if live_search or live_model else run(scenario)
    store_run(trace)
    print_trace(trace, as_json=as_json)


def _run_live(scenario: Scenario, *, search: bool, model: bool) -> Trace:
    live_run = LiveRun(scenario, search=search, model=model, listener=log_event)
    try:
        return live_run.result()
    except KeyboardInterrupt:
        live_run.stop()
        return live_run.result()


def _log_to_stderr(level: LogLevel) -> None:
    # On our logger alone: the HTTP libraries' own logs quote addresses and queries unmasked.
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(levelname)-7s %(name)s: %(message)s"))
    logger.addHandler(handler)
    logger.setLevel(level.name)
