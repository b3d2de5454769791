"""A storm file: one of two models, and its settings. The starting points' titles are under storm.preset."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, get_args

import tomli_w

from ..inputs import InputError, SettingsTable, VersionedTable, choice, name_key, number, validate
from ..resilience import Jitter, Policy
from ..scenario import (
    MAX_ATTEMPTS,
    MAX_MULTIPLIER,
    MAX_SECONDS,
    TOOL_POLICY,
    Outage,
    PositiveSeconds,
    Probability,
    RetrySettings,
    Seconds,
    Seed,
)
from ..text import say

MAX_CLIENTS = 10_000
MAX_TRIALS = 100_000
MAX_RATE = 1_000_000
MAX_COUNT = 1_000_000
SHORTEST_BREAK = 0.1

Model = Literal["contention", "overload"]
Cure = Literal["backoff", "budget", "breaker", "queue_limit"]
CURES: tuple[Cure, ...] = get_args(Cure)

Rate = Annotated[float, number(0, MAX_RATE, above=True)]
Period = Annotated[float, number(SHORTEST_BREAK, MAX_SECONDS, unit="seconds")]


class Waits(SettingsTable):
    """The part of a retry policy that says how long to wait."""

    base_delay: Seconds = TOOL_POLICY.base_delay
    multiplier: Annotated[float, number(1, MAX_MULTIPLIER)] = TOOL_POLICY.multiplier
    max_delay: Seconds = TOOL_POLICY.max_delay
    jitter: Annotated[Jitter, choice(Jitter)] = TOOL_POLICY.jitter

    def over(self, policy: Policy) -> Policy:
        return replace(policy, **{key: getattr(self, key) for key in Waits.model_fields})


class EndlessRetry(Waits):
    """A whole `[retry]` table may be pasted in. Its limits are checked and kept, but not used."""

    attempts: Annotated[int | None, number(1, MAX_ATTEMPTS, whole=True)] = None
    timeout: PositiveSeconds | None = None
    deadline: PositiveSeconds | None = None

    @property
    def unused(self) -> tuple[str, ...]:
        return tuple(key for key, value in self if key not in Waits.model_fields and value is not None)


class Backoff(Waits):
    base_delay: Seconds = 1
    jitter: Annotated[Jitter, choice(Jitter)] = "full"


class BudgetSettings(SettingsTable):
    ratio: Annotated[float, number(0, MAX_ATTEMPTS)] = 0.1
    tokens: Annotated[float, number(0, MAX_COUNT)] = 10


class BreakerSettings(SettingsTable):
    failure_ratio: Annotated[float, number(0, 1, above=True, unit="share")] = 0.5
    window: Period = 5
    min_attempts: Annotated[int, number(1, MAX_COUNT, whole=True)] = 20
    open_for: Period = 5


class _Heading(VersionedTable):
    model: Annotated[Model | None, choice(Model)] = None

    def to_dict(self) -> dict[str, Any]:
        """Defaults are written out too, so that the file means the same whatever they become."""
        return self.model_dump(mode="json", exclude_none=True)


class Contention(_Heading):
    clients: Annotated[int, number(1, MAX_CLIENTS, whole=True)] = 100
    trials: Annotated[int, number(1, MAX_TRIALS, whole=True)] = 200
    seed: Seed = 0
    retry: EndlessRetry = EndlessRetry()

    @property
    def policy(self) -> Policy:
        return self.retry.over(Policy(attempts=sys.maxsize, timeout=None))


class Overload(_Heading):
    rate: Rate = 280
    capacity: Rate = 300
    seconds: Annotated[int, number(1, MAX_SECONDS, whole=True, unit="seconds")] = 120
    seed: Seed = 0
    failure_probability: Probability = 0
    outage: Outage | None = None
    queue_limit: Annotated[int | None, number(0, MAX_COUNT, whole=True)] = None
    retry: RetrySettings = RetrySettings()
    backoff: Backoff | None = None
    budget: BudgetSettings | None = None
    breaker: BreakerSettings | None = None

    @property
    def policy(self) -> Policy:
        policy = self.retry.over(TOOL_POLICY)
        return self.backoff.over(policy) if self.backoff else policy

    @property
    def outage_in_run(self) -> tuple[float, float] | None:
        """As much of the outage as the run sees."""
        start, end = self.outage or (0, 0)
        return (start, min(end, self.seconds)) if start < min(end, self.seconds) else None

    @property
    def cures(self) -> tuple[Cure, ...]:
        return tuple(cure for cure in CURES if getattr(self, cure) is not None)

    def with_only(self, *cures: Cure) -> "Overload":
        return self.model_copy(update={cure: None for cure in CURES if cure not in cures})


Storm = Contention | Overload


def make_storm(data: Mapping[str, Any]) -> Storm:
    """Raises InputError."""
    # The version and the model decide which other keys exist, so they are looked at first.
    heading = validate(_Heading, {key: value for key, value in data.items() if name_key(key) in _Heading.model_fields})
    if heading.model is None:
        raise InputError(say("storm.input.no_model"))
    return validate(Contention, dict(data)) if heading.model == "contention" else validate(Overload, dict(data))


def dump_storm(storm: Storm) -> str:
    return tomli_w.dumps(storm.to_dict())


_IMPATIENT = {"attempts": 2, "timeout": 1, "base_delay": 0}
_TRAP = {"model": "overload", "rate": 280, "capacity": 300, "outage": [10, 20], "retry": _IMPATIENT}

_CHANGES: dict[str, dict[str, object]] = {
    "trap": {},
    "room": {"rate": 200},
    "no_retries": {"rate": 200, "retry": _IMPATIENT | {"attempts": 1}},
    "flaky": {"rate": 200, "outage": None, "failure_probability": 0.5, "retry": _IMPATIENT | {"attempts": 3}},
}

OVERLOADS = {name: Overload.model_validate(_TRAP | changes) for name, changes in _CHANGES.items()}

RACE = Contention.model_validate(
    {"model": "contention", "trials": 10, "retry": {"base_delay": 0.01, "max_delay": 2, "jitter": "full"}}
)
