"""`--agent` for the app, `run` and `simulate`: the notice before the first run, and then the runs."""

import contextlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..inputs import InputError, parse_toml, read_file
from ..lab import Odds
from ..own_code import (
    MODEL,
    AgentSpec,
    OwnAgent,
    ServedAgent,
    caveats,
    play_scenario,
    quoted,
    run_own_agent,
    tables_for,
)
from ..scenario import Scenario, make_scenario
from ..simulation import MAX_AGENT_RUNS, check_runs
from ..text import Message, render, say
from ..views import trace_as_json
from .check_output import announce, opened, tell
from .output import print_json, print_text, progress_bar
from .trace_output import print_rows, store_run

USUAL_RUNS = 100
RUNS_WITH_A_MODEL = 5


@contextlib.contextmanager
def served(spec: AgentSpec) -> Iterator[None]:
    """Inside it, the app's pages play this agent."""
    with opened(spec, "en") as agent:
        announce(agent, say("own_agent.before.app", agent=spec.name), "en")
        with ServedAgent.serving(agent):
            yield


def run_once(spec: AgentSpec, file: Path, seed: int | None, *, as_json: bool) -> None:
    with _prepared(spec, file, seed, say("own_agent.before.once")) as (agent, scenario):
        played = play_scenario(agent, scenario, scenario.seed)
    trace, language = played.trace, scenario.language
    store_run(trace)
    if as_json:
        print_json(trace_as_json(trace, language) | {"seed": played.seed})
        return
    print_rows(trace.rows, language)
    lines: list[Message | None] = [item.why for item in trace.items]
    if trace.answer is None:
        lines.append(say("check.found.crash", error=trace.error) if trace.error else say("check.found.died"))
    elif trace.answer.prose is not None:
        print_text(f"\n{render(say('check.line.answer'), language)}\n{quoted(trace.answer.prose)}")
    lines.append(trace.answer.notice if trace.answer else None)
    outcome = say(f"names.outcome.{trace.outcome}")
    footer = say("answer.footer", outcome=outcome, seconds=trace.duration, seed=str(played.seed), id=trace.trace_id)
    print_text("\n" + "\n".join(render(line, language) for line in (*lines, footer) if line))


def own_odds(spec: AgentSpec, file: Path, seed: int | None, runs: int | None) -> tuple[Odds, Scenario]:
    check_runs(USUAL_RUNS if runs is None else runs, MAX_AGENT_RUNS)
    usual = say("own_agent.before.usual", count=USUAL_RUNS, few=RUNS_WITH_A_MODEL)
    with _prepared(spec, file, seed, say("own_agent.before.many", count=runs) if runs else usual) as (agent, scenario):
        runs = runs or (RUNS_WITH_A_MODEL if agent.knowledge.calls_a_model and not spec.offline else USUAL_RUNS)
        with progress_bar() as progress:
            batch = run_own_agent(partial(play_scenario, agent, scenario), scenario.seed, runs, progress)
    return batch.odds(), scenario


@contextlib.contextmanager
def _prepared(spec: AgentSpec, file: Path, seed: int | None, plan: Message) -> Iterator[tuple[OwnAgent, Scenario]]:
    """Whatever is wrong with the file is said before the first run, which cannot be taken back."""
    scenario = _scenario(file, seed)
    with opened(spec, scenario.language) as agent:
        if spec.tools:
            _refuse_other_tools(agent, scenario)
        announce(agent, say("own_agent.before.command", plan=plan, agent=spec.name), scenario.language)
        agent.replayed_run()
        _refuse_other_tools(agent, scenario)  # Only the first run shows those that are not named.
        yield agent, scenario
        for caveat in caveats(agent, scenario):
            tell(caveat, scenario.language)


def _refuse_other_tools(agent: OwnAgent, scenario: Scenario) -> None:
    if scenario.tools and not tables_for(agent, scenario):
        tools = (*agent.tools, *[MODEL] * agent.knowledge.calls_a_model)
        raise InputError(
            say("own_agent.no_shared_tool", names=tuple(scenario.tools), agent=agent.spec.name, tools=tools)
        )


def _scenario(file: Path, seed: int | None) -> Scenario:
    """The tools are the agent's own, so the file need not say `story = "custom"`."""
    data = parse_toml(read_file(file))
    scenario = make_scenario(({"story": "custom"} if data.get("tools") else {}) | data)
    return scenario if seed is None else scenario.changed({("seed",): seed})
