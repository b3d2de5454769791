"""The odds for people who do not read tables of percentiles: as 100 marks, and as so many questions a day."""

import contextlib
import math
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from ..inputs import InputError
from ..scenario import MAX_ATTEMPTS, MAX_SECONDS, FaultSettings, Scenario
from ..scenario import Path as SettingPath
from ..simulation import NOTICEABLE, Progress, Stopped, chance_too_slow, share, unwatched
from ..stories import story_of
from ..text import Language, Message, say
from ..views import Templates
from .comparison import backups_for, failing_tools
from .patterns import runs_of
from .runs import Result, Runs
from .wording import percent

Mark = Literal["whole", "partial", "misled", "nothing"]
MARKS: tuple[Mark, ...] = get_args(Mark)

# With 40,000 runs a share is right to half a mark, 95 times in 100, and rounding takes the other half.
RUNS = 40_000
# Where the agent must play every run, this many keep a share within one mark in a quarter of the time.
ENOUGH_RUNS = 10_000
# The attempts that the agent may play while a slider waits: about 150 ms.
QUICK_ATTEMPTS = 1_200
MOST_REMEMBERED = 256

MOST_QUESTIONS = 100_000_000
MORE_RETRIES = 2
# How often a system fails, as somebody who does not program would say it. Each is a `failure_probability`.
FREQUENCIES = {"never": 0.0, "rarely": 0.001, "sometimes": 0.01, "often": 0.1, "very_often": 0.3, "half": 0.5}

_TEMPLATES = Templates(Path(__file__).parent / "templates")
ODDS_CSS = _TEMPLATES.asset("odds.css")


def frequency_words(probability: float) -> Message:
    name = next((name for name, value in FREQUENCIES.items() if value == probability), "other")
    return say(f"odds.frequency.{name}", share=percent(probability))


@dataclass(frozen=True, eq=False)
class Hundred:
    """Of many who ask. `ended` has the place in MARKS of each run, from seed 0. `calls` is attempts a run.

    `wrote_twice` and `resent_write` are shares. If it `is_staged`, some failure hits every run and not by chance.
    """

    ended: NDArray[np.uint8] = field(repr=False)
    slowest: float
    calls: float
    wrote_twice: float
    resent_write: float
    is_staged: bool

    @property
    def runs(self) -> int:
        return len(self.ended)

    @cached_property
    def tally(self) -> dict[Mark, int]:
        return {mark: int(np.count_nonzero(self.ended == place)) for place, mark in enumerate(MARKS)}

    @property
    def counts(self) -> dict[Mark, int]:
        return self.out_of(100)

    @cached_property
    def margin(self) -> int:
        """In marks, by the 95% interval."""
        estimates = [share(count, self.runs) for count in self.tally.values()]
        return math.ceil(100 * max(max(high - value, value - low) for value, low, high in estimates))

    @property
    def is_rough(self) -> bool:
        return self.margin > 1

    def out_of(self, total: int) -> dict[Mark, int]:
        """Whole numbers that add up to `total`. What rounding down leaves over goes to the largest remainders."""
        parts = {mark: divmod(count * total, self.runs) for mark, count in self.tally.items()}
        left_over = total - sum(whole for whole, _ in parts.values())
        rounded_up = sorted(MARKS, key=lambda mark: -parts[mark][1])[:left_over]
        return {mark: whole + (mark in rounded_up) for mark, (whole, _) in parts.items()}

    def seeds(self, mark: Mark) -> list[int]:
        """Of the first hundred runs that end this way."""
        return [int(seed) for seed in np.flatnonzero(self.ended == MARKS.index(mark))[:100]]


def mark_of(result: Result) -> Mark:
    if result.misleading:
        return "misled"
    return "whole" if result.outcome == "complete" else "partial" if result.outcome == "partial" else "nothing"


# By scenario, the oldest first. A rough count gives way to a thorough one, which an `lru_cache` would not allow.
_remembered: dict[str, Hundred] = {}
_remembering = threading.Lock()


