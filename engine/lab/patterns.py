"""The built-in agent on many seeds, with the very figures that running it on each would give.

The agent's rules are not written again here. The real agent plays the first run that is still open, and its result
stands for every run that must end alike. Those are found in one of two ways:

1. By how the tools' calls end. The fast path gives each call's ending and time for all the seeds at once. If the
   agent made just those calls, all runs with the same endings have the same answer, and differ only in their cost.
2. By luck. After a crash, a restarted worker or a second call, the fast path no longer applies. But a run whose
   attempts draw the same failures is the same run, as long as no time is drawn too.

Where neither holds, a run stands for itself alone. So does every run of a scenario with a key that is not listed below.
"""

import contextlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..agent import Agent, Target
from ..inputs import SettingsTable
from ..resilience import Faults, Purpose, ScriptEntry, edges, varies
from ..scenario import Scenario
from ..simulation import (
    MAX_AGENT_RUNS,
    SECOND,
    Bits,
    Draws,
    Flags,
    Floats,
    Progress,
    Round,
    SimulatedCall,
    Stopped,
    as_bits,
    check_runs,
    check_supported,
    ended_calls,
    is_tool_attempt,
    run_seeds,
    unwatched,
)
from ..trace import Row, Trace
from .runs import Cost, Costs, Result, Runs, cost_of, result_of

# Runs that are worked out side by side. More would take memory, and fewer would play the same patterns more often.
BLOCK = 50_000
# Two ways of adding up the same times agree to within a few nanoseconds.
SAME_TIME = 1e-7

# Keys that change nothing but words, whatever they hold.
_WORDING = {"default_question", "assistant", "label", "topic", "fact", "guess", "sample"}
# Keys that both ways are known to be exact for. Before adding one, add it to the property test's scenarios.
_KNOWN = {
    *("version", "story", "language", "seed", "question", "parallel", "max_steps"),
    *("tools", "workers", "planner", "synthesizer", "worker", "writes", "backup", "saved_copy", "age"),
    *("retry", "attempts", "base_delay", "multiplier", "max_delay", "jitter", "timeout", "deadline"),
    *("failure_probability", "failure", "failure_mix", "script", "retry_after"),
    *("latency", "latency_spread", "latency_percentiles", "failure_latency"),
    *("outage", "outages", "more_outages", "between", "lasting", "shared"),
    *("defences", "stop_on_permanent", "catch_tool_errors", "describe_failures", "name_error_type", "report_failures"),
    *("isolate_workers", "fallback_plan", "mark_unconfirmed", "mark_stale", "idempotency_keys"),
}

# Something about each run. Runs that are equal in all of a set of columns end alike.
_Column = NDArray[Any]


def run_agents(scenarios: Sequence[Scenario], count: int, progress: Progress = unwatched) -> list[Runs]:
    """Each scenario on the first one's luck. If stopped, the runs so far, equally many of each."""
    check_runs(count, MAX_AGENT_RUNS)
    return _run(scenarios, run_seeds(scenarios[0].seed, count), progress)


def runs_of(scenario: Scenario, seeds: range, progress: Progress = unwatched) -> Runs:
    """If stopped, the runs so far. `progress` is called once for each run that the agent itself has to play."""
    return _run([scenario], seeds, progress)[0]


def _run(scenarios: Sequence[Scenario], seeds: range, progress: Progress) -> list[Runs]:
    for scenario in scenarios:
        check_supported(scenario, scenario.tool_names)
    agents = [Agent(scenario) for scenario in scenarios]
    batches = [Runs(seeds, agent) for agent in agents]
    for first in range(0, len(seeds), BLOCK):
        part = seeds[first : first + BLOCK]
        blocks, done, is_stopped = [_Block(agent, part) for agent in agents], 0, True
        with contextlib.suppress(Stopped):
            while done < len(part):
                for block in blocks:
                    if block.done == done:
                        block.play_next()
                done = min(block.done for block in blocks)
                progress((first + done) / len(seeds))
            is_stopped = False
        for batch, block in zip(batches, blocks, strict=True):
            batch.extend(block.results, block.picks[:done], block.costs)
        if is_stopped:
            break
    return batches


