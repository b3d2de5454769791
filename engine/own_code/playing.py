"""Somebody's agent under a scenario's faults: one run, the odds over many, and the agent that `--agent` serves.

A scenario says how the tools fail, and never what is run or asked.
"""

import contextlib
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import Any, ClassVar

from ..inputs import InputError, name_key
from ..lab import OUTCOMES, Odds, Result, Runs, odds_of, percent
from ..live import HourlyCapError, count_model_run
from ..resilience import Luck
from ..scenario import (
    MAX_TOOLS,
    AssistantSettings,
    Defences,
    RetrySettings,
    RoleSettings,
    Scenario,
    ToolSettings,
    make_scenario,
)
from ..simulation import Estimate, Progress, Stopped, run_seeds, share, unwatched
from ..text import Message, redact, say
from ..trace import Trace
from .check.answers import judge_answer
from .check.faults import Case
from .check.findings import Finding
from .check.retries import repeated_write
from .runner import HORIZON, MODEL, Attempt, Injection, Injector, OwnAgent, Run, trace_of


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
    findings = [each.text for each in (misleads, wrote_twice) if each]
    trace = trace_of(run, agent.spec, label, findings, with_model=MODEL in tables_for(agent, scenario))
    last_tries = {attempt.identity: attempt for attempt in run.all_attempts}
    failed = {attempt.tool for attempt in last_tries.values() if attempt.failure or not attempt.succeeded}
    if run.answer is not None:
        failed = {item.tool for item in trace.items if item.status != "confirmed"}
    never_answered = run.ending not in ("answered", "crashed", "died")
    return Played(seed, trace, never_answered, failed, bool(misleads), bool(wrote_twice))


def tables_for(agent: OwnAgent, scenario: Scenario) -> dict[str, str]:
    """For each of the agent's tools that the scenario has a table for, and for its model, the name of that table."""
    spellings = {name_key(name): name for name in scenario.tools}
    return {tool: spellings[name_key(tool)] for tool in (*agent.tools, MODEL) if name_key(tool) in spellings}


def _seed_that_fails(scenario: Scenario, table: str) -> int:
    """The first under which that tool's first attempt fails, so that a first Run has something to show."""
    faults = scenario.tool(table).faults
    return next(seed for seed in itertools.count() if Injection(*faults.fault(1, 0.0, _luck(seed, table))).failure)


def caveats(agent: OwnAgent, scenario: Scenario) -> list[Message]:
    """What would otherwise be misread in a result."""
    tables, knowledge = tables_for(agent, scenario), agent.knowledge
    used = [table for tool, table in tables.items() if tool in agent.tools or knowledge.calls_a_model]
    named = {
        "unknown_tools": [redact(name) for name in scenario.tools if name not in used],
        "no_table": [tool for tool in agent.tools if tool not in tables],
        "unused": _unused_keys(scenario),
        "held_back": [redact(request) for request in list(knowledge.held_back)],
        "at_entry": [tool for tool in agent.tools if tool in knowledge.replayed],
    }
    found = [say(f"own_agent.caveat.{key}", names=tuple(names)) for key, names in named.items() if names]
    return [say("own_agent.caveat.offline"), *found] if agent.spec.offline else found


def _injector(agent: OwnAgent, scenario: Scenario, seed: int) -> Injector:
    tables = tables_for(agent, scenario)
    faults = {tool: scenario.tool(tables.get(tool, tool)).faults for tool in (*agent.tools, *tables)}
    for tool, own in faults.items():
        if own.rate_limit:
            raise InputError(say("input.at", key=tool, problem=say("fitting.limit.own_code")))
    numbers: Counter[str] = Counter()
    first = agent.first_run()

    def meets(tool: str, start: float) -> Injection:
        numbers[tool] += 1
        own, luck = faults.get(tool) or ToolSettings().faults, _luck(seed, tables.get(tool, tool))
        return Injection(*own.fault(numbers[tool], start, luck), retry_after=own.retry_after)

    def inject(attempt: Attempt) -> Injection:
        if attempt.call.tools == (MODEL,) and MODEL not in faults:
            return Injection(latency=0.0)
        # A request also belongs to the tools that its own was called from.
        owners = [tool for tool in reversed(attempt.call.tools) if attempt.tool in first.tools_within(tool)]
        if attempt.asks_a_model and MODEL in faults and MODEL not in owners:
            owners.append(MODEL)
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
    is_doubtful = (
        "empty" in failures or run.guessed or run.needed_a_read or run.real_failures or agent.knowledge.replay_differs
    )
    if run.answer is None or not faulted or is_doubtful:
        return None
    lost = [attempt for attempt in faulted if not run.by_request()[attempt.identity][-1].succeeded] or faulted
    case = Case(", ".join(dict.fromkeys(attempt.tool for attempt in lost)), "down")
    judged = judge_answer(case, run, agent.knowledge, [])
    return judged if isinstance(judged, Finding) and judged.level == "error" else None


def _wrote_twice(run: Run, agent: OwnAgent) -> Finding | None:
    finding = repeated_write(run, agent.first_run())
    # A tool whose requests are out of sight may put an idempotency key in them.
    is_hidden = any(again.tool in agent.knowledge.hidden_requests for _, again in run.written_twice(agent.first_run()))
    return finding if finding and finding.level == "error" and not (is_hidden or run.needed_a_read) else None


