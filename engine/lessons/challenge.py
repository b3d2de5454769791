"""A challenge, read from its file: a broken set-up, a few controls, and goals."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import model_validator

from ..inputs import (
    InputError,
    VersionedTable,
    choice,
    name_key,
    naming,
    number,
    number_between,
    parse_toml,
    quote,
    validate,
)
from ..scenario import MAX_SECONDS, Scenario
from ..storm import Contention, Overload, make_storm
from ..text import Language, Message, literal, say
from .file_format import Name, Part, Settings, Words, list_of
from .lesson import advice_for_lessons, check_places, merged, scenario_in

MOST_CONTROLS = 5
MOST_VALUES = 8
MOST_GOALS = 4
MOST_HINTS = 5
FEWEST_RUNS, MOST_RUNS = 10, 2_000
USUAL_AGENT_RUNS, USUAL_STORM_RUNS = 200, 10

# The value that leaves a control's key out of the settings.
OFF = "off"

# What a goal can ask of one run.
AgentMeasure = Literal[
    "confirmed", "confirmed_within", "nothing_missing", "honest", "no_crash", "written_once", "calls", "seconds"
]
StormMeasure = Literal["recovers", "stays_down", "lost", "load"]
Measure = Literal[AgentMeasure, StormMeasure]

# These are figures, which must stay within a goal's `limit`. The others are true or false.
LIMITED: tuple[Measure, ...] = ("confirmed_within", "calls", "seconds", "lost", "load")

Measured = dict[Measure, float]


class Control(Part):
    """`values` go from the least to the most. `start` and `solution` are each one of them, or its name."""

    label: Words
    key: Name
    values: Annotated[tuple[Any, ...], list_of(2, MOST_VALUES)]
    names: Annotated[tuple[Words, ...], list_of(0, MOST_VALUES)] = ()
    start: Any = None
    solution: Any

    @model_validator(mode="after")
    def _can_be_shown(self) -> Self:
        if not self.key:
            raise InputError(say("input.at", key="key", problem=say("lessons.input.blank")))
        needs_names = self.names or any(isinstance(value, dict | list) for value in self.values)
        if needs_names and len(self.names) != len(self.values):
            raise InputError(say("challenges.input.names", count=len(self.values)))
        for key in ("start", "solution"):
            with naming(key):
                self.position(getattr(self, key))
        return self

    def position(self, wanted: object) -> int:
        for position, value in enumerate(self.values):
            spellings = (self.names[position].en, self.names[position].ko) if self.names else ()
            if wanted is None or wanted == value or wanted in spellings:
                return position
        allowed = tuple(map(self.name, range(len(self.values))))
        raise InputError(say("input.choice", allowed=allowed, value=quote(wanted)))

    def name(self, position: int) -> Message:
        value = self.values[position]
        if self.names:
            return self.names[position].message
        if value == OFF:
            return say("challenges.none")
        if isinstance(value, bool):
            return say("challenges.on" if value else "challenges.off")
        return say("text.message", message=value) if isinstance(value, int | float) else literal(str(value))

    def settings(self, position: int) -> dict[str, Any]:
        *tables, last = self.key.split(".")
        value = None if self.values[position] == OFF else self.values[position]
        if tables[-1:] == ["retry"] and last == "retries":
            # The screens count retries, and the settings attempts. What is no count is refused as a setting.
            last, value = "attempts", value + 1 if type(value) is int else value
        settings = {last: value}
        for table in reversed(tables):
            settings = {table: settings}
        return settings


class Goal(Part):
    """At least `share` of the runs must meet it."""

    measure: Annotated[Measure, choice(Measure)]
    limit: Annotated[float | None, number(0, MAX_SECONDS)] = None
    share: Annotated[float, number(0, 1, above=True, unit="share")] = 1

    @model_validator(mode="after")
    def _limit_fits_the_measure(self) -> Self:
        if (self.measure in LIMITED) != (self.limit is not None):
            key = "challenges.input.needs_limit" if self.limit is None else "challenges.input.no_limit"
            raise InputError(say(key, measure=self.measure))
        if self.measure == "lost":
            with naming("limit"):
                number_between(self.limit, 0, 1)
        return self

    def met_by(self, run: Measured) -> bool:
        return bool(run[self.measure]) if self.limit is None else run[self.measure] <= self.limit

    def misses_allowed(self, runs: int) -> int:
        return math.floor(round((1 - self.share) * runs, 6))

    @property
    def condition(self) -> Message:
        limit = self.limit and self.limit * (100 if self.measure == "lost" else 1)
        return say(f"challenges.measure.{self.measure}", limit=limit, count=limit)

    @property
    def text(self) -> Message:
        if self.share == 1:
            return say("challenges.goal.always", what=self.condition)
        return say("challenges.goal.mostly", what=self.condition, percent=self.share * 100)


class ChallengeFile(VersionedTable, Part):
    title: Words
    setup: Words
    hints: Annotated[tuple[Words, ...], list_of(0, MOST_HINTS)] = ()
    explanation: Words | None = None
    runs: Annotated[int | None, number(FEWEST_RUNS, MOST_RUNS, whole=True)] = None
    scenario: Settings | None = None
    storm: Settings | None = None
    controls: Annotated[tuple[Control, ...], list_of(1, MOST_CONTROLS)]
    goals: Annotated[tuple[Goal, ...], list_of(1, MOST_GOALS)]

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if (self.scenario is None) == (self.storm is None):
            raise InputError(say("challenges.input.one_kind"))
        allowed = get_args(AgentMeasure if self.storm is None else StormMeasure)
        for index, goal in enumerate(self.goals, 1):
            if goal.measure not in allowed:
                problem = say("input.choice", allowed=allowed, value=quote(goal.measure))
                raise InputError(say("input.at", key=f"goals[{index}].measure", problem=problem))
        return self


ID_PREFIX = "challenge-"
# Of all the runs of one try together, if every attempt were used.
MOST_ROWS = 100_000

# For each control, the position of the value that is chosen.
Picks = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Challenge:
    """`id` is its name in links. `digest` changes with anything that a verdict depends on."""

    id: str
    file: ChallengeFile
    digest: str

    @property
    def is_storm(self) -> bool:
        return self.file.storm is not None

    @property
    def runs(self) -> int:
        return self.file.runs or (USUAL_STORM_RUNS if self.is_storm else USUAL_AGENT_RUNS)

    @property
    def start(self) -> Picks:
        return tuple(control.position(control.start) for control in self.file.controls)

    @property
    def solution(self) -> Picks:
        return tuple(control.position(control.solution) for control in self.file.controls)

    @property
    def turned_up(self) -> Picks:
        return tuple(len(control.values) - 1 for control in self.file.controls)

    def settings(self, picks: Picks, seed: int | None = None) -> dict[str, Any]:
        settings = self.file.storm or self.file.scenario or {}
        for control, position in zip(self.file.controls, picks, strict=True):
            settings = merged(settings, control.settings(position))
        return settings if seed is None else merged(settings, {"seed": seed})

    def set_up(self, picks: Picks) -> Scenario | Overload:
        """Raises InputError, which names the picks."""
        try:
            return self._storm(picks) if self.is_storm else self.scenario(picks, "en")
        except InputError as error:
            problem = advice_for_lessons(error.message, "storm" if self.is_storm else "scenario")
            raise InputError(say("challenges.input.with_picks", picks=self.describe(picks), problem=problem)) from None

    def describe(self, picks: Picks) -> tuple[Message, ...]:
        return tuple(
            say("challenges.pick", label=control.label.message, value=control.name(position))
            for control, position in zip(self.file.controls, picks, strict=True)
        )

    def _storm(self, picks: Picks) -> Overload:
        storm = make_storm(self.settings(picks))
        if isinstance(storm, Contention):
            raise InputError(say("challenges.input.overload_only"))
        return storm

    def scenario(self, picks: Picks, language: Language) -> Scenario:
        scenario = scenario_in(language, self.settings(picks))
        if self.runs * scenario.worst_case_rows() > MOST_ROWS:
            problem = say("lessons.check.too_many_runs", most=MOST_ROWS // scenario.worst_case_rows())
            raise InputError(say("input.at", key="runs", problem=problem))
        return scenario


def is_challenge(data: Mapping[str, Any]) -> bool:
    """By the keys that no lesson has, also in the singular, so that a slip is told in a challenge's terms."""
    return any(name_key(key).removesuffix("s") in ("control", "goal") for key in data)


def parse_challenge(name: str, content: bytes | str) -> Challenge:
    """Raises InputError. Nothing is run, but every value of every control is tried in the settings."""
    data = parse_toml(content)
    check_places(data, ChallengeFile.model_fields.keys())
    file = validate(ChallengeFile, data)
    judged = repr(
        (file.runs, file.scenario, file.storm, file.goals, [(each.key, each.values) for each in file.controls])
    )
    digest = hashlib.sha256(judged.encode()).hexdigest()[:12]
    challenge = Challenge(ID_PREFIX + name.removeprefix(ID_PREFIX), file, digest)
    start = challenge.start
    one_changed = (
        (*start[:index], position, *start[index + 1 :])
        for index, control in enumerate(file.controls)
        for position in range(len(control.values))
    )
    for picks in dict.fromkeys([start, *one_changed, challenge.solution, challenge.turned_up]):
        challenge.set_up(picks)
    return challenge
