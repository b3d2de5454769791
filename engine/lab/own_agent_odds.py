"""What many runs of somebody's own agent come to."""

import contextlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..own_code.check import HORIZON, Played
from ..simulation import Estimate, Progress, Stopped, mean, percentiles, run_seeds, share, unwatched
from ..text import Message, literal, say
from ..trace import Outcome
from .odds import OUTCOMES, ItemOdds, Odds, ToolOdds
from .wording import percent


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


@dataclass
class OwnRuns:
    """Only the slowest run and the worst are kept whole: with a model, the same seed would not give them again."""

    outcomes: list[Outcome] = field(default_factory=list)
    durations: list[float] = field(default_factory=list)
    waits: list[float] = field(default_factory=list)
    slowest: Played | None = None
    worst: Played | None = None
    harms: Counter[str] = field(default_factory=Counter)
    # By tool and measure.
    totals: dict[str, dict[str, float]] = field(default_factory=dict)

    def add(self, played: Played) -> None:
        trace = played.trace
        self.outcomes.append(trace.outcome)
        self.durations.append(_duration(played))
        self.waits.append(sum(row.wait or 0.0 for row in trace.rows))
        self.slowest = max(self.slowest or played, played, key=_duration)
        self.worst = max(self.worst or played, played, key=_severity)
        self.harms.update(name for name in ("never_answered", "misleads", "wrote_twice") if getattr(played, name))
        for tool in dict.fromkeys(row.target for row in trace.rows):
            rows, has_failed = trace.rows_for(tool), tool in played.failed_tools
            figures = {
                "attempts": len(rows),
                "waited": sum(row.wait or 0.0 for row in rows),
                "spoiled": has_failed,
                "alone": has_failed and len(played.failed_tools) == 1,
                "confirmed": any(item.tool == tool and item.status == "confirmed" for item in trace.items),
            }
            totals = self.totals.setdefault(tool, dict.fromkeys(figures, 0.0))
            for name, figure in figures.items():
                totals[name] += figure

    def odds(self) -> OwnOdds:
        assert self.slowest and self.worst
        runs = len(self.outcomes)
        harms = {name: share(self.harms[name], runs) for name in ("never_answered", "misleads", "wrote_twice")}
        return OwnOdds(
            runs=runs,
            outcomes={outcome: share(self.outcomes.count(outcome), runs) for outcome in OUTCOMES},
            misleading=harms["misleads"],
            items={
                tool: ItemOdds(literal(tool), share(int(totals["confirmed"]), runs))
                for tool, totals in self.totals.items()
            },
            tools={
                tool: ToolOdds(
                    literal(tool), *(totals[name] / runs for name in ("attempts", "waited", "spoiled", "alone"))
                )
                for tool, totals in self.totals.items()
            },
            duration=percentiles(np.array(self.durations)),
            waited=mean(np.array(self.waits)),
            slowest_seed=self.slowest.seed,
            failed_seed=self.worst.seed if any(_severity(self.worst)) else None,
            causes=[
                say(f"own_agent.odds.{name}", share=percent(each.value)) for name, each in harms.items() if each.value
            ],
            wrote_twice=harms["wrote_twice"],
            resent_write=share(0, runs),
            never_answered=harms["never_answered"],
        )


def run_own_agent(play: Callable[[int], Played], seed: int, runs: int, progress: Progress = unwatched) -> OwnRuns:
    """If `play` or `progress` raises Stopped after the first run, the runs so far."""
    batch, seeds = OwnRuns(), run_seeds(seed, runs)
    batch.add(play(seeds[0]))
    with contextlib.suppress(Stopped):
        for done, each in enumerate(seeds[1:], 1):
            progress(done / runs)
            batch.add(play(each))
    return batch


def _duration(played: Played) -> float:
    return max(played.trace.duration, HORIZON) if played.never_answered else played.trace.duration


def _severity(played: Played) -> tuple[bool, int]:
    return played.misleads or played.wrote_twice, OUTCOMES.index(played.trace.outcome)