class _Block:
    """Runs side by side. The first `done` of them are all known, and so are many of the rest."""

    def __init__(self, agent: Agent, seeds: range) -> None:
        self._agent, self._seeds, self._bits = agent, seeds, as_bits(seeds)
        self._open = np.ones(len(seeds), np.bool_)
        self.done = 0
        self.results: list[Result] = []
        self.picks = np.zeros(len(seeds), np.intp)
        self.costs = Costs(
            np.zeros(len(seeds)),
            np.zeros(len(seeds)),
            {tool: np.zeros(len(seeds)) for tool in agent.story.tools},
            {tool: np.zeros(len(seeds)) for tool in agent.story.tools},
        )
        self._is_known = _has_only_known_keys(agent.scenario)
        is_foreseeable = self._is_known and all(map(_is_foreseeable, agent.targets.values()))
        self._endings = _foresee(agent, self._bits, self.costs) if is_foreseeable else None
        self._failure_draws: dict[tuple[str, int], _Column] = {}

    def play_next(self) -> None:
        trace = self._agent.run(self._seeds[self.done])
        cost = cost_of(trace)
        if self._endings is not None and self._went_as_foreseen(trace, cost):
            alike = self._alike_in(self._endings)
        else:
            luck = self._luck_of(trace) if self._is_known else None
            alike = np.array([self.done]) if luck is None else self._alike_in(luck)
            self._charge(alike, cost)
        self.picks[alike], self._open[alike] = len(self.results), False
        self.results.append(result_of(trace, self._agent))
        next_open = self.done + int(self._open[self.done :].argmax())
        self.done = next_open if self._open[next_open] else len(self._seeds)

    def _went_as_foreseen(self, trace: Trace, cost: Cost) -> bool:
        foreseen, run = self.costs, self.done
        return (
            not any(row.error for row in trace.rows if row.layer != "tool")
            and all(each[run] == cost.attempts_at.get(tool, 0) for tool, each in foreseen.attempts_at.items())
            and abs(foreseen.durations[run] - cost.duration) < SAME_TIME
        )

    def _alike_in(self, columns: Iterable[_Column]) -> NDArray[np.intp]:
        alike = self._open.copy()
        for column in columns:
            alike &= column == column[self.done]
        return np.flatnonzero(alike)

    def _charge(self, runs: NDArray[np.intp], cost: Cost) -> None:
        self.costs.durations[runs], self.costs.waits[runs] = cost.duration, cost.waited
        for tool in self._agent.story.tools:
            self.costs.attempts_at[tool][runs] = cost.attempts_at.get(tool, 0)
            self.costs.waited_at[tool][runs] = cost.waited_at.get(tool, 0.0)

    def _luck_of(self, trace: Trace) -> list[_Column] | None:
        """The draws that decided this run. None if one of them was a time, which no other run shares."""
        columns = []
        made: Counter[str] = Counter()
        for row in trace.rows:
            if row.layer == "tool" and not is_tool_attempt(row):
                continue
            target = self._agent.targets[row.source if row.layer == "tool" else row.layer, row.target]
            drew_a_wait = target.policy.jitter != "none" and (row.wait is not None or row.gave_up == "deadline")
            if drew_a_wait or _draws_times(target.faults):
                return None
            made[target.luck_name] += 1
            if made[target.luck_name] > len(target.faults.script):
                columns += self._failure_draw(target, made[target.luck_name])
        return columns

    def _failure_draw(self, target: Target, attempt: int) -> list[_Column]:
        """Between which edges each run's draw falls, whether or not there is an outage. Nothing if all fall alike."""
        faults, key = target.faults, (target.luck_name, attempt)
        bounds = sorted({*edges(faults.by_chance), *edges(faults.in_fixed_outage)})
        if not bounds:
            return []
        if key not in self._failure_draws:
            draws = Draws.of(self._bits, target.luck_name).uniform(attempt, Purpose.FAILURE)
            self._failure_draws[key] = np.searchsorted(bounds, draws, side="right").astype(np.uint8)
        return [self._failure_draws[key]]


def _has_only_known_keys(table: object) -> bool:
    if isinstance(table, dict | tuple):
        return all(map(_has_only_known_keys, table.values() if isinstance(table, dict) else table))
    if not isinstance(table, SettingsTable):
        return True
    fields = type(table).model_fields
    given = {key: value for key, value in table if key not in _WORDING and value != fields[key].default}
    return given.keys() <= _KNOWN and _has_only_known_keys(given)


def _draws_times(faults: Faults) -> bool:
    latencies = (faults.good_latency, *(lasts for _, lasts in faults.failure_latency))
    return faults.outages is not None or any(map(varies, latencies))


def _is_foreseeable(target: Target) -> bool:
    """The fast path knows only tools, so the planner, the workers and the synthesizer must be the same in every run."""
    faults, policy = target.faults, target.policy
    can_fail = faults.failure_probability or faults.script or faults.outage or policy.timeout or policy.deadline
    return target.layer == "tool" or not (can_fail or _draws_times(faults))


