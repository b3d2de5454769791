"""Advice for one tool: a setting that meets a target, or why there is none and what comes nearest."""

import dataclasses
import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

from ...inputs import InputError
from ...resilience import Policy
from ...scenario import MAX_ATTEMPTS, MAX_SECONDS, Scenario
from ...simulation import MAX_CALLS, CallSummary, Progress, run_seeds, tool_call, unwatched
from ...text import Message, say
from ..causes import sources_counted
from ..sample import advice_notes, ample_timeout, shortest_timeout, slow_calls_warning
from ..wording import percent
from .candidates import roomy_timeout, round_up
from .outlook import Survival, backup_outlook, beyond_any_time, beyond_the_limit, outage_survival
from .search import Limits, Search
from .trials import Confirmed, Goal

# The nearest target is read off a small sample. If it fails the full check, it is eased by these factors.
EASINGS = (1, 1.1, 1.3, 2, 10)
# Where outages come and go, the very edge takes dozens of attempts, and a minute to find.
EASINGS_IN_OUTAGES = (1.2, 2, 10)
LEAST_FAILURE_OFFERED = 0.0001
HEAVY_LOAD = 2.5


@dataclass(frozen=True, slots=True)
class Advice:
    """`figures` come from the large sample that confirmed it, not from the one that the search ran on.

    `warning` names an assumption on which the success rate stands or falls.
    """

    target: Goal
    policy: Policy
    figures: CallSummary
    retried_p95: float | None
    worst_case: float
    outages: list[Survival]
    notes: tuple[Message, ...]
    warning: Message | None = None


@dataclass(frozen=True, slots=True)
class Impossible:
    """`nearest` holds advice for a lower success rate in the same time, and for the same rate in more time.

    `backup` says what a second source would reach, or that the tool's own one is counted already.
    """

    why: Message
    nearest: list[Advice]
    backup: Message | None


def advise(scenario: Scenario, tool: str, target: Goal, progress: Progress = unwatched) -> Advice | Impossible:
    adviser = _Adviser(scenario, scenario.tool_named(tool), target, progress)
    return adviser.answer(target)


def retry_table(policy: Policy) -> dict[str, Any]:
    return {key: value for key, value in dataclasses.asdict(policy).items() if value is not None}


def applied(scenario: Scenario, tool: str, policy: Policy) -> Scenario:
    """The scenario with this policy for this tool alone."""
    return scenario.changed({("tools", tool, "retry"): retry_table(policy)})


