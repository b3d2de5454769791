"""A challenge, read from its file."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...inputs import InputError, name_key, parse_toml, validate
from ...scenario import Scenario
from ...storm import Contention, Overload, make_storm
from ...text import Language, Message, say
from ..misplaced import advice_for_lessons, check_places
from ..settings import merged, scenario_in
from .file_format import USUAL_AGENT_RUNS, USUAL_STORM_RUNS, ChallengeFile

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
