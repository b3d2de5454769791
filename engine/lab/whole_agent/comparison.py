"""A against B. Both ran on the same luck, so each run is compared with its twin and most of the noise cancels."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ...simulation import Z_95, Estimate, Flags, Floats, mean, percentile
from ...text import Message, say
from ..wording import points
from .runs import AgentRuns

Measure = Literal["complete", "stale", "failed", "misleading", "wrote_twice", "mean_time", "p95", "attempts", "waited"]

# Shown only where they occur.
SELDOM: tuple[Measure, ...] = ("stale", "failed", "misleading", "wrote_twice")
SHARES: tuple[Measure, ...] = ("complete", *SELDOM)
RESAMPLES = 400


class Difference(NamedTuple):
    a: float
    b: float
    change: Estimate


@dataclass(frozen=True, slots=True)
class Comparison:
    runs: int
    differences: dict[Measure, Difference]
    identical: bool

    def verdict(self) -> Message:
        """One sentence: complete answers first, then any harm that really differs, then time."""
        if self.identical:
            return say("lab.verdict.identical", runs=self.runs)
        complete = self.differences["complete"].change
        low, high = sorted((abs(complete.low), abs(complete.high))) if complete.sign else complete[1:]
        answers = say(
            f"lab.verdict.complete.{_direction(complete) if complete.value else 'equal'}",
            points=points(abs(complete.value)),
            low=points(low),
            high=points(high),
        )
        time, harms = self.differences["mean_time"].change, {harm: self._clause(harm) for harm in SELDOM}
        if self.differences["failed"].change.value == -complete.value:
            # It would only say the same from the other side.
            harms["failed"] = None
        return say(
            "lab.verdict.sentence",
            answers=answers,
            stale=harms["stale"],
            failed=harms["failed"],
            misleading=harms["misleading"],
            wrote_twice=harms["wrote_twice"],
            time=say(f"lab.verdict.time.{_direction(time)}", seconds=abs(time.value)),
        )

    def _clause(self, harm: Measure) -> Message | None:
        change = self.differences[harm].change
        if not change.sign:
            return None
        return say(f"lab.verdict.{harm}.{_direction(change)}", points=points(abs(change.value)))


def compare(a: AgentRuns, b: AgentRuns) -> Comparison:
    times = np.array(a.durations), np.array(b.durations)
    differences: dict[Measure, Difference] = {
        "complete": _of_shares(np.array(a.outcomes) == "complete", np.array(b.outcomes) == "complete"),
        "stale": _of_shares(np.array(a.used_copy, np.bool_), np.array(b.used_copy, np.bool_)),
        "failed": _of_shares(np.isin(a.outcomes, ("none", "crashed")), np.isin(b.outcomes, ("none", "crashed"))),
        "misleading": _of_shares(np.array(a.misleading, np.bool_), np.array(b.misleading, np.bool_)),
        "wrote_twice": _of_shares(np.array(a.wrote_twice, np.bool_), np.array(b.wrote_twice, np.bool_)),
        "mean_time": _of_means(*times),
        "p95": _of_p95s(*times),
        "attempts": _of_means(np.array(a.attempts), np.array(b.attempts)),
        "waited": _of_means(np.array(a.waits), np.array(b.waits)),
    }
    measured = ("outcomes", "used_copy", "misleading", "wrote_twice", "durations", "attempts", "waits")
    return Comparison(len(a), differences, all(getattr(a, name) == getattr(b, name) for name in measured))


def _direction(change: Estimate) -> str:
    return {1: "more", 0: "noise", -1: "less"}[change.sign]


def _of_shares(a: Flags, b: Flags) -> Difference:
    """Agresti and Min's interval for pairs: half a run is added to each of the four ways that a pair can end."""
    gained, lost = int(np.count_nonzero(b & ~a)), int(np.count_nonzero(a & ~b))
    total, change = len(a) + 2, (gained - lost) / len(a)
    middle = (gained - lost) / total
    reach = Z_95 * math.sqrt(gained + lost + 1 - (gained - lost) ** 2 / total) / total
    interval = Estimate(change, max(-1.0, middle - reach), min(1.0, middle + reach))
    return Difference(float(a.mean()), float(b.mean()), interval)


def _of_means(a: Floats, b: Floats) -> Difference:
    # Rounded as the clock is, or the last bit of a float could pass for a real difference.
    return Difference(float(a.mean()), float(b.mean()), mean(np.round(b - a, 9)))


def _of_p95s(a: Floats, b: Floats) -> Difference:
    """A percentile has no formula for pairs, so the pairs are resampled."""
    generator = np.random.default_rng(0)
    picks = (generator.integers(len(a), size=len(a)) for _ in range(RESAMPLES))
    changes = np.array([percentile(b[pick], 0.95) - percentile(a[pick], 0.95) for pick in picks])
    of_a, of_b = percentile(a, 0.95), percentile(b, 0.95)
    return Difference(of_a, of_b, Estimate(of_b - of_a, percentile(changes, 0.025), percentile(changes, 0.975)))
