"""Failures on purpose: when a service is down, which attempt fails, how long it takes, and what the failure does."""

import asyncio
import contextlib
import dataclasses
import itertools
from bisect import bisect_right
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from ..text import say
from .durations import Latency, LogNormal, PercentileCurve
from .errors import QuotaError, RateLimitError, ToolError
from .luck import Luck, Purpose

# A target's outages draw on branches of its luck, from this one on, so that they change no other draw.
FIRST_BRANCH = 2**40
# The draws of one outage. The first one of an epoch also asks whether it is under way already.
UNDER_WAY, BETWEEN, LASTING = Purpose.FAILURE, Purpose.LATENCY_RADIUS, Purpose.LATENCY_ANGLE


@dataclass(frozen=True)
class OutageCycle:
    """A run begins at a random moment of the cycle, so it may begin in an outage."""

    between: PercentileCurve
    lasting: PercentileCurve

    @property
    def period(self) -> float:
        """The mean time from one outage's start to the next one's."""
        return self.between.mean + self.lasting.mean

    @property
    def share_down(self) -> float:
        return self.lasting.mean / self.period

    @property
    def epoch(self) -> float:
        """The cycle is drawn afresh this often, so a late moment is found without going through all before it."""
        return max(8 * self.period, 2 * self.lasting.bounds[1])

    def is_down(self, time: float, luck: Luck) -> bool:
        return next(start <= time for start, end in self._outages(int(time / self.epoch), luck) if end > time)

    def intervals(self, until: float, luck: Luck) -> Iterator[tuple[float, float]]:
        """The start and end of each outage that starts before `until`."""
        for number in range(int(until / self.epoch) + 1):
            epoch_end = (number + 1) * self.epoch
            for start, end in self._outages(number, luck):
                if start >= min(until, epoch_end):
                    break
                yield start, min(end, epoch_end)

    def _outages(self, epoch_number: int, luck: Luck) -> Iterator[tuple[float, float]]:
        draw, start = luck.branch(FIRST_BRANCH + epoch_number).uniform, epoch_number * self.epoch
        if draw(0, UNDER_WAY) < self.share_down:
            end = start + self.lasting.remaining.at(draw(0, LASTING))
        else:
            start += self.between.remaining.at(draw(0, BETWEEN))
            end = start + self.lasting.at(draw(0, LASTING))
        for number in itertools.count(1):
            yield start, end
            start = end + self.between.at(draw(number, BETWEEN))
            end = start + self.lasting.at(draw(number, LASTING))


T = TypeVar("T")

Failure = Literal["connection", "timeout", "lost_reply", "rate_limit", "quota", "bug", "refusal", "empty"]
ScriptEntry = Literal["ok", Failure]
# A fixed window follows the clock. An expiring one opens with the first call after the last one closed.
LimitKind = Literal["sliding_window", "fixed_window", "expiring_window", "token_bucket"]

TRANSIENT_FAILURES: frozenset[Failure] = frozenset({"connection", "timeout", "lost_reply", "rate_limit"})
HANGING_FAILURES: frozenset[Failure] = frozenset({"timeout", "lost_reply"})
HANG_WITHOUT_TIMEOUT = 10.0
MOST_INTERVALS = 1_000


class Ending(NamedTuple):
    """One way for an attempt to end. With no `lasts` it hangs, until the caller's timeout."""

    chance: float
    kind: ScriptEntry
    lasts: Latency | None


class Fault(NamedTuple):
    """What one attempt meets. `hang` is how long a failure with no reply lasts, if it ends by itself."""

    failure: Failure | None
    latency: float
    hang: float | None


class RecurringOutages(NamedTuple):
    """One sort of outage. Targets that give the same `shared` name meet it at the same times.

    `place` is its place among the target's sorts.
    """

    cycle: OutageCycle
    during: "Faults"
    shared: str | None = None
    place: int = 0

    def luck(self, own: Luck) -> Luck:
        """From the target's own luck, that which decides when these outages come."""
        if self.shared:
            return Luck(own.seed, f"outages:{self.shared}")
        return own.branch(self.place) if self.place else own

    def is_on(self, time: float, own: Luck) -> bool:
        return self.cycle.is_down(time, self.luck(own))


class Pace(NamedTuple):
    """The caller starts at most so many attempts in any `per` seconds. One whose turn is too far off fails at once."""

    calls: int
    per: float
    longest_wait: float


class RateLimit(NamedTuple):
    """The service accepts so many `calls` in `per` seconds. A token bucket holds that many, and refills in that time.

    The caller starts `sent` calls a second: at random, or else with `gaps` in these proportions between them.
    `after_jam` asks how things go once the service has rejected everything for a while.
    """

    kind: LimitKind
    calls: float
    per: float
    counts_rejected: bool
    sent: float
    gaps: str = ""
    pace: Pace | None = None
    after_jam: bool = False

    @property
    def rate(self) -> float:
        """Calls a second."""
        return self.calls / self.per


