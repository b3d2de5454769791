"""The tables inside a scenario file."""

import dataclasses
import json
import zlib
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from ..inputs import InputError, SettingsTable, checked_text, choice, number, optional_text, quote, switch
from ..resilience import Faults, Jitter, Policy
from ..text import Message, bilingual, say
from . import limits
from .fault_settings import FaultSettings, PaceSettings, Probability, RateLimitSettings, Seconds

# With fewer calls, the interval of a rate can be more than 35 points wide.
ENOUGH_CALLS = 30

Doubt = Literal[
    "may_write",
    "no_times",
    "runs_without_times",
    "sparse_times",
    "few_failures",
    "unmarked_retries",
    "unmarked_retries_at_limit",
    "guessed_retries",
    "sparse_together",
    "jammed",
    "blurred_limit",
    "slow_spells",
    "stuck_calls",
    "no_retries",
    "cut_short",
    "unexplained",
    "untimed",
    "disagrees",
]

# With these, figures are withheld until the user sets the faults.
GRAVE_DOUBTS: tuple[Doubt, ...] = (
    "sparse_together",
    "jammed",
    "blurred_limit",
    "unmarked_retries_at_limit",
    "runs_without_times",
)

_Count = Annotated[int, number(0, limits.MAX_WEIGHT, whole=True)]


class Sample(SettingsTable):
    """What a fitted tool's settings rest on. It travels with the scenario, so that advice can say how sure it is.

    `calls` and `failures` count the log's attempts. `checksum` is that of the settings as they were fitted.
    `overstated` is the most by which the simulation's success rate was above the log's own, replayed.
    """

    calls: Annotated[int, number(1, limits.MAX_WEIGHT, whole=True)] = 1
    failures: _Count = 0
    outages: _Count = 0
    overstated: Probability = 0
    doubts: tuple[Annotated[Doubt, choice(Doubt)], ...] = ()
    checksum: Annotated[str | None, optional_text(limits.MAX_NAME_LENGTH)] = None


def checksum(settings: FaultSettings) -> str:
    keys = settings.model_dump(mode="json", include={*FaultSettings.model_fields, "rate_limit"}, exclude_defaults=True)
    return f"{zlib.crc32(json.dumps(keys, sort_keys=True).encode()):08x}"


TOOL_POLICY = Policy()
ROLE_POLICY = Policy(attempts=2, base_delay=3, timeout=None)
OWN_WORKER_SUFFIX = "_worker"


def checked_name(value: object, longest: int = limits.MAX_NAME_LENGTH) -> str:
    name = checked_text(value, longest)
    if not name or any(letter < " " for letter in name):
        raise InputError(say("input.name", value=quote(value)))
    return name


def checked_worker_name(value: object) -> str:
    return checked_name(value, limits.MAX_NAME_LENGTH + len(OWN_WORKER_SUFFIX))


PositiveSeconds = Annotated[float, number(0, limits.MAX_SECONDS, above=True, unit="seconds")]
Seed = Annotated[int, number(0, limits.MAX_SEED, whole=True)]
Switch = Annotated[bool, switch()]
Text = Annotated[str | None, optional_text(limits.MAX_TEXT_LENGTH)]


class RetrySettings(SettingsTable):
    """A `retry` table. A key that is not given comes from the policy underneath."""

    attempts: Annotated[int | None, number(1, limits.MAX_ATTEMPTS, whole=True)] = None
    base_delay: Seconds | None = None
    multiplier: Annotated[float | None, number(1, limits.MAX_MULTIPLIER)] = None
    max_delay: Seconds | None = None
    jitter: Annotated[Jitter | None, choice(Jitter)] = None
    timeout: PositiveSeconds | None = None
    deadline: PositiveSeconds | None = None

    def over(self, policy: Policy) -> Policy:
        given = {key: value for key, value in vars(self).items() if value is not None}
        return dataclasses.replace(policy, **given) if given else policy


class TargetSettings(FaultSettings):
    retry: RetrySettings = RetrySettings()


class RoleSettings(TargetSettings):
    """A worker, the planner or the synthesizer."""

    latency: Seconds = 0.5

    @model_validator(mode="after")
    def _never_empty(self) -> Self:
        if self.can_be_empty:
            raise InputError(say("input.empty_is_for_tools"))
        return self


class Translations(SettingsTable):
    en: Text = None
    ko: Text = None

    def as_message(self) -> Message | None:
        """A text given in one language only serves for both."""
        either = self.en or self.ko
        return bilingual(either, self.ko or either) if either else None


def _wording(value: object) -> object:
    if isinstance(value, dict):
        return value
    same = checked_text(value, limits.MAX_TEXT_LENGTH)
    return {"en": same, "ko": same}


Wording = Annotated[Translations, BeforeValidator(_wording)]


class BackupSettings(TargetSettings):
    """A second source for a tool. Its `retry` table takes its defaults from `[retry]`, not from the tool's."""

    label: Wording = Translations()


class SavedCopySettings(SettingsTable):
    """The last answer kept. Without a `fact`, it says what the tool would say."""

    age: Annotated[float, number(0, limits.MAX_AGE, unit="seconds")] = 3600
    fact: Wording = Translations()


class ToolSettings(TargetSettings):
    """The `CUSTOM_KEYS` are for the `custom` story alone."""

    backup: BackupSettings | None = None
    saved_copy: SavedCopySettings | None = None
    label: Wording = Translations()
    topic: Wording = Translations()
    fact: Wording = Translations()
    guess: Wording = Translations()
    worker: Annotated[str | None, BeforeValidator(checked_worker_name)] = None
    writes: Switch = False
    rate_limit: RateLimitSettings | None = None
    pace: PaceSettings | None = None
    sample: Sample | None = None

    @property
    def faults(self) -> Faults:
        usual = super().faults
        return dataclasses.replace(usual, rate_limit=self.rate_limit.paced(self.pace)) if self.rate_limit else usual

    @property
    def is_as_fitted(self) -> bool:
        return self.sample is not None and self.sample.checksum == checksum(self)

    @model_validator(mode="after")
    def _paces_a_stream(self) -> Self:
        if self.pace and not self.rate_limit:
            raise InputError(say("faults.pace_needs_limit"))
        return self


WORDING_KEYS = ("label", "topic", "fact", "guess")
CUSTOM_KEYS = (*WORDING_KEYS, "worker", "writes")


class AssistantSettings(SettingsTable):
    """An organisation's own words. The `reply` and the `next_step` are for a lookup that failed."""

    name: Wording = Translations()
    reply: Wording = Translations()
    next_step: Wording = Translations()
    contact: Wording = Translations()


def wordings(table: SettingsTable, data: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Where `data`, a dump of `table`, holds a text in two languages: the table that has it, and its key."""
    for key in data:
        value = getattr(table, key)
        if isinstance(value, Translations):
            yield data, key
        elif isinstance(value, SettingsTable):
            yield from wordings(value, data[key])
        elif key == "tools":
            for name, tool in value.items():
                yield from wordings(tool, data[key][name])


class Defences(SettingsTable):
    stop_on_permanent: Switch = True
    catch_tool_errors: Switch = True
    describe_failures: Switch = True
    name_error_type: Switch = True
    report_failures: Switch = True
    isolate_workers: Switch = True
    fallback_plan: Switch = True
    mark_unconfirmed: Switch = True
    mark_stale: Switch = True
    idempotency_keys: Switch = True
