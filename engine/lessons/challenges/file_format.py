"""The tables of a challenge file."""

import math
from typing import Annotated, Any, Self, get_args

from pydantic import model_validator

from ...inputs import InputError, VersionedTable, choice, naming, number, number_between, quote
from ...scenario import MAX_SECONDS
from ...text import Message, literal, say
from ..file_format import Name, Part, Settings, Words, list_of
from .measures import LIMITED, AgentMeasure, Measure, Measured, StormMeasure

MOST_CONTROLS = 5
MOST_VALUES = 8
MOST_GOALS = 4
MOST_HINTS = 5
FEWEST_RUNS, MOST_RUNS = 10, 2_000
USUAL_AGENT_RUNS, USUAL_STORM_RUNS = 200, 10

# The value that leaves a control's key out of the settings.
OFF = "off"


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
        settings = {last: None if self.values[position] == OFF else self.values[position]}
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
