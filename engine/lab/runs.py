"""Many runs of an agent, ours or anybody's. Each is boiled down as soon as it ends, so that no trace is kept."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..agent import Agent, Target, wrote_twice
from ..resilience import Luck
from ..scenario import ScenarioTrace
from ..simulation import NOT_MADE, Floats, is_tool_attempt
from ..text import Message, say
from ..trace import Layer, Outcome, Row, Trace, wait_ends


class Cause(NamedTuple):
    """Why one call ended without a result. It is a key, with the figures that its sentence needs."""

    key: str
    seconds: float | None = None
    failure: str | None = None
    at_backup: bool = False

    @property
    def message(self) -> Message:
        failure = say(f"names.failure.{self.failure}") if self.failure else None
        cause = say(f"lab.cause.{self.key}", seconds=self.seconds, failure=failure)
        return say("lab.cause.at_backup", cause=cause) if self.at_backup else cause


@dataclass(frozen=True, slots=True)
class Result:
    """How a run ended, whatever it cost. The sets hold names, of tools unless they say otherwise.

    `culprits` and `causes` are for an answer that fell short: the tools that gave nothing, and why each call did.
    """

    outcome: Outcome
    misleading: bool = False
    wrote_twice: bool = False
    resent_write: bool = False
    asked: frozenset[str] = frozenset()
    confirmed: frozenset[str] = frozenset()
    stale: frozenset[str] = frozenset()
    culprits: frozenset[str] = frozenset()
    failed_workers: frozenset[str] = frozenset()
    causes: tuple[tuple[Layer, str, Cause], ...] = ()


class Cost(NamedTuple):
    """Of one run. `waited` is every wait between attempts, at whichever layer."""

    duration: float
    waited: float
    attempts_at: Mapping[str, int]
    waited_at: Mapping[str, float]


class Costs(NamedTuple):
    """The same of many runs, with an entry for each."""

    durations: Floats
    waits: Floats
    attempts_at: Mapping[str, Floats]
    waited_at: Mapping[str, Floats]


class Runs:
    """The arrays have an entry a run, in the order of the seeds. The two dicts are totals by tool.

    `agent` is None for somebody's own.
    """

    def __init__(self, seeds: range, agent: Agent | None = None) -> None:
        self.seeds, self.agent = seeds, agent
        self.durations, self.waits, self.attempts = array("d"), array("d"), array("d")
        self.attempts_at: defaultdict[str, float] = defaultdict(float)
        self.waited_at: defaultdict[str, float] = defaultdict(float)
        # A million runs have few results between them, so each is kept once, and a run keeps its number.
        self._numbers: dict[Result, int] = {}
        self._number_of_run = array("q")

    def __len__(self) -> int:
        return len(self.durations)

    def add(self, trace: Trace, result: Result, duration: float | None = None) -> None:
        """`duration` is for a run that took longer than its trace, such as one that never answered."""
        cost = cost_of(trace)
        costs = Costs(
            np.array([cost.duration if duration is None else duration], np.float64),
            np.array([cost.waited]),
            {tool: np.array([float(count)]) for tool, count in cost.attempts_at.items()},
            {tool: np.array([seconds]) for tool, seconds in cost.waited_at.items()},
        )
        self.extend([result], np.zeros(1, np.intp), costs)

    def extend(self, results: Sequence[Result], picks: NDArray[np.intp], costs: Costs) -> None:
        """A run for each of the `picks`, which says which result it had. Costs beyond those are left out."""
        count = len(picks)
        numbers = np.array([self._numbers.setdefault(result, len(self._numbers)) for result in results], np.int64)
        self._number_of_run.frombytes(numbers[picks].tobytes())
        self.durations.frombytes(costs.durations[:count].tobytes())
        self.waits.frombytes(costs.waits[:count].tobytes())
        self.attempts.frombytes(sum(costs.attempts_at.values(), np.zeros(len(costs.waits)))[:count].tobytes())
        for tool, attempts in costs.attempts_at.items():
            self.attempts_at[tool] += float(attempts[:count].sum())
        for tool, waits in costs.waited_at.items():
            self.waited_at[tool] += float(waits[:count].sum())

    def each(self, measure: Callable[[Result], object]) -> NDArray[Any]:
        """What `measure` makes of each run's result."""
        return np.array([measure(result) for result in self._numbers]).take(self._number_of_run)

    def tally(self) -> dict[Result, int]:
        """How many runs had each result, in the order in which they first occurred."""
        counts = np.bincount(np.array(self._number_of_run)).tolist()
        return {result: count for result, count in zip(self._numbers, counts, strict=False) if count}

    @property
    def outcomes(self) -> list[Outcome]:
        known = [result.outcome for result in self._numbers]
        return [known[number] for number in self._number_of_run]