def hundred(scenario: Scenario, *, thorough: bool = False, progress: Progress = unwatched) -> Hundred:
    """The scenario's own seed plays no part, so watching one of the runs leaves the marks as they are.

    Where the agent must play the runs one by one, the count `is_rough` unless it is `thorough`, which takes seconds.
    Raises InputError where any figure would be a guess.
    """
    marks = already_counted(scenario)
    if marks is None or (thorough and marks.is_rough):
        marks = _counted(scenario, ENOUGH_RUNS if thorough else 1, progress)
        with _remembering:
            _remembered[_key(scenario)] = marks
            if len(_remembered) > MOST_REMEMBERED:
                del _remembered[next(iter(_remembered))]
    return marks


def already_counted(scenario: Scenario) -> Hundred | None:
    """What `hundred` would give without any work."""
    return _remembered.get(_key(scenario))


def _key(scenario: Scenario) -> str:
    """The language matters only to how a typed question is read."""
    ignored = {"seed"} if scenario.question else {"seed", "language"}
    return scenario.model_dump_json(exclude=ignored, exclude_defaults=True)


def _counted(scenario: Scenario, least_runs: int, progress: Progress) -> Hundred:
    """The budget is in runs played and not in seconds, so that every server gives the same marks."""
    targets = len(scenario.tool_names) + len(scenario.team) + 2
    budget, is_enough = QUICK_ATTEMPTS // targets, False

    def until_enough(done: float) -> None:
        nonlocal budget, is_enough
        progress(min(1, done * RUNS / least_runs))
        budget -= 1
        is_enough = done == 1 or (budget <= 0 and round(done * RUNS) >= least_runs)
        if is_enough:
            raise Stopped

    runs = runs_of(scenario, range(RUNS), until_enough)
    if not is_enough:
        raise Stopped
    return _as_hundred(runs, scenario)


def _as_hundred(runs: Runs, scenario: Scenario) -> Hundred:
    sources = [*scenario.tools.values(), *(tool.backup for tool in scenario.tools.values() if tool.backup)]
    roles = [scenario.planner, scenario.synthesizer, *scenario.workers.values()]
    return Hundred(
        ended=runs.each(lambda result: MARKS.index(mark_of(result))).astype(np.uint8),
        slowest=float(np.max(runs.durations)),
        calls=float(np.mean(runs.attempts)),
        wrote_twice=float(runs.each(lambda result: result.wrote_twice).mean()),
        resent_write=float(runs.each(lambda result: result.resent_write).mean()),
        is_staged=any(map(_is_staged, (*sources, *roles))),
    )


def _is_staged(settings: FaultSettings) -> bool:
    return bool(set(settings.script) - {"ok"} or settings.outage or settings.failure_probability == 1)


def hundred_html(marks: Hundred, language: Language, before: Hundred | None = None) -> str:
    """A mark's `data-seed` is a run that ends that way."""
    seeds = {mark: marks.seeds(mark) for mark in MARKS}
    return _TEMPLATES.fill(
        "hundred.html",
        language,
        marks=marks,
        before=before,
        counts=marks.counts,
        counts_before=before.counts if before else None,
        seeds=seeds,
        seed_of_each={mark: list(islice(cycle(seeds[mark]), count)) for mark, count in marks.counts.items()},
        margin=max(marks.margin, before.margin if before else 0),
    )


class Option(NamedTuple):
    """A row of the table. Its scenario has the seed of the run to watch."""

    name: str
    scenario: Scenario
    marks: Hundred


class HowOften(NamedTuple):
    questions: int
    options: list[Option]
    notes: list[Message]

    @property
    def is_rough(self) -> bool:
        return any(option.marks.is_rough for option in self.options)


def how_often(scenario: Scenario, questions: int, *, thorough: bool = False) -> HowOften:
    """So many questions a day as it is, and with more patience or a backup where those apply."""
    if not 1 <= questions <= MOST_QUESTIONS:
        raise InputError(say("odds.table.questions_range", most=MOST_QUESTIONS))
    scenarios = options_for(scenario)
    marks = {name: hundred(each, thorough=thorough) for name, each in scenarios.items()}
    seed = _telling_seed(list(marks.values()))
    options = [Option(name, each.model_copy(update={"seed": seed}), marks[name]) for name, each in scenarios.items()]
    return HowOften(questions, options, list(_notes(scenario, marks)))


