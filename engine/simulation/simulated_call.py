"""One tool's call, lifted out of its scenario, and the cases in which no figure can be given for it."""

import dataclasses
import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..agent import Agent
from ..inputs import InputError
from ..resilience import (
    HANG_WITHOUT_TIMEOUT,
    STREAM_CALLS,
    TRANSIENT_FAILURES,
    Ending,
    Faults,
    Latency,
    LogNormal,
    Policy,
    RateLimit,
    ScriptEntry,
    Stream,
    calls_per_entry,
    stream_of,
    varies,
    wait_ranges,
)
from ..scenario import ENOUGH_CALLS, GRAVE_DOUBTS, Scenario
from ..text import Message, redact, say
from ..trace import Row, Source

# The row of a call that a worker wished for and had no step left to make.
NOT_MADE = "StepLimitError"
# A stream of calls that meets fewer says too little about them.
FEWEST_OUTAGES = 10
# A timeout that cuts off fewer good calls than this cannot make a figure wrong by much.
NOTABLE = 0.01


class Minute(NamedTuple):
    """The attempts that were sent in one minute, of which a rate limit rejected some."""

    minute: int
    sent: float
    rejected: float


@dataclass(frozen=True)
class SimulatedCall:
    """`start` is in run time, like an outage. `unharmed` is how an attempt ends when no fault is injected.

    A `backup` has the same `start`, and begins as much later as the tool took to give up.
    """

    name: str
    faults: Faults
    policy: Policy
    start: float = 0.0
    stop_on_permanent: bool = True
    unharmed: ScriptEntry = "ok"
    writes: bool = False
    source: Source = "tool"
    backup: "SimulatedCall | None" = None
    keeps_copy: bool = False

    @property
    def luck_name(self) -> str:
        return f"{self.source}:{self.name}"

    @property
    def alone(self) -> "SimulatedCall":
        return dataclasses.replace(self, backup=None)

    @property
    def stream(self) -> Stream:
        """Under a rate limit, all the calls among which this is one."""
        return stream_of(self.faults, self.policy, self.stop_on_permanent)

    def minutes(self, most: int) -> list[Minute]:
        """The first whole minutes of that stream."""
        assert self.faults.rate_limit
        stream, weight = self.stream, calls_per_entry(self.faults.rate_limit.calls)
        return [
            Minute(place, weight * stream.sent[minute], weight * stream.rejected[minute])
            for place, minute in enumerate(stream.minutes[:most])
        ]

    @cached_property
    def states(self) -> list[tuple[Ending, ...]]:
        """How an attempt can end once the script is over: as a rule, and in each sort of outage."""
        faults = self.faults
        fixed = [faults.in_fixed_outage] if faults.outage else []
        return [faults.by_chance, *fixed, *(outages.during.by_chance for outages in faults.recurring)]

    @cached_property
    def endings(self) -> set[ScriptEntry]:
        """Every way in which an attempt can end, short of running out of time."""
        endings = {self.unharmed, *self.faults.script, *(self.outcome(each) for state in self.states for each in state)}
        return endings | {"rate_limit"} if self.faults.rate_limit else endings

    @cached_property
    def retried(self) -> set[ScriptEntry]:
        return set(filter(self.retries, self.endings))

    @property
    def retry_after(self) -> float:
        """The longest wait that the service may ask for."""
        return (self.faults.retry_after or 0.0) if "rate_limit" in self.endings else 0.0

    @property
    def can_succeed(self) -> bool:
        kinds = (*self.faults.script, *(ending.kind for state in self.states for ending in state))
        return (self.unharmed == "ok" and "ok" in kinds) or bool(self.backup and self.backup.can_succeed)

    @property
    def has_outages(self) -> bool:
        return len(self.states) > 1 or bool(self.backup and self.backup.has_outages)

    @property
    def depends_on_luck(self) -> bool:
        faults = self.faults
        return bool(faults.failure_probability or faults.outages or faults.failure_latency) or varies(
            faults.good_latency
        )

    def outcome(self, ending: Ending) -> ScriptEntry:
        return self.unharmed if ending.kind == "ok" else ending.kind

    def lasts(self, ending: Ending) -> Latency:
        return ending.lasts or LogNormal(self.policy.timeout or HANG_WITHOUT_TIMEOUT)

    def under(self, policy: Policy) -> "SimulatedCall":
        return dataclasses.replace(self, policy=policy)

    def retries(self, ending: ScriptEntry) -> bool:
        if ending == "rate_limit" and self.retry_after > self.policy.max_delay:
            return False
        return ending in TRANSIENT_FAILURES or (ending not in ("ok", "empty") and not self.stop_on_permanent)

    def worst_case(self) -> float:
        """Seconds, if every attempt runs into its timeout and every wait is as long as it can be."""
        policy = self.policy
        waits = sum(wait.longest for wait in wait_ranges(policy, self.retry_after))
        total = policy.attempts * (policy.timeout or math.inf) + waits
        pace = self.faults.rate_limit and self.faults.rate_limit.pace
        besides = (policy.attempts * pace.longest_wait if pace else 0) + (
            self.backup.worst_case() if self.backup else 0
        )
        return round(min(total, policy.deadline or math.inf) + besides, 9)