# Many runs.


@dataclass(frozen=True, slots=True)
class OwnOdds(Odds):
    never_answered: Estimate

    def blame(self) -> Message:
        is_unexplained = self.costliest_tool is None and self.failed_seed is not None
        return say("own_agent.odds.no_tool") if is_unexplained else Odds.blame(self)

    def as_json(self) -> dict[str, Any]:
        """Whether a write was sent again matters less than whether it would have happened twice, which is known."""
        figures = Odds.as_json(self) | {"never_answered": self.never_answered.value}
        return {key: value for key, value in figures.items() if key != "resent_write"}


class OwnRuns(Runs):
    """Only the slowest run and the worst are kept whole: with a model, the same seed would not give them again."""

    def __init__(self, seeds: range, first: Played) -> None:
        super().__init__(seeds)
        self.slowest = self.worst = first
        self._never_answered = 0
        self.add_played(first)

    def add_played(self, played: Played) -> None:
        trace = played.trace
        confirmed = {item.tool for item in trace.items if item.status == "confirmed"}
        if any(row.target == MODEL for row in trace.rows) and MODEL not in played.failed_tools:
            confirmed.add(MODEL)  # It is an item only in the runs in which it failed.
        result = Result(
            trace.outcome,
            misleading=played.misleads,
            wrote_twice=played.wrote_twice,
            confirmed=frozenset(confirmed),
            culprits=frozenset(played.failed_tools),
        )
        self.add(trace, result, _duration(played))
        self.slowest = max(self.slowest, played, key=_duration)
        self.worst = max(self.worst, played, key=_severity)
        self._never_answered += played.never_answered

    def odds(self) -> OwnOdds:
        odds, never_answered = odds_of(self), share(self._never_answered, len(self))
        harms = {"never_answered": never_answered, "misleads": odds.misleading, "wrote_twice": odds.wrote_twice}
        figures = {each.name: getattr(odds, each.name) for each in fields(odds)}
        figures["failed_seed"] = self.worst.seed if any(_severity(self.worst)) else None
        figures["causes"] = [
            say(f"own_agent.odds.{name}", share=percent(each.value)) for name, each in harms.items() if each.value
        ]
        return OwnOdds(**figures, never_answered=never_answered)


def run_own_agent(play: Callable[[int], Played], seed: int, runs: int, progress: Progress = unwatched) -> OwnRuns:
    """If `play` or `progress` raises Stopped after the first run, the runs so far."""
    seeds = run_seeds(seed, runs)
    batch = OwnRuns(seeds, play(seeds[0]))
    with contextlib.suppress(Stopped):
        for done, each in enumerate(seeds[1:], 1):
            progress(done / runs)
            batch.add_played(play(each))
    return batch


def _duration(played: Played) -> float:
    return max(played.trace.duration, HORIZON) if played.never_answered else played.trace.duration


def _severity(played: Played) -> tuple[bool, int]:
    return played.misleads or played.wrote_twice, OUTCOMES.index(played.trace.outcome)


# The agent that the app is started on.

OPENING_FAILURE_PROBABILITY = 0.3


class ServedAgent:
    """The agent that the operator named with `--agent`. Only the command line sets it, and all visitors share it."""

    current: ClassVar["ServedAgent | None"] = None

    def __init__(self, agent: OwnAgent) -> None:
        """Plays the first run, so that no visitor's click is what reaches a real write."""
        self.agent, first = agent, agent.first_run()
        agent.replayed_run()
        self.first_trace = trace_of(first, agent.spec, say("check.run.no_fault"), with_model=True)
        # The model has controls like a tool's, after theirs.
        model = [MODEL] if first.model_attempts and MODEL not in agent.tools else []
        self.tools = sorted(agent.tools, key=lambda tool: not first.attempts_of(tool))[: MAX_TOOLS - len(model)] + model
        table = {"failure_probability": OPENING_FAILURE_PROBABILITY}
        scenario = make_scenario({"story": "custom", "tools": dict.fromkeys(self.tools, table)})
        self.opening = scenario.changed({("seed",): _seed_that_fails(scenario, self.tools[0])})

    @classmethod
    @contextlib.contextmanager
    def serving(cls, agent: OwnAgent) -> Iterator["ServedAgent"]:
        cls.current = cls(agent)
        try:
            yield cls.current
        finally:
            cls.current = None

    @property
    def calls_a_model(self) -> bool:
        """A real one, that is. The scripted model costs nothing."""
        return self.agent.knowledge.calls_a_model and not self.agent.spec.offline

    @property
    def runs_are_free(self) -> bool:
        return not (self.calls_a_model or self.agent.spec.allow)

    def plays(self, scenario: Scenario) -> bool:
        """Other settings, such as a lesson's, are for the built-in agent."""
        return scenario.story == "custom" and bool(tables_for(self.agent, scenario))

    def play(self, scenario: Scenario, seed: int) -> Played:
        was_known = self.calls_a_model
        if was_known:
            count_model_run()
        played = play_scenario(self.agent, scenario, seed)
        if self.calls_a_model and not was_known:
            with contextlib.suppress(HourlyCapError):  # Only a fault led it to its model, and the run is over.
                count_model_run()
        return played
