"""Advice for one tool: a setting that meets a target, or why there is none and what comes nearest."""

import dataclasses
import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeGuard

import numpy as np

from ...inputs import InputError
from ...resilience import Pace, Policy, RateLimit
from ...scenario import MAX_ATTEMPTS, MAX_SECONDS, Scenario
from ...simulation import (
    MAX_CALLS,
    CallSummary,
    Progress,
    SimulatedCall,
    run_seeds,
    simulate_calls,
    tool_call,
    unwatched,
    why_no_figures,
)
from ...text import Message, say
from ..caveats import advice_notes, ample_timeout, shortest_timeout, slow_calls_warning, sources_counted
from ..wording import percent
from .candidates import roomy_timeout, round_up
from .outlook import Survival, backup_outlook, beyond_any_time, beyond_the_limit, beyond_the_rate, outage_survival
from .search import Limits, Search
from .trials import Confirmed, Goal
from .under_limit import Offer, StreamSearch, limit_notes, paced

# The nearest target is read off a small sample. If it fails the full check, it is eased by these factors.
EASINGS = (1, 1.1, 1.3, 2, 10)
# Where outages come and go, or meet a backup too, the very edge takes dozens of attempts, and a minute to find.
EASINGS_IN_OUTAGES = (1.2, 2, 10)
LEAST_FAILURE_OFFERED = 0.0001
HEAVY_LOAD = 2.5
# Under a rate limit, the slower offer may take this many times as long.
MUCH_LONGER = 6
CALLS = 20_000


@dataclass(frozen=True, slots=True)
class Advice:
    """`figures` come from the large sample that confirmed it, not from the one that the search ran on.

    `warning` names an assumption on which the success rate stands or falls. `pace` is the caller's own limit.
    """

    target: Goal
    policy: Policy
    figures: CallSummary
    retried_p95: float | None
    worst_case: float
    outages: list[Survival]
    notes: tuple[Message, ...]
    warning: Message | None = None
    pace: Pace | None = None


@dataclass(frozen=True, slots=True)
class Impossible:
    """`nearest` holds advice for a lower success rate in the same time, and for the same rate in more time.

    `backup` says what a second source would reach, or that the tool's own one is counted already. Under a
    rate limit, `paced` is what pacing the calls would reach. The `nearest` need only their retry settings.
    """

    why: Message
    nearest: list[Advice]
    backup: Message | None
    paced: Advice | None = None


@dataclass(frozen=True, slots=True)
class Withheld:
    """The tool's log cannot support any advice. `why` says what it would need."""

    why: Message


Answer = Advice | Impossible | Withheld


def advise(scenario: Scenario, tool: str, target: Goal, progress: Progress = unwatched) -> Answer:
    tool = scenario.tool_named(tool)
    if why := why_no_figures(scenario, tool, Policy(timeout=None)):
        return Withheld(why)
    return _Adviser(scenario, tool, target, progress).answer(target)


def retry_table(policy: Policy) -> dict[str, Any]:
    return {key: value for key, value in dataclasses.asdict(policy).items() if value is not None}


