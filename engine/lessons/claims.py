"""Holds a lesson to what it says: its claims against the real runs, and its code against what that prints.

The same readings fill the table beside the lesson's answer. A lesson with `odds_runs` also shows how often at least one
of several workers fails, by the formula and counted over real runs.
"""

import contextlib
import logging
import math
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ..agent import Agent, run
from ..inputs import InputError, quote, unknown_name
from ..lab import runs_of
from ..scenario import ROLE_POLICY
from ..simulation import chance_of_failing
from ..storm import PAGE_ATTEMPTS, Contention, WorkLimit, history_to_draw, make_storm, race_to_draw, storm_figures
from ..text import LANGUAGES, Language, Message, catalogue, figure, render, say
from ..trace import log_lines
from ..views import trace_as_json
from .file_format import Claim, Expectation, Snippet, Take
from .lesson import Lesson, Side
from .running_code import run_snippet


def _reading(claim: Claim, side: Side, language: Language = "en") -> list[Any]:
    """The values that the claim points at, without nulls. Raises InputError if it points at nothing."""
    name, *keys = claim.read.split(".")
    english, values = _entries(_results(side, "en"), name), _entries(_results(side, language), name)
    # `where` is written against the English results, and picks the same entries in any language.
    values = [value for value, entry in zip(values, english, strict=True) if _matches(entry, claim.where)]
    for key in keys:
        values = [found for value in values for found in _entries(value, key)]
    return _taken(claim.take, values) if claim.take else values


def _results(side: Side, language: Language) -> dict[str, Any]:
    return _worked_out(side, "en" if side.is_storm else language)


@lru_cache(maxsize=128)
def _worked_out(side: Side, language: Language) -> dict[str, Any]:
    """What `storm --json` or `run --json` prints; for a run, also its log."""
    if side.is_storm:
        return storm_figures(side.settings)
    trace = run(side.scenario(language), listener=None)
    log = [
        {"time": line.time, "level": logging.getLevelName(line.level), "text": render(line.message, language)}
        for line in log_lines(trace)
    ]
    return trace_as_json(trace) | {"log": log}


def _entries(table: object, key: str) -> list[Any]:
    if not isinstance(table, dict):
        raise InputError(say("lessons.check.no_parts", name=quote(key)))
    if key not in table:
        raise InputError(unknown_name("input.unknown_key", key, table))
    value = table[key]
    return [entry for entry in (value if isinstance(value, list) else [value]) if entry is not None]


def _matches(entry: object, where: Mapping[str, Expectation]) -> bool:
    return all(expected.met_by(_entries(entry, key)) for key, expected in where.items())


def _taken(take: Take, values: list[Any]) -> list[Any]:
    if take == "count":
        return [len(values)]
    if take in ("first", "last"):
        return values[:1] if take == "first" else values[-1:]
    if not all(isinstance(value, int | float) for value in values):
        raise InputError(say("lessons.check.not_numbers", take=take))
    if take == "sum":
        return [sum(values)]
    return sorted(values, reverse=take == "max")[:1]


MOST_VALUES = 12

# Where the words for a key's values are.
_WORDED = {"outcome": "names.outcome", "attempts.outcome": "names.row", "items.status": "lessons.value"}


class Compared(NamedTuple):
    label: Message
    left: str
    right: str


def comparison(lesson: Lesson, language: Language) -> list[Compared]:
    """A claim that cannot be read has no row; `claim_failures` says why."""
    rows = []
    for claim in lesson.file.claims:
        if claim.label:
            with contextlib.suppress(InputError):
                rows.append(Compared(claim.label.message, *(_cell(claim, side, language) for side in lesson.sides)))
    return rows


def _cell(claim: Claim, side: Side, language: Language) -> str:
    values = _reading(claim, side, language)
    texts = [_text(value, claim, language) for value in values[:MOST_VALUES]] + ["…"] * (len(values) > MOST_VALUES)
    cell = " · ".join(texts) or render(say("lessons.value.nothing"), language)
    storm = make_storm(side.settings) if side.is_storm else None
    if isinstance(storm, Contention) and storm.trials > 1 and claim.read in ("calls", "duration"):
        return render(say("lessons.value.mean", value=cell, trials=storm.trials), language)
    return cell


def _text(value: object, claim: Claim, language: Language) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{value:.1%}" if claim.read == "success_rate" and not claim.take else figure(value)
    return catalogue(language).get(f"{_WORDED.get(claim.read)}.{value}", str(value) or '""')


MOST_ROWS = 500_000
STANDARD_ERRORS = 4