def tool_call(scenario: Scenario, name: str) -> SimulatedCall:
    """The call as a run without faults would make it. Raises InputError if that run never does."""
    agent = Agent(scenario)
    # By position, because the agent knows its tools by their masked names.
    name = agent.scenario.tool_names[scenario.tool_names.index(scenario.tool_named(name))]
    target = agent.targets["tool", name]
    faults, settings = target.faults, agent.scenario.tool(name)
    for each in agent.targets.values():
        each.faults = Faults(latency=each.faults.good_latency.median)
    # With no latency the tool cannot time out, so its row shows what its own data gives.
    target.faults = Faults(latency=0)
    row = next((row for row in agent.run().rows_for(name) if is_tool_attempt(row)), None)
    if row is None:
        raise InputError(say("lab.input.never_called", tool=name))
    unharmed: ScriptEntry = "ok" if row.outcome == "ok" else "empty" if row.outcome == "empty" else "refusal"
    call = SimulatedCall(
        name, faults, target.policy, row.start, scenario.defences.stop_on_permanent, unharmed, target.writes
    )
    backup = None
    if settings.backup:
        policy = agent.scenario.backup_policy(name)
        backup = dataclasses.replace(call, faults=settings.backup.faults, policy=policy, source="backup")
    return dataclasses.replace(call, backup=backup, keeps_copy=settings.saved_copy is not None)


def limit_sentence(limit: RateLimit) -> Message:
    """The limit in the user's terms. A short one is told by the minute too, as the calls that are sent are."""
    gaps = [float(gap) for gap in limit.gaps.split()]
    pattern = None if not gaps else "bursts" if statistics.pstdev(gaps) > statistics.mean(gaps) else "steadily"
    detail = None
    if limit.kind == "token_bucket":
        detail = say("fitting.limit.at_once", count=limit.calls)
    elif limit.per != 60:
        detail = say("fitting.limit.in_window", count=limit.calls, seconds=limit.per)
    return say(
        "fitting.limit.sentence",
        through=_roughly(60 * limit.rate),
        detail=detail,
        sent=_roughly(60 * limit.sent),
        pattern=say(f"fitting.limit.{pattern or 'at_random'}"),
        counted=say("fitting.limit.counts_rejected") if limit.counts_rejected else None,
    )


def _roughly(calls: float) -> float:
    return round(calls) if calls >= 10 else float(f"{calls:.2g}")


def why_no_figures(scenario: Scenario, name: str, policy: Policy | None = None) -> Message | None:
    """Why any success rate for this tool's calls, under this policy or else its own, would be a guess."""
    tool, policy = scenario.tool(name), policy or scenario.tool_policy(name)
    retries, timeout = policy.attempts > 1, policy.timeout or math.inf
    if tool.sample and tool.sample.calls < ENOUGH_CALLS and tool.is_as_fitted:
        return say("fitting.needs_calls", enough=ENOUGH_CALLS)
    doubts = tool.sample.doubts if tool.sample and tool.is_as_fitted else ()
    for doubt in GRAVE_DOUBTS:
        # Without times, a log still shows what a single attempt gets.
        if doubt in doubts and (retries or doubt != "runs_without_times"):
            return say(f"fitting.doubt.{doubt}")
    if retries and "slow_spells" in doubts and tool.faults.good_latency.share_reaching(timeout) > NOTABLE:
        return say("fitting.cuts_slow_spells", seconds=timeout)
    if retries and "disagrees" in doubts and tool.sample and tool.sample.overstated:
        return say("fitting.overstates", points=round(100 * tool.sample.overstated, 1))
    if not (limit := tool.faults.rate_limit):
        return None
    if tool.script or tool.outage:
        return say("fitting.limit.with_script")
    span = STREAM_CALLS * calls_per_entry(limit.calls) / limit.sent
    if retries and any(span < FEWEST_OUTAGES * outages.cycle.period for outages in tool.faults.recurring):
        return say("fitting.limit.with_rare_outages")
    return None


def check_supported(scenario: Scenario, names: Iterable[str]) -> None:
    """Raises InputError where figures for these tools would be a guess."""
    for name in names:
        if why := why_no_figures(scenario, name):
            raise InputError(say("input.at", key=redact(name), problem=why))


def is_tool_attempt(row: Row) -> bool:
    return row.layer == "tool" and row.error != NOT_MADE and row.source != "saved_copy"
