"""What many runs of the agent come to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

import numpy as np

from ..simulation import Estimate, Percentiles, mean, percentiles, share
from ..stories import friendly_name
from ..text import Message, say
from ..trace import Outcome
from .runs import AgentRuns
from .wording import percent, percent_range

OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
BINS = 40
MOST_CAUSES = 4


class ItemOdds(NamedTuple):
    """`stale` is the share of runs that gave the item from a saved copy."""

    label: Message
    confirmed: Estimate
    stale: float = 0.0

    @property
    def missing(self) -> float:
        return round(1 - self.confirmed.value - self.stale, 12) or 0.0


class ToolOdds(NamedTuple):
    """`spoiled` is the share of runs that lost their complete answer with this tool failing; `alone`, no other."""

    label: Message
    attempts_per_run: float
    waited_per_run: float
    spoiled: float
    spoiled_alone: float


class Bin(NamedTuple):
    start: float
    end: float
    outcome: Outcome
    runs: int


@dataclass(frozen=True, slots=True)
class Odds:
    """`failed_seed` opens a run with the worst outcome that occurred, and is None if all were complete.

    `causes` says why answers fell short, the commonest first.
    """

    runs: int
    outcomes: dict[Outcome, Estimate]
    misleading: Estimate
    items: dict[str, ItemOdds]
    tools: dict[str, ToolOdds]
    duration: Percentiles
    waited: Estimate
    slowest_seed: int
    failed_seed: int | None
    causes: list[Message]
    wrote_twice: Estimate
    resent_write: Estimate

    @property
    def costliest_tool(self) -> str | None:
        name = max(self.tools, key=lambda name: (self.tools[name].spoiled, self.tools[name].spoiled_alone))
        return name if self.tools[name].spoiled else None

    def blame(self) -> Message:
        if self.costliest_tool is None:
            return say("lab.blame.nothing_lost" if self.failed_seed is None else "lab.blame.no_tool")
        tool = self.tools[self.costliest_tool]
        return say("lab.blame.tool", tool=tool.label, share=percent(tool.spoiled), alone=percent(tool.spoiled_alone))

    def details(self) -> list[Message]:
        resent = self.resent_write.value
        return [*self.causes, *([say("lab.odds.runs_resent", share=percent(resent))] if resent else [])]

    def item_table(self) -> tuple[list[Message], list[list[Message | str]]]:
        """Headings and rows. Without a saved copy, what is not confirmed is missing, and needs no column."""
        has_stale = any(item.stale for item in self.items.values())
        names = ("subject", "fresh", "interval", "stale", "missing") if has_stale else ("item", "share", "interval")
        rows: list[list[Message | str]] = [
            [
                item.label,
                percent(item.confirmed.value),
                percent_range(item.confirmed.low, item.confirmed.high),
                *((percent(item.stale), percent(item.missing)) if has_stale else ()),
            ]
            for item in self.items.values()
        ]
        return [say(f"lab.column.{name}") for name in names], rows

    def as_json(self) -> dict[str, Any]:
        return {
            "runs": self.runs,
            "outcomes": {outcome: odds.value for outcome, odds in self.outcomes.items()},
            "items": {item: odds.confirmed.value for item, odds in self.items.items()},
            "stale": {item: odds.stale for item, odds in self.items.items()},
            "missing": {item: odds.missing for item, odds in self.items.items()},
            "intervals": {
                "outcomes": {outcome: [odds.low, odds.high] for outcome, odds in self.outcomes.items()},
                "items": {item: [odds.confirmed.low, odds.confirmed.high] for item, odds in self.items.items()},
            },
            "misleading": self.misleading.value,
            "wrote_twice": self.wrote_twice.value,
            "resent_write": self.resent_write.value,
            "tools": {
                name: {key: value for key, value in tool._asdict().items() if key != "label"}
                for name, tool in self.tools.items()
            },
            "costliest_tool": self.costliest_tool,
            "duration": self.duration._asdict(),
            "waited_per_run": self.waited.value,
            "slowest_seed": self.slowest_seed,
            "failed_seed": self.failed_seed,
        }


def odds_of(batch: AgentRuns) -> Odds:
    runs, durations = len(batch), np.array(batch.durations)
    tools, lookups = batch.agent.story.tools, batch.agent.reading.lookups
    counts = {outcome: batch.outcomes.count(outcome) for outcome in OUTCOMES}
    worst = next(outcome for outcome in reversed(OUTCOMES) if counts[outcome])
    return Odds(
        runs=runs,
        outcomes={outcome: share(count, runs) for outcome, count in counts.items()},
        misleading=share(sum(batch.misleading), runs),
        items={
            tool.item: ItemOdds(
                (lookups[name].label if name in lookups else None) or tool.item_label,
                share(batch.confirmed[name], runs),
                batch.stale[name] / runs,
            )
            for name, tool in tools.items()
            if name in batch.asked
        },
        tools={
            name: ToolOdds(
                tool.label,
                batch.attempts_at[name] / runs,
                batch.waited_at[name] / runs,
                batch.spoiled[name] / runs,
                batch.spoiled_alone[name] / runs,
            )
            for name, tool in tools.items()
        },
        duration=percentiles(durations),
        waited=mean(np.array(batch.waits)),
        slowest_seed=batch.seeds[int(durations.argmax())],
        failed_seed=None if worst == "complete" else batch.seeds[batch.outcomes.index(worst)],
        causes=_causes(batch),
        wrote_twice=share(sum(batch.wrote_twice), runs),
        resent_write=share(sum(batch.resent_write), runs),
    )


def _causes(batch: AgentRuns) -> list[Message]:
    counts = Counter({(target, cause): count for target, each in batch.causes.items() for cause, count in each.items()})
    return [
        say(
            "lab.cause.line",
            who=friendly_name(batch.agent.story, *target),
            share=percent(count / len(batch)),
            cause=cause.message,
        )
        for (target, cause), count in counts.most_common(MOST_CAUSES)
    ]


def time_histogram(seconds: Sequence[float], ended: Sequence[Outcome]) -> list[Bin]:
    durations, outcomes = np.array(seconds), np.array(ended)
    edges = np.linspace(0, durations.max() * 1.02 or 1, BINS + 1)
    return [
        Bin(float(edges[index]), float(edges[index + 1]), outcome, int(runs))
        for outcome in OUTCOMES
        for index, runs in enumerate(np.histogram(durations[outcomes == outcome], edges)[0])
        if runs
    ]