def _foresee(agent: Agent, seeds: Bits, costs: Costs) -> list[_Column]:
    """How the calls end if each tool is called once. It fills in `costs` to match.

    A run whose tools answer in no time shows which are called, in what order, and when. In any other, a call begins
    and a worker ends later by as much as the calls before took.
    """
    instant = _with_instant_tools(agent.scenario)
    lanes = {row.worker: row.worker if agent.scenario.parallel else None for row in instant.rows}
    late = {lane: np.zeros(len(seeds)) for lane in lanes.values()}
    endings: list[_Column] = []
    called = set()
    for row in filter(is_tool_attempt, instant.rows):
        if row.target not in called:
            called.add(row.target)
            call, log = _call_like(row, agent), _CallLog(len(seeds))
            calls = ended_calls(call, seeds, late[lanes[row.worker]], log.add)
            took = np.rint(calls.durations * SECOND)
            late[lanes[row.worker]] += took
            costs.attempts_at[row.target][:] = calls.attempts
            costs.waited_at[row.target][:] = (took - log.busy) / SECOND
            endings.append(log.last_failure)
            if call.writes:
                endings += [calls.resent, *([] if agent.scenario.defences.idempotency_keys else log.writes(call))]

    ends = {lanes[row.worker]: round(row.end * SECOND) for row in instant.rows if row.layer == "worker"}
    delay: Floats = np.zeros(len(seeds))
    for lane, end in ends.items():
        delay = np.maximum(delay, end + late[lane] - max(ends.values()))
    costs.durations[:] = (round(instant.duration * SECOND) + delay) / SECOND
    costs.waits[:] = np.round(sum(costs.waited_at.values()), 9)
    return endings


def _with_instant_tools(scenario: Scenario) -> Trace:
    agent = Agent(scenario)
    for target in agent.targets.values():
        if target.layer == "tool":
            target.faults = Faults(latency=0)
    return agent.run()


def _call_like(row: Row, agent: Agent) -> SimulatedCall:
    """`row` met no fault, so it shows what the tool's own data gives."""
    unharmed: ScriptEntry = "ok" if row.outcome == "ok" else "empty" if row.outcome == "empty" else "refusal"
    stops = agent.scenario.defences.stop_on_permanent

    def at(target: Target, backup: SimulatedCall | None = None) -> SimulatedCall:
        return SimulatedCall(
            target.name, target.faults, target.policy, row.start, stops, unharmed, target.writes, target.source, backup
        )

    backup = agent.targets.get(("backup", row.target))
    return at(agent.targets["tool", row.target], at(backup) if backup else None)


class _CallLog:
    """What one tool's attempts leave behind in each run. `busy` is the nanoseconds spent in them."""

    def __init__(self, runs: int) -> None:
        self.busy = np.zeros(runs)
        # 0 after a success. Otherwise a number for the failure, and for all that decides why the call gave up.
        self.last_failure = np.zeros(runs, np.int32)
        self._lost_replies = {source: np.zeros(runs, np.uint8) for source in ("tool", "backup")}

    def add(self, made: Round) -> None:
        call, tried = made.call, made.attempts
        self.busy[made.runs] += tried.ended - made.began
        failure = np.zeros(len(made.began), np.int32)
        for place, (ending, met) in enumerate(tried.met, 1):
            failure += met * np.int32(-made.number if made.number <= len(call.faults.script) else place)
            if call.writes and ending.kind == "lost_reply":
                self._lost_replies[call.source][made.runs] += met
        deadline = call.policy.deadline
        details: tuple[Flags | bool, ...] = (
            call.source == "backup",
            made.number == call.policy.attempts,
            tried.cut,
            deadline is not None and tried.ended >= round(deadline * SECOND),
        )
        for detail in details:
            failure = 2 * failure + detail
        self.last_failure[made.runs] = failure * ~tried.succeeded

    def writes(self, call: SimulatedCall) -> list[_Column]:
        """Without idempotency keys, each lost reply is one more write, if its request arrived in time."""
        columns: list[_Column] = []
        for source in filter(None, (call, call.backup)):
            lost = self._lost_replies[source.source]
            if _draws_times(source.faults) or source.policy.deadline:
                # Whether it did is a matter of luck, so only the agent can tell.
                columns.append(np.where(lost, np.arange(len(lost)), -1))
            else:
                columns.append(np.minimum(lost, 2))
        return columns