_ONE_AT_A_TIME = threading.Lock()
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class WorkerOdds(NamedTuple):
    """`chances` has each worker's own chance of failing; `counted` is the runs in which any of them did."""

    chances: tuple[float, ...]
    counted: int
    runs: int

    @property
    def by_formula(self) -> float:
        return 1 - math.prod(1 - chance for chance in self.chances)

    @property
    def formula(self) -> str:
        """Such as 1 − 0.9⁴, or 1 − 0.9 × 0.8."""
        survivals = Counter(figure(1 - chance) for chance in self.chances)
        powers = (base + (str(count).translate(_RAISED) if count > 1 else "") for base, count in survivals.items())
        return f"1 − {' × '.join(powers)}"

    @property
    def share(self) -> float:
        return self.counted / self.runs

    @property
    def agrees(self) -> bool:
        standard_error = math.sqrt(self.by_formula * (1 - self.by_formula) / self.runs)
        return abs(self.share - self.by_formula) <= STANDARD_ERRORS * standard_error + 1 / self.runs


def worker_odds(side: Side, runs: int) -> list[WorkerOdds]:
    """For the first worker, the first two, and so on, over the seeds from 0. Raises InputError."""
    # A whole class asks at once. The first makes the runs, and the rest get the count.
    with _ONE_AT_A_TIME:
        return _counted(side, runs)


@lru_cache(maxsize=32)
def _counted(side: Side, runs: int) -> list[WorkerOdds]:
    scenario = side.scenario("en")
    if runs * scenario.worst_case_rows() > MOST_ROWS:
        raise InputError(say("lessons.check.too_many_runs", most=MOST_ROWS // scenario.worst_case_rows()))
    agent = Agent(scenario)
    workers, chances = list(agent.reading.tasks), []
    for name in workers:
        worker = scenario.worker(name)
        policy, stop = worker.retry.over(ROLE_POLICY), scenario.defences.stop_on_permanent
        if (chance := chance_of_failing(worker.faults, policy, stop_on_permanent=stop)) is None:
            raise InputError(say("lessons.check.no_formula", worker=name))
        chances.append(chance)
    results = runs_of(scenario, range(runs))

    def of_first(count: int) -> WorkerOdds:
        any_failed = results.each(lambda result: not result.failed_workers.isdisjoint(workers[:count]))
        return WorkerOdds(tuple(chances[:count]), int(any_failed.sum()), runs)

    return [of_first(count) for count in range(1, len(workers) + 1)]


def failures(lesson: Lesson) -> list[Message]:
    """A sentence for each thing that the lesson says and that is not so."""
    found = [*_drawing_failures(lesson), *claim_failures(lesson), *odds_failures(lesson)]
    for language in LANGUAGES:
        if lesson.file.code:
            found += [failure for failure in code_failures(lesson.file.code, language) if failure not in found]
    return found


def _drawing_failures(lesson: Lesson) -> Iterator[Message]:
    """A storm that the command line can run may still be too much for the page."""
    for side in lesson.sides:
        if side.is_storm:
            storm, work_limit = make_storm(side.settings), WorkLimit(PAGE_ATTEMPTS)
            try:
                race_to_draw(storm, work_limit) if isinstance(storm, Contention) else history_to_draw(storm, work_limit)
            except InputError as error:
                yield say("lessons.check.not_drawn", side=side.name, problem=error.message)


def claim_failures(lesson: Lesson) -> Iterator[Message]:
    for number, claim in enumerate(lesson.file.claims, 1):
        for side, expected in zip(lesson.sides, (claim.left, claim.right), strict=True):
            try:
                found = _reading(claim, side)
            except InputError as error:
                yield say("input.at", key=f"claims[{number}]", problem=error.message)
                break
            if expected and not expected.met_by(found):
                problem = say("lessons.check.untrue", read=claim.read, expected=str(expected), found=quote(found))
                yield say("input.at", key=f"claims[{number}].{side.name}", problem=problem)


def odds_failures(lesson: Lesson) -> Iterator[Message]:
    if not lesson.file.odds_runs:
        return
    try:
        table = worker_odds(lesson.sides[-1], lesson.file.odds_runs)
    except InputError as error:
        yield say("input.at", key="odds_runs", problem=error.message)
        return
    if not all(odds.agrees for odds in table):
        yield say("input.at", key="odds_runs", problem=say("lessons.check.odds_differ"))


def code_failures(snippet: Snippet, language: Language) -> Iterator[Message]:
    """Each of `prints` must come in the output, after the one before it."""
    rest, problem = run_snippet(snippet, language)
    if problem:
        yield say("lessons.check.code", problem=problem, last_line=quote(rest.rpartition("\n")[2]))
        return
    for promised in snippet.prints:
        text = snippet.translated(promised, language)
        if text in rest:
            rest = rest.partition(text)[2]
        else:
            yield say("input.at", key="code.prints", problem=say("lessons.check.not_printed", text=quote(text)))
