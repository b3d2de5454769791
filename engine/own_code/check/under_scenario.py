"""Somebody's agent under a scenario's faults. A scenario says how the tools fail, and never what is run or asked."""

import itertools
from collections import Counter
from dataclasses import dataclass

from ...inputs import InputError, name_key
from ...resilience import Luck
from ...scenario import AssistantSettings, Defences, RetrySettings, RoleSettings, Scenario, ToolSettings
from ...text import Message, say
from ...text.masking import redact
from ...trace import Trace
from .answer_rules import judge_answer
from .as_trace import trace_of
from .cases import Case
from .findings import Finding
from .injection import Injection, Injector
from .own_agent import OwnAgent
from .retry_rules import repeated_write
from .runs import Attempt, Run


@dataclass(frozen=True, slots=True)
class Played:
    """Masked, and so fit to show. `misleads` and `wrote_twice` are set only where `check`'s rules are sure."""

    seed: int
    trace: Trace
    never_answered: bool
    failed_tools: set[str]
    misleads: bool
    wrote_twice: bool


def play_scenario(agent: OwnAgent, scenario: Scenario, seed: int) -> Played:
    replayed = set(agent.knowledge.replayed)
    run = agent.play(_injector(agent, scenario, seed), seed=seed)
    if any(run.attempts_of(tool) for tool in agent.knowledge.replayed - replayed):
        # That tool had never run, so nobody knew that its faults belong at its entry.
        run = agent.play(_injector(agent, scenario, seed), seed=seed)
    if run.ending == "held_back":
        raise InputError(say("check.unsure.held_back"))
    misleads, wrote_twice = _misleads(run, agent), _wrote_twice(run, agent)
    label = say("own_agent.run_label", agent=agent.spec.name, seed=str(seed))
    trace = trace_of(run, agent.spec, label, [each.text for each in (misleads, wrote_twice) if each])
    failed = {tries[-1].tool for tries in run.by_request().values() if tries[-1].failure or not tries[-1].succeeded}
    if run.answer is not None:
        failed = {item.tool for item in trace.items if item.status != "confirmed"}
    never_answered = run.ending not in ("answered", "crashed", "died")
    return Played(seed, trace, never_answered, failed, bool(misleads), bool(wrote_twice))


def tables_for(agent: OwnAgent, scenario: Scenario) -> dict[str, str]:
    """For each of the agent's tools that the scenario has a table for, the name of that table."""
    spellings = {name_key(name): name for name in scenario.tools}
    return {tool: spellings[name_key(tool)] for tool in agent.tools if name_key(tool) in spellings}


def seed_that_fails(scenario: Scenario, table: str) -> int:
    """The first under which that tool's first attempt fails, so that a first Run has something to show."""
    faults = scenario.tool(table).faults
    return next(seed for seed in itertools.count() if Injection(*faults.fault(1, 0.0, _luck(seed, table))).failure)


def caveats(agent: OwnAgent, scenario: Scenario) -> list[Message]:
    """What would otherwise be misread in a result."""
    tables, knowledge = tables_for(agent, scenario), agent.knowledge
    named = {
        "unknown_tools": [redact(name) for name in scenario.tools if name not in tables.values()],
        "no_table": [tool for tool in agent.tools if tool not in tables],
        "unused": _unused_keys(scenario),
        "at_entry": [tool for tool in agent.tools if tool in knowledge.replayed],
    }
    return [say(f"own_agent.caveat.{key}", names=tuple(names)) for key, names in named.items() if names]


def _injector(agent: OwnAgent, scenario: Scenario, seed: int) -> Injector:
    tables = tables_for(agent, scenario)
    faults = {tool: scenario.tool(tables.get(tool, tool)).faults for tool in agent.tools}
    numbers: Counter[str] = Counter()
    first = agent.first_run()

    def meets(tool: str, start: float) -> Injection:
        numbers[tool] += 1
        own, luck = faults.get(tool) or ToolSettings().faults, _luck(seed, tables.get(tool, tool))
        return Injection(*own.fault(numbers[tool], start, luck), retry_after=own.retry_after)

    def inject(attempt: Attempt) -> Injection:
        # A request also belongs to the tools that its own was called from.
        owners = [tool for tool in reversed(attempt.call.tools) if attempt.tool in first.tools_within(tool)]
        drawn = [meets(tool, attempt.start) for tool in owners]
        return next((each for each in drawn if each.failure), drawn[0])

    return inject


def _luck(seed: int, table: str) -> Luck:
    return Luck(seed, f"tool:{table}")


def _unused_keys(scenario: Scenario) -> list[str]:
    tools = scenario.tools.values()
    is_set = {
        "question": scenario.question,
        "retry": any(table != RetrySettings() for table in (scenario.retry, *(tool.retry for tool in tools))),
        "backup": any(tool.backup for tool in tools),
        "saved_copy": any(tool.saved_copy for tool in tools),
        "defences": scenario.defences != Defences(),
        "assistant": scenario.assistant != AssistantSettings(),
        "planner": scenario.planner != RoleSettings(),
        "workers": scenario.workers,
        "synthesizer": scenario.synthesizer != RoleSettings(),
    }
    return [key for key, given in is_set.items() if given]


def _misleads(run: Run, agent: OwnAgent) -> Finding | None:
    faulted = [attempt for attempt in run.attempts if attempt.failure]
    failures = {attempt.failure for attempt in faulted}
    # After "found nothing", a figure such as 0 may be the plain truth.
    is_doubtful = "empty" in failures or run.guessed or run.real_failures or agent.knowledge.replay_differs
    if run.answer is None or not faulted or is_doubtful:
        return None
    lost = [attempt for attempt in faulted if not run.by_request()[attempt.identity][-1].succeeded] or faulted
    case = Case(", ".join(dict.fromkeys(attempt.tool for attempt in lost)), "down")
    judged = judge_answer(case, run, agent.knowledge, [])
    return judged if isinstance(judged, Finding) and judged.level == "error" else None


def _wrote_twice(run: Run, agent: OwnAgent) -> Finding | None:
    first = agent.first_run()
    acted, usual = (Counter(attempt.tool for attempt in each.attempts if attempt.acted) for each in (run, first))
    # A tool whose requests are out of sight may put an idempotency key in them.
    more = (acted - usual).keys() - agent.knowledge.hidden_requests
    return next((each for each in repeated_write(run, first) if more and each.level == "error"), None)
