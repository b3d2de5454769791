"""Many runs of the real agent, each boiled down to a few numbers as soon as it ends."""

import contextlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator

from ..agent import Agent
from ..scenario import Scenario
from ..simulation import MAX_AGENT_RUNS, NOT_MADE, Progress, Stopped, check_runs, is_tool_attempt, run_seeds, unwatched
from ..trace import Layer, Outcome, Row, Trace
from .causes import Cause, cause_of


class AgentRuns:
    """The lists and arrays have an entry a run. The counters are totals by tool."""

    def __init__(self, scenario: Scenario, seeds: range) -> None:
        self.agent, self.seeds = Agent(scenario), seeds
        self.outcomes: list[Outcome] = []
        self.durations, self.waits, self.attempts = array("d"), array("d"), array("d")
        self.misleading, self.wrote_twice, self.resent_write = bytearray(), bytearray(), bytearray()
        self.used_copy = bytearray()
        self.confirmed: Counter[str] = Counter()
        self.stale: Counter[str] = Counter()
        self.attempts_at: Counter[str] = Counter()
        self.waited_at = dict.fromkeys(self.agent.story.tools, 0.0)
        self.spoiled: Counter[str] = Counter()
        self.spoiled_alone: Counter[str] = Counter()
        # By layer and name: why its calls ended without a result, in the runs that fell short.
        self.causes: defaultdict[tuple[Layer, str], Counter[Cause]] = defaultdict(Counter)
        self._writers = {name for name, tool in self.agent.story.tools.items() if tool.writes}
        # A crash leaves no items, so those that the question calls for are known from the start.
        self.asked = {tool for worker in self.agent.reading.tasks for tool in self.agent.story.team[worker]}

    def __len__(self) -> int:
        return len(self.outcomes)

    def add_run(self) -> None:
        trace = self.agent.run(self.seeds[len(self)])
        attempts = [row for row in trace.rows if is_tool_attempt(row)]
        waited = 0.0
        for row in trace.rows:
            if row.wait:
                waited += (wait := _time_waited(trace, row))
                if row.layer == "tool":
                    self.waited_at[row.target] += wait
        self.attempts_at.update(row.target for row in attempts)
        self.asked.update(item.tool for item in trace.items)
        self.confirmed.update(item.tool for item in trace.items if item.status == "confirmed")
        stale = [item.tool for item in trace.items if item.status == "stale"]
        self.stale.update(stale)
        self.used_copy.append(bool(stale))
        if (outcome := trace.outcome) != "complete":
            causes = dict(self._causes(trace))
            for target, cause in causes.items():
                self.causes[target][cause] += 1
            culprits = [name for layer, name in causes if layer == "tool"]
            self.spoiled.update(culprits)
            self.spoiled_alone.update(culprits if len(culprits) == 1 else ())
        self.durations.append(trace.duration)
        self.waits.append(waited)
        self.attempts.append(len(attempts))
        self.misleading.append(trace.answer is not None and trace.answer.misleads)
        self.wrote_twice.append(len(trace.effects) > len({effect.tool for effect in trace.effects}))
        self.resent_write.append(any(_resent(trace.rows_for(tool)) for tool in self._writers))
        self.outcomes.append(outcome)

    def _causes(self, trace: Trace) -> Iterator[tuple[tuple[Layer, str], Cause]]:
        """What ended without a result. A tool that another's crash cancelled is not to blame."""
        targets, seed = self.agent.targets, self.seeds[len(self)]
        # A saved copy always answers, and is no result: the cause is in the source before it.
        tried = (row for row in trace.rows if row.source != "saved_copy")
        for key, last in {(row.layer, row.target): row for row in tried}.items():
            worker = _parent(trace, last)
            if last.error == NOT_MADE and worker:
                yield ("worker", worker.target), Cause("steps")
            elif last.outcome == "failed" and not last.gave_up and worker and worker.error == "TimeoutError":
                yield key, Cause("worker_limit", round(worker.duration, 3))
            elif (last.gave_up or last.outcome == "empty") and key in targets:
                target = targets["backup", last.target] if last.source == "backup" else targets[key]
                yield key, cause_of(last, target, seed)._replace(at_backup=last.source == "backup")


def run_agents(scenarios: list[Scenario], runs: int, progress: Progress = unwatched) -> list[AgentRuns]:
    """Each scenario on the first one's luck. If stopped, the runs so far, equally many of each."""
    check_runs(runs, MAX_AGENT_RUNS)
    batches = [AgentRuns(scenario, run_seeds(scenarios[0].seed, runs)) for scenario in scenarios]
    with contextlib.suppress(Stopped):
        for done in range(1, runs + 1):
            for batch in batches:
                batch.add_run()
            progress(done / runs)
    return batches


def _parent(trace: Trace, row: Row) -> Row | None:
    return trace.rows[row.parent - 1] if row.parent else None


def _time_waited(trace: Trace, row: Row) -> float:
    """A worker's timeout or a crash cuts a wait short."""
    parent = _parent(trace, row)
    return max(0.0, min(row.wait or 0.0, (parent.end if parent else trace.duration) - row.end))


def _resent(rows: list[Row]) -> bool:
    """Whether a write was sent again after an attempt with no reply, which may have gone through."""
    return any(row.error == "TimeoutError" for row in [row for row in rows if is_tool_attempt(row)][:-1])
