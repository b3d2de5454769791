"""What many runs of an agent come to: as figures, as sentences and as CSV, whose headings have no language."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

import numpy as np

from ..simulation import Estimate, Percentiles, mean, percentiles, share
from ..stories import Story, friendly_name
from ..text import Message, literal, say, to_csv
from ..trace import Layer, Outcome
from .runs import Cause, Result, Runs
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


def odds_of(batch: Runs) -> Odds:
    runs, tally, durations = len(batch), batch.tally(), np.array(batch.durations)

    def count(holds: Callable[[Result], bool]) -> int:
        return sum(times for result, times in tally.items() if holds(result))

    def item_odds(tool: str, label: Message) -> ItemOdds:
        confirmed = share(count(lambda result: tool in result.confirmed), runs)
        return ItemOdds(label, confirmed, count(lambda result: tool in result.stale) / runs)

    def tool_odds(tool: str, label: Message) -> ToolOdds:
        spoiled, alone = count(lambda result: tool in result.culprits), count(lambda result: result.culprits == {tool})
        attempts, waited = batch.attempts_at.get(tool, 0), batch.waited_at.get(tool, 0)
        return ToolOdds(label, attempts / runs, waited / runs, spoiled / runs, alone / runs)

    outcomes: Counter[Outcome] = Counter()
    for result, times in tally.items():
        outcomes[result.outcome] += times
    worst = max(outcomes, key=OUTCOMES.index)
    first_of_the_worst = int(batch.each(lambda result: result.outcome == worst).argmax())
    return Odds(
        runs=runs,
        outcomes={outcome: share(outcomes[outcome], runs) for outcome in OUTCOMES},
        misleading=share(count(lambda result: result.misleading), runs),
        items={item: item_odds(tool, label) for item, tool, label in _items(batch, tally)},
        tools={tool: tool_odds(tool, label) for tool, label in _tools(batch).items()},
        duration=percentiles(durations),
        waited=mean(np.array(batch.waits)),
        slowest_seed=batch.seeds[int(durations.argmax())],
        failed_seed=None if worst == "complete" else batch.seeds[first_of_the_worst],
        causes=_causes(batch.agent.story, tally) if batch.agent else [],
        wrote_twice=share(count(lambda result: result.wrote_twice), runs),
        resent_write=share(count(lambda result: result.resent_write), runs),
    )


def _tools(batch: Runs) -> dict[str, Message]:
    if batch.agent is None:
        return {tool: literal(tool) for tool in batch.attempts_at}
    return {name: tool.label for name, tool in batch.agent.story.tools.items()}


def _items(batch: Runs, results: Iterable[Result]) -> list[tuple[str, str, Message]]:
    """Each item with its tool and its label. In somebody's own agent, a tool stands for its item."""
    if batch.agent is None:
        return [(tool, tool, label) for tool, label in _tools(batch).items()]
    story, reading = batch.agent.story, batch.agent.reading
    # A crash leaves no items, so those that the question calls for count too.
    asked = {tool for worker in reading.tasks for tool in story.team[worker]}.union(*(each.asked for each in results))
    return [
        (tool.item, name, reading.lookup(name).label or tool.item_label)
        for name, tool in story.tools.items()
        if name in asked
    ]


def _causes(story: Story, tally: dict[Result, int]) -> list[Message]:
    counts: Counter[tuple[Layer, str, Cause]] = Counter()
    for result, times in tally.items():
        counts.update(dict.fromkeys(result.causes, times))
    runs = sum(tally.values())
    return [
        say("lab.cause.line", who=friendly_name(story, layer, name), share=percent(count / runs), cause=cause.message)
        for (layer, name, cause), count in counts.most_common(MOST_CAUSES)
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


def runs_csv(batch: Runs) -> bytes:
    attempts, misleading = map(int, batch.attempts), batch.each(lambda result: int(result.misleading)).tolist()
    rows = zip(batch.seeds, batch.outcomes, batch.durations, attempts, batch.waits, misleading, strict=False)
    return to_csv(("seed", "outcome", "duration_s", "tool_attempts", "waited_s", "misleading"), rows)


def odds_csv(odds: Odds) -> bytes:
    rows: list[tuple[object, ...]] = [("runs", None, odds.runs, None, None)]
    shares: dict[str, dict[str, Estimate]] = {
        "outcome_share": {str(outcome): share for outcome, share in odds.outcomes.items()},
        "misleading_share": {"": odds.misleading},
        "item_share": {name: item.confirmed for name, item in odds.items.items()},
        "waited_s_per_run": {"": odds.waited},
        "wrote_twice_share": {"": odds.wrote_twice},
        "resent_write_share": {"": odds.resent_write},
    }
    rows += [(measure, name, *value) for measure, values in shares.items() for name, value in values.items()]
    for name, item in odds.items.items():
        rows += [
            ("item_stale_share", name, item.stale, None, None),
            ("item_missing_share", name, item.missing, None, None),
        ]
    rows += [("duration_s", name, value, None, None) for name, value in odds.duration._asdict().items()]
    for name, tool in odds.tools.items():
        measures = {
            "tool_attempts_per_run": tool.attempts_per_run,
            "tool_waited_s_per_run": tool.waited_per_run,
            "tool_spoiled_share": tool.spoiled,
        }
        rows += [(measure, name, value, None, None) for measure, value in measures.items()]
    return to_csv(("measure", "of", "value", "low_95", "high_95"), rows)