def options_for(scenario: Scenario) -> dict[str, Scenario]:
    """The table's rows, by name."""
    scenarios = {"as_it_is": scenario}
    for name, changes in (("patience", _more_patience(scenario)), ("backup", _backups(scenario))):
        if changes:
            with contextlib.suppress(InputError):  # Past the limits of a scenario, there is no such row.
                scenarios[name] = scenario.changed(changes)
    return scenarios


def how_often_html(table: HowOften, language: Language, *, watch: bool = True) -> str:
    """A button's `data-watch` is its option's name. A count's `data-each` is that count for one question."""
    shows_twice = any(option.marks.wrote_twice for option in table.options)
    return _TEMPLATES.fill("how_often.html", language, table=table, watch=watch, shows_twice=shows_twice)


def _more_patience(scenario: Scenario) -> dict[SettingPath, object]:
    """More retries, and more time where a limit would cut them short. A write that could happen twice gets neither."""
    changes: dict[SettingPath, object] = {}
    tools = story_of(scenario).tools
    for name, settings in failing_tools(scenario).items():
        if tools[name].writes and not scenario.defences.idempotency_keys:
            continue
        policy = scenario.tool_policy(name)
        retry: dict[str, float] = {"attempts": min(MAX_ATTEMPTS, policy.attempts + MORE_RETRIES)}
        if policy.deadline:
            retry["deadline"] = min(MAX_SECONDS, 2 * policy.deadline)
        if policy.timeout and chance_too_slow(settings.faults.good_latency, policy.timeout) >= NOTICEABLE:
            retry["timeout"] = min(MAX_SECONDS, 2 * policy.timeout)
        if settings.retry_after and settings.retry_after > policy.max_delay:
            retry["max_delay"] = settings.retry_after
        changes |= {("tools", name, "retry", key): value for key, value in retry.items()}
    return changes


def _backups(scenario: Scenario) -> dict[SettingPath, object]:
    """Only for lookups: a second system cannot take a booking in the first one's place."""
    tools = story_of(scenario).tools
    backups = {name: backup for name, backup in backups_for(scenario).items() if not tools[name].writes}
    for backup in backups.values():
        if backup.get("failure_probability") == 1:
            # A system that always fails is down for the sake of the story. Its backup is not.
            del backup["failure_probability"]
    return {("tools", name, "backup"): backup for name, backup in backups.items()}


def _telling_seed(options: list[Hundred]) -> int:
    """The first run that falls short as it is, and that the most of the changes put right."""
    runs = min(marks.runs for marks in options)
    as_it_is, *changed = (marks.ended[:runs] == MARKS.index("whole") for marks in options)
    return int(np.argmax(~as_it_is * (1 + sum(changed))))


def _notes(scenario: Scenario, marks: Mapping[str, Hundred]) -> Iterator[Message]:
    """Whose figures these are, and what they take for granted."""
    now, tools = marks["as_it_is"], story_of(scenario).tools
    if now.is_staged:
        yield say("odds.note.staged")
    is_fitted = any(tool.sample for tool in scenario.tools.values())
    whose = "fitted" if is_fitted else "own" if scenario.story == "custom" else "example"
    yield say(f"odds.note.{whose}", runs=min(each.runs for each in marks.values()))
    if (margin := max(each.margin for each in marks.values())) > 1:
        yield say("odds.note.rough", margin=margin)
    if any(0 < tool.failure_probability < 1 and not tool.all_outages for tool in scenario.tools.values()):
        yield say("odds.note.by_chance")
    if "patience" in marks:
        yield say("odds.note.patience", count=MORE_RETRIES)
    if "backup" in marks:
        yield say("odds.note.backup")
    if writers := tuple(tool.label for tool in tools.values() if tool.writes):
        resent = max(each.resent_write for each in marks.values())
        kind = "no_keys" if not scenario.defences.idempotency_keys else "keys_relied_on" if resent else "keys"
        yield say(f"odds.note.{kind}", systems=writers, share=percent(round(resent, 3) or resent))