@dataclass(frozen=True)
class Faults:
    """How one target misbehaves. Times are seconds.

    `failure_mix` has a weight for each kind, and takes the place of `failure`. `latency_percentiles` takes the place
    of `latency` and `latency_spread`.
    """

    failure_probability: float = 0
    failure: Failure = "connection"
    script: tuple[ScriptEntry, ...] = ()
    latency: float = 0.3
    latency_spread: float = 0
    outage: tuple[float, float] | None = None
    retry_after: float | None = None
    failure_mix: tuple[tuple[Failure, float], ...] = ()
    failure_latency: tuple[tuple[Failure, PercentileCurve], ...] = ()
    latency_percentiles: PercentileCurve | None = None
    outages: RecurringOutages | None = None
    more_outages: tuple[RecurringOutages, ...] = ()
    rate_limit: RateLimit | None = None

    @cached_property
    def recurring(self) -> tuple[RecurringOutages, ...]:
        """Every sort of recurring outage. Where two are on at once, the first decides."""
        return (self.outages, *self.more_outages) if self.outages else ()

    @cached_property
    def good_latency(self) -> Latency:
        return self.latency_percentiles or LogNormal(self.latency, self.latency_spread)

    @cached_property
    def kinds(self) -> dict[Failure, float]:
        """Each kind's share of the failures."""
        total = sum(weight for _, weight in self.failure_mix)
        return {kind: weight / total for kind, weight in self.failure_mix if weight} or {self.failure: 1.0}

    @cached_property
    def by_chance(self) -> tuple[Ending, ...]:
        """How an attempt can end outside a script and outages."""
        # Failures come first, so that on the same luck a higher probability never turns one into a success.
        failures = [self._ending(self.failure_probability * share, kind) for kind, share in self.kinds.items()]
        return tuple(each for each in (*failures, self._ending(1 - self.failure_probability, "ok")) if each.chance)

    @cached_property
    def in_fixed_outage(self) -> tuple[Ending, ...]:
        """An outage passes, so of a mix it has only the kinds that do."""
        passing = tuple((kind, share) for kind, share in self.kinds.items() if kind in TRANSIENT_FAILURES)
        return dataclasses.replace(self, failure_probability=1, failure_mix=passing or self.failure_mix).by_chance

    def scripted(self, entry: ScriptEntry) -> tuple[Ending, ...]:
        return (self._ending(1, entry),)

    def is_fixed(self, attempt: int, start: float) -> bool:
        """Whether the script or the fixed outage decides this attempt."""
        return attempt <= len(self.script) or bool(self.outage and self.outage[0] <= start < self.outage[1])

    def fault(self, attempt: int, start: float, luck: Luck) -> Fault:
        """What the n-th attempt at this target in the run meets: script, then outages, then chance.

        A rate limit depends on the other calls too, so it is left to `Fate`.
        """
        if attempt <= len(self.script):
            endings = self.scripted(self.script[attempt - 1])
        elif self.outage and self.outage[0] <= start < self.outage[1]:
            endings = self.in_fixed_outage
        elif self.outages and (on := next((each for each in self.recurring if each.is_on(start, luck)), None)):
            endings = on.during.by_chance
        else:
            endings = self.by_chance
        place = bisect_right(edges(endings), luck.uniform(attempt, Purpose.FAILURE)) if len(endings) > 1 else 0
        _, kind, lasts = endings[place]
        seconds = lasts.draw(attempt, luck) if lasts else None
        failure = None if kind == "ok" else kind
        if seconds is None or failure in HANGING_FAILURES:
            return Fault(failure, self.good_latency.draw(attempt, luck), seconds)
        return Fault(failure, seconds, None)

    def outage_intervals(self, until: float, luck: Luck) -> list[tuple[float, float]]:
        """The outages, fixed and recurring, that start before `until`: in order, and joined where they touch."""
        found = [self.outage] if self.outage and self.outage[0] < min(until, self.outage[1]) else []
        # Under a rate limit, a run meets the outages of the stream and not its own.
        for each in () if self.rate_limit else self.recurring:
            found += itertools.islice(each.cycle.intervals(until, each.luck(luck)), MOST_INTERVALS)
        joined: list[tuple[float, float]] = []
        for start, end in sorted(found):
            if joined and start <= joined[-1][1]:
                joined[-1] = joined[-1][0], max(joined[-1][1], end)
            else:
                joined.append((start, end))
        return joined

    def _ending(self, chance: float, kind: ScriptEntry) -> Ending:
        own = next((lasts for failure, lasts in self.failure_latency if failure == kind), None)
        return Ending(chance, kind, own or (None if kind in HANGING_FAILURES else self.good_latency))


def edges(endings: tuple[Ending, ...]) -> list[float]:
    """Where one ending gives way to the next, for a draw between 0 and 1."""
    return list(itertools.accumulate(ending.chance for ending in endings[:-1]))


async def act_out(
    failure: Failure | None,
    work: Callable[[], Awaitable[T]],
    *,
    latency: float,
    hang: float,
    retry_after: float | None,
    writes: bool,
) -> T | None:
    """Spend the latency, then do the work or fail in its place. None means that nothing was found."""
    if failure in HANGING_FAILURES:
        if failure == "lost_reply" and writes and latency < hang:
            await asyncio.sleep(latency)
            with contextlib.suppress(Exception):  # An error is a reply too, and is lost like any other.
                await work()
            hang -= latency
        await asyncio.sleep(hang)
        raise TimeoutError("no reply")
    if latency:
        await asyncio.sleep(latency)
    match failure:
        case "connection":
            raise ConnectionError("the connection was reset by the other side")
        case "rate_limit":
            raise RateLimitError("429: too many requests", retry_after=retry_after)
        case "quota":
            raise QuotaError("429: the plan's allowance is used up; check billing")
        case "bug":
            raise KeyError("a field that the code expects is missing")
        case "refusal":
            raise ToolError(say("run.injected_refusal"))
        case "empty":
            return None
    return await work()