class _Adviser:
    def __init__(self, scenario: Scenario, tool: str, target: Goal, progress: Progress) -> None:
        self._scenario, self._tool, self._progress, self._beats = scenario, tool, progress, 0
        self._call, self._seeds = tool_call(scenario, tool), run_seeds(scenario.seed, MAX_CALLS)
        self._most_attempts = _most_attempts(scenario, tool)
        self._settings = scenario.tool(tool)
        self._limits = Limits(self._most_attempts, shortest_timeout(self._settings), ample_timeout(self._settings))
        self._search = Search(self._call, self._seeds, target, self._limits, self._heartbeat)

    def answer(self, target: Goal) -> Advice | Impossible:
        if not self._call.can_succeed:
            return self._impossible(target, None, None)
        return self._advice(target) or self._nearest(target)

    def _advice(self, target: Goal) -> Advice | None:
        """The tool's own deadline is kept if it can be. One at the limit cuts the slow calls, if that helps."""
        own = self._call.policy.deadline
        found = self._search.best(target, [own, min(own, target.p95)]) if own else None
        found = found or self._search.best(target, [None, target.p95])
        return self._described(target, found) if found else None

    def _nearest(self, target: Goal) -> Advice | Impossible:
        scores, easings = self._search.frontier(None), EASINGS_IN_OUTAGES if self._call.faults.outages else EASINGS
        quickest = min((score.p95 for score in scores if score.success >= target.success), default=math.inf)
        slower = None
        if quickest < MAX_SECONDS:
            slower = self._first_met([Goal(target.success, round_up(quickest * ease)) for ease in easings])
        if slower and (found := self._search.confirmed(slower.policy, target)):
            # It was so close that the small sample had it on the wrong side.
            return dataclasses.replace(slower, target=target, figures=found.figures, retried_p95=found.retried_p95)
        in_time = [score.success for score in scores + self._search.frontier(target.p95) if score.p95 <= target.p95]
        failure = max(LEAST_FAILURE_OFFERED, 1 - min(target.success, max(in_time, default=0)))
        rates = [1 - _round_up_share(failure * ease) for ease in easings]
        weaker = self._first_met([Goal(round(rate, 9), target.p95) for rate in rates if 0 < rate < target.success])
        return self._impossible(target, slower, weaker)

    def _impossible(self, target: Goal, slower: Advice | None, weaker: Advice | None) -> Impossible:
        call, backup = self._call.alone, None
        if slower:
            why = beyond_the_limit(call, target, may_cut=not self._limits.shortest_timeout)
        else:
            why = beyond_any_time(call, target, self._most_attempts)
        if self._call.backup:
            why, backup = say("lab.backup.tool_alone", why=why), say("lab.backup.falls_short")
        elif call.unharmed == "ok":
            backup = backup_outlook(self._settings, call, target, self._seeds)
        return Impossible(why, [advice for advice in (slower, weaker) if advice], backup)

    def _first_met(self, targets: list[Goal]) -> Advice | None:
        return next(filter(None, map(self._advice, dict.fromkeys(targets))), None)

    def _described(self, target: Goal, found: Confirmed) -> Advice:
        call, own, notes = self._call.under(found.policy), self._call.policy.deadline, sources_counted(self._call)
        if own is not None and found.policy.deadline is None:
            # A tool's table cannot take back the deadline in [retry], but it can move it out of the way.
            call = call.under(dataclasses.replace(found.policy, deadline=round_up(call.alone.worst_case() * 1.01)))
        if (deadline := call.policy.deadline) and deadline != own:
            key = "lab.advice.deadline_moved" if own and own < deadline else "lab.advice.deadline_added"
            notes.append(say(key, old=own, new=deadline))
        notes += advice_notes(self._settings, call, self._seeds)
        if call.policy.timeout and call.policy.timeout < roomy_timeout(call):
            notes.append(say("lab.advice.tight_timeout"))
        if found.figures.attempts_per_call >= HEAVY_LOAD:
            notes.append(say("lab.advice.heavy_load"))
        if call.writes and call.policy.attempts > 1:
            notes.append(say("lab.advice.writes"))
        if found.figures.resent:
            notes.append(say("lab.odds.calls_resent", share=percent(found.figures.resent)))
        if (limit := _worker_limit(self._scenario, self._tool)) < call.worst_case():
            notes.append(say("lab.advice.worker_limit", seconds=limit))
        outages = outage_survival(call, self._seeds)
        warning = slow_calls_warning(self._settings, call, found.figures.success.value)
        return Advice(
            target, call.policy, found.figures, found.retried_p95, call.worst_case(), outages, tuple(notes), warning
        )

    def _heartbeat(self) -> None:
        # A search's length is not known beforehand, so its progress only ever nears the end.
        self._beats += 1
        self._progress(self._beats / (self._beats + 200))


def _most_attempts(scenario: Scenario, tool: str) -> int:
    """Advice must not push the scenario past its limit of rows."""

    def refused(attempts: int) -> bool:
        try:
            applied(scenario, tool, Policy(attempts=attempts))
        except InputError:
            return True
        return False

    return bisect_left(range(1, MAX_ATTEMPTS + 1), True, key=refused)


def _worker_limit(scenario: Scenario, tool: str) -> float:
    retry = next(scenario.worker(worker).retry for worker, tools in scenario.team.items() if tool in tools)
    return min(retry.timeout or math.inf, retry.deadline or math.inf)


def _round_up_share(share: float) -> float:
    return round_up(share * 1_000) / 1_000