def cost_of(trace: Trace) -> Cost:
    requests = [row for row in trace.rows if is_tool_attempt(row) or row.layer == "model"]
    ends = wait_ends(trace.rows, trace.duration)
    waited = {row.id: max(0.0, ends[row.id] - row.end) for row in trace.rows if row.wait}
    waited_at: defaultdict[str, float] = defaultdict(float)
    for row in requests:
        waited_at[row.target] += waited.get(row.id, 0.0)
    return Cost(
        trace.duration,
        # Rounded as the clock is, so that the order of adding leaves no mark.
        round(sum(waited.values(), 0.0), 9),
        Counter(row.target for row in requests),
        {tool: round(seconds, 9) for tool, seconds in waited_at.items()},
    )


def result_of(trace: ScenarioTrace, agent: Agent) -> Result:
    causes = () if trace.outcome == "complete" else tuple(_causes(trace, agent))
    writers = [name for name, tool in agent.story.tools.items() if tool.writes]
    return Result(
        trace.outcome,
        misleading=trace.answer is not None and trace.answer.misleads,
        wrote_twice=wrote_twice(trace),
        resent_write=any(_resent(trace.rows_for(tool)) for tool in writers),
        asked=frozenset(item.tool for item in trace.items),
        confirmed=frozenset(item.tool for item in trace.items if item.status == "confirmed"),
        stale=frozenset(item.tool for item in trace.items if item.status == "stale"),
        culprits=frozenset(name for layer, name, _ in causes if layer == "tool"),
        failed_workers=frozenset(row.target for row in trace.rows if row.layer == "worker" and row.gave_up),
        causes=causes,
    )


def _causes(trace: ScenarioTrace, agent: Agent) -> list[tuple[Layer, str, Cause]]:
    """What ended without a result, in the agent's own order and not by time, which differs from run to run."""
    by_target = dict(_causes_by_target(trace, agent.targets))
    targets = dict.fromkeys((target.layer, target.name) for target in agent.targets.values())
    return [(*target, by_target[target]) for target in targets if target in by_target]


def _causes_by_target(
    trace: ScenarioTrace, targets: Mapping[tuple[str, str], Target]
) -> Iterator[tuple[tuple[Layer, str], Cause]]:
    """A tool that another's crash cancelled is not to blame."""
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
            yield key, _cause_of(last, target, trace)._replace(at_backup=last.source == "backup")


def _cause_of(last: Row, target: Target, trace: ScenarioTrace) -> Cause:
    """`last` is the attempt after which the call gave up."""
    policy = target.policy
    if last.gave_up == "deadline":
        return Cause("deadline", policy.deadline)
    if last.gave_up == "retry_after":
        return Cause("retry_after", policy.max_delay)
    if last.error == "TimeoutError" and not last.injected:
        return Cause("too_slow", policy.timeout)
    if last.gave_up != "attempts" or not last.fault:
        return Cause("permanent", failure=last.fault or ("empty" if last.outcome == "empty" else "refusal"))
    if _met_an_outage(last, target, trace):
        return Cause("outage")
    # A refusal that came too late was never heard. What the caller met, and retried, was a timeout.
    came_too_late = last.error == "TimeoutError" and last.fault != "lost_reply"
    return Cause("attempts", failure="timeout" if came_too_late else last.fault)


def _met_an_outage(last: Row, target: Target, trace: ScenarioTrace) -> bool:
    made = sum(row.layer == last.layer and row.source == last.source for row in trace.rows_for(last.target))
    if made <= len(target.faults.script):
        return False
    outages = target.faults.outage_intervals(last.end + 1, Luck(trace.seed, target.luck_name))
    return any(start <= last.start < end for start, end in outages)


def _parent(trace: Trace, row: Row) -> Row | None:
    return trace.rows[row.parent - 1] if row.parent else None


def _resent(rows: list[Row]) -> bool:
    """Whether a write was sent again after an attempt with no reply, which may have gone through."""
    return any(row.error == "TimeoutError" for row in [row for row in rows if is_tool_attempt(row)][:-1])