def applied(scenario: Scenario, tool: str, policy: Policy, pace: Pace | None = None) -> Scenario:
    """The scenario with this policy and pace for this tool alone."""
    return scenario.changed(
        {("tools", tool, "retry"): retry_table(policy), ("tools", tool, "pace"): pace and pace._asdict()}
    )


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
        if self._call.faults.rate_limit:
            return self._under_limit(self._call.faults.rate_limit, target)
        return self._advice(target) or self._nearest(target)

    def _under_limit(self, limit: RateLimit, target: Goal) -> Advice | Impossible:
        search = StreamSearch(self._call, self._settings, self._seeds, self._most_attempts, self._heartbeat)
        patient = target._replace(p95=min(MAX_SECONDS, max(MUCH_LONGER * target.p95, 2 * limit.per)))

        def meets(offer: Offer | None) -> TypeGuard[Offer]:
            return offer is not None and offer.success >= target.success

        def given_time(*, pacing: bool) -> Offer | None:
            """No time is enough where more is sent than gets through."""
            offer = search.best(patient, pacing=pacing) if limit.sent * target.success < limit.rate else None
            return offer if meets(offer) else None

        # A tool that is paced already stays so, if that does it.
        pacing = search.best(target, pacing=True) if limit.pace else None
        if meets(pacing):
            return self._offered(pacing, target)
        if meets(weaker := search.best(target, pacing=False)):
            return self._offered(weaker, target)
        pacing = pacing or search.best(target, pacing=True)
        pacing = pacing if meets(pacing) else given_time(pacing=True) or pacing
        nearest = [self._offered(offer, target) for offer in (given_time(pacing=False), weaker) if offer]
        why = beyond_the_rate(self._call.alone, target, self._most_attempts)
        return Impossible(why, nearest, None, pacing and self._offered(pacing, target))

    def _offered(self, offer: Offer, asked: Goal) -> Advice:
        success = asked.success if offer.success >= asked.success else math.floor(1_000 * offer.success) / 1_000
        p95 = asked.p95 if offer.p95 <= asked.p95 else round_up(offer.p95)
        advice = self._described(Goal(success, p95), offer.found, offer.pace)
        return dataclasses.replace(advice, notes=(*limit_notes(self._call, offer), *advice.notes))

    def _advice(self, target: Goal) -> Advice | None:
        """The tool's own deadline is kept if it can be. One at the limit cuts the slow calls, if that helps."""
        own = self._call.policy.deadline
        found = self._search.best(target, [own, min(own, target.p95)]) if own else None
        found = found or self._search.best(target, [None, target.p95])
        return self._described(target, found) if found else None

    def _nearest(self, target: Goal) -> Advice | Impossible:
        is_costly = self._call.faults.outages or (self._call.backup and self._call.has_outages)
        scores, easings = self._search.frontier(None), EASINGS_IN_OUTAGES if is_costly else EASINGS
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

    def _described(self, target: Goal, found: Confirmed, pace: Pace | None = None) -> Advice:
        call, own = paced(self._call.under(found.policy), pace), self._call.policy.deadline
        if own is not None and found.policy.deadline is None:
            # A tool's table cannot take back the deadline in [retry], but it can move it out of the way.
            call = call.under(dataclasses.replace(found.policy, deadline=round_up(call.alone.worst_case() * 1.01)))
        return Advice(
            target,
            call.policy,
            found.figures,
            found.retried_p95,
            call.worst_case(),
            outage_survival(call, self._seeds),
            tuple(self._notes(call, found.figures)),
            slow_calls_warning(self._settings, call, found.figures.success.value),
            pace,
        )

    def _notes(self, call: SimulatedCall, figures: CallSummary) -> Iterator[Message]:
        policy, own = call.policy, self._call.policy.deadline
        yield from sources_counted(self._call)
        if policy.deadline and own and own < policy.deadline:
            yield say("lab.advice.deadline_moved", old=own, new=policy.deadline)
        elif policy.deadline and policy.deadline != own:
            yield say("lab.advice.deadline_added", new=policy.deadline, share=percent(self._share_cut_off(call)))
        yield from advice_notes(self._settings, call)
        if policy.timeout and policy.timeout < roomy_timeout(call):
            yield say("lab.advice.tight_timeout")
        if figures.attempts_per_call >= HEAVY_LOAD:
            yield say("lab.advice.heavy_load")
        if call.writes and policy.attempts > 1:
            yield say("lab.advice.writes")
        if figures.resent:
            yield say("lab.odds.calls_resent", share=percent(figures.resent))
        if (limit := _worker_limit(self._scenario, self._tool)) < call.worst_case():
            yield say("lab.advice.worker_limit", seconds=limit)

    def _share_cut_off(self, call: SimulatedCall) -> float:
        """The calls that would have gone on past the deadline."""
        unbounded = call.alone.under(dataclasses.replace(call.policy, deadline=None))
        return float(np.mean(simulate_calls(unbounded, self._seeds[:CALLS]).durations >= (call.policy.deadline or 0)))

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
