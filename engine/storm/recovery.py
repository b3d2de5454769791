"""Whether the service recovered, and whether a cure helped."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from .overload import History, Second, run_overload
from .settings import Cure, Overload

Status = Literal["steady", "recovered", "not_recovered", "too_early"]
Grade = Literal["good", "mixed", "bad", "unknown"]
Effect = Literal["prevents", "cures", "helps", "eases", "sooner_but_costly", "not_yet", "no_help", "harms"]

# The service is well over a stretch of this many seconds if at most this share of attempts goes unanswered.
STRETCH = 5
MOST_UNANSWERED = 0.1
# Smaller differences than these are not worth a verdict.
NOTABLE_SHARE_OF_CALLS = 0.01
NOTABLE_SECONDS = 2
CHANCE_IN_SIGMAS = 3
# After a relapse, a recovery counts only if it has lasted this many times as long as any before it.
LASTING = 3
# The shares of calls that must succeed for a good grade, and to escape a bad one.
GOOD_SHARE, FAIR_SHARE = 0.9, 0.5


@dataclass(frozen=True)
class Outcome:
    """A run under some cures. `recovered_at` is the time from which the service stays well, if it was ever unwell."""

    cures: tuple[Cure, ...]
    history: History
    status: Status
    recovered_at: float | None

    @property
    def well_from(self) -> float:
        return 0 if self.status == "steady" else math.inf if self.recovered_at is None else self.recovered_at


def outcome_of(storm: Overload, history: History) -> Outcome:
    series = history.series
    _, outage_end = storm.outage_in_run or (0, 0)
    last_stretch = max(0, len(series) - STRETCH)
    if outage_end > last_stretch:
        return Outcome(storm.cures, history, "too_early", None)

    well_from = max(max(_unwell_starts(series), default=-1) + 1, outage_end)
    after = series[int(well_from) :]
    useless = not any(row.goodput for row in after)
    # With a long timeout nobody gives up yet, but a growing queue shows where it is going.
    sinking = storm.rate > storm.capacity or queue_trend(after) == "growing"
    only_a_lull = len(after) < LASTING * longest_lull(storm, history)
    if well_from > last_stretch or sinking or only_a_lull or (useless and any(row.lost for row in after)):
        return Outcome(storm.cures, history, "not_recovered", None)
    if useless and history.unfinished:
        return Outcome(storm.cures, history, "too_early", None)
    return Outcome(storm.cures, history, "recovered" if well_from else "steady", well_from or None)


def grade(storm: Overload, outcome: Outcome) -> Grade:
    """By the successes alone, so more of them never earn a worse grade. Whether it recovered is said apart."""
    history, (start, end) = outcome.history, storm.outage_in_run or (0, 0)
    # No cure can be blamed for the outage itself. What is left is the same for every cure.
    servable = sum(row.calls for row in history.series if not start <= row.second < end)
    if outcome.status == "too_early":
        return "unknown"
    if history.succeeded < FAIR_SHARE * servable:
        return "bad"
    return "good" if history.succeeded >= GOOD_SHARE * servable else "mixed"


def longest_lull(storm: Overload, history: History) -> int:
    """The most seconds for which the service seemed to have recovered, before it became unwell again."""
    _, outage_end = storm.outage_in_run or (0, 0)
    unwell = (start for start in _unwell_starts(history.series) if start >= outage_end)
    return max((later - start - 1 for start, later in pairwise(unwell)), default=0)


def queue_trend(series: list[Second]) -> Literal["growing", "shrinking", "level"]:
    """Over the last quarter, and by more than chance would move it."""
    tail = series[-max(STRETCH, len(series) // 4) :]
    change = tail[-1].queue - tail[0].queue
    if abs(change) <= CHANCE_IN_SIGMAS * math.sqrt(sum(row.attempts for row in tail)):
        return "level"
    return "growing" if change > 0 else "shrinking"


def _unwell_starts(series: list[Second]) -> list[int]:
    starts = range(max(0, len(series) - STRETCH) + 1)
    return [start for start in starts if _is_unwell(series[start : start + STRETCH])]


def _is_unwell(stretch: list[Second]) -> bool:
    # Errors by chance count as answers: they come with or without an overload.
    unanswered = sum(row.unanswered for row in stretch)
    return unanswered > MOST_UNANSWERED * (unanswered + sum(row.answered for row in stretch))


def compare_cures(storm: Overload, run: Callable[[Overload], History] = run_overload) -> list[Outcome]:
    """On the same arrivals: no cure first, then each of the storm's cures alone, and last all of them together."""
    choices = dict.fromkeys([(), *((cure,) for cure in storm.cures), storm.cures])
    return [outcome_of(variant, run(variant)) for variant in (storm.with_only(*cures) for cures in choices)]


def effect_of(cured: Outcome, uncured: Outcome) -> Effect:
    # Successes are compared, not losses: long waits would hide losses among the unfinished calls.
    saved = cured.history.succeeded - uncured.history.succeeded
    notable = NOTABLE_SHARE_OF_CALLS * uncured.history.calls
    sooner = cured.well_from + NOTABLE_SECONDS <= uncured.well_from and cured.well_from < math.inf
    if saved < -notable:
        return "sooner_but_costly" if sooner else "harms"
    if sooner and uncured.status == "not_recovered":
        return "prevents" if cured.status == "steady" else "cures"
    if cured.status == "not_recovered":
        if saved > notable:
            return "eases"
        turned = queue_trend(cured.history.series) == "shrinking" and queue_trend(uncured.history.series) == "growing"
        return "not_yet" if turned else "no_help"
    return "helps" if saved > notable or sooner else "no_help"
