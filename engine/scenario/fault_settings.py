"""The keys that say how a target fails and how long it takes: as a file holds them, and as people type them."""

import dataclasses
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BeforeValidator

from ..inputs import (
    InputError,
    SettingsTable,
    as_typed,
    choice,
    name_key,
    naming,
    number,
    number_between,
    optional_text,
    quote,
    switch,
    unknown_name,
)
from ..resilience import (
    Failure,
    Faults,
    LimitKind,
    OutageCycle,
    Pace,
    PercentileCurve,
    RateLimit,
    RecurringOutages,
    ScriptEntry,
)
from ..text import Language, render, say
from . import limits

FAILURES: tuple[Failure, ...] = get_args(Failure)
# In `failure_latency`, the kinds that are not named.
ANY_KIND = "any"

_PERCENTILE = re.compile(r"p(100|\d{1,2}(\.\d{1,3})?)")

# Always the same number of seconds, or percentiles such as {"p50": 0.2, "p99": 3}.
Durations = float | dict[str, float]


def as_curve(durations: Durations) -> PercentileCurve:
    points = durations if isinstance(durations, dict) else {"p50": durations}
    return PercentileCurve.through({float(name[1:]) / 100: seconds for name, seconds in points.items()})


def _pair(value: object) -> object:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise InputError(say("input.outage", value=quote(value)))
    return value


def _in_order(outage: tuple[float, float]) -> tuple[float, float]:
    if outage[0] > outage[1]:
        raise InputError(say("input.outage", value=quote(list(outage))))
    return outage


def _script(value: object) -> object:
    if not isinstance(value, list | tuple) or len(value) > limits.MAX_SCRIPT_LENGTH:
        raise InputError(say("input.script", longest=limits.MAX_SCRIPT_LENGTH))
    return value


def _percentiles(value: object, least: float = 0) -> dict[str, float]:
    given: dict[str, object] = {}
    for key, entry in value.items() if isinstance(value, dict) else ():
        # Without quotes, TOML reads p99.9 as the key 9 in a table p99.
        given |= {f"{key}.{part}": each for part, each in entry.items()} if isinstance(entry, dict) else {key: entry}
    if not 0 < len(given) <= limits.MAX_PERCENTILES or not all(_PERCENTILE.fullmatch(name_key(key)) for key in given):
        raise InputError(say("faults.percentiles", most=limits.MAX_PERCENTILES, value=quote(value)))
    points = {}
    for key in sorted(given, key=lambda key: float(name_key(key)[1:])):
        with naming(key):
            seconds = number_between(given[key], least, limits.MAX_SECONDS, unit="seconds")
        points[f"p{float(name_key(key)[1:]):g}"] = seconds
    for lower, higher in pairwise(points):
        if points[lower] > points[higher]:
            raise InputError(say("faults.percentiles_fall", lower=lower, higher=higher))
    return points


def _durations(value: object, least: float = 0) -> Durations:
    if isinstance(value, dict):
        return _percentiles(value, least)
    return number_between(value, least, limits.MAX_SECONDS, unit="seconds")


def _by_kind(table: dict[Any, object], kinds: tuple[str, ...], read: Callable[[object], object]) -> dict[str, object]:
    found = {}
    for key, entry in table.items():
        if name_key(str(key)) not in kinds:
            raise InputError(unknown_name("input.unknown_key", str(key), kinds))
        with naming(key):
            found[name_key(key)] = read(entry)
    return found


def _mix(value: object) -> object:
    if isinstance(value, dict):
        weights = _by_kind(value, FAILURES, lambda weight: number_between(weight, 0, limits.MAX_WEIGHT, unit="percent"))
        if any(weights.values()):
            return weights
    raise InputError(say("faults.mix", value=quote(value)))


def _failure_latency(value: object) -> object:
    if isinstance(value, dict) and not any(re.match(r"p\d", name_key(str(key))) for key in value):
        return _by_kind(value, (*FAILURES, ANY_KIND), _durations)
    return {ANY_KIND: _durations(value)}


def _few_tables(value: object) -> object:
    if not isinstance(value, list | tuple) or len(value) > limits.MAX_MORE_OUTAGES:
        raise InputError(say("faults.more_outages", most=limits.MAX_MORE_OUTAGES))
    return value


def _gaps(value: object) -> str:
    """Kept as one text, so that the thousands from a log take a single line of a file."""
    entries = value if isinstance(value, list | tuple) else str(value).split()
    if len(entries) <= limits.MAX_GAPS:
        gaps = [number_between(entry, 0, limits.MAX_WEIGHT) for entry in entries]
        if not gaps or max(gaps) >= limits.SHORTEST_STRETCH:
            return " ".join(f"{gap:g}" for gap in gaps)
    raise InputError(say("faults.gaps", most=limits.MAX_GAPS))


_Window = Annotated[float, number(limits.SHORTEST_STRETCH, limits.MAX_SECONDS, unit="seconds")]
Seconds = Annotated[float, number(0, limits.MAX_SECONDS, unit="seconds")]
Probability = Annotated[float, number(0, 1, unit="share")]
Outage = Annotated[tuple[Seconds, Seconds], BeforeValidator(_pair), AfterValidator(_in_order)]
Stretch = Annotated[Durations, BeforeValidator(lambda value: _durations(value, limits.SHORTEST_STRETCH))]

# Most targets have the same faults, run after run. Shared, their endings are worked out once.
_shared_faults = lru_cache(maxsize=256, typed=True)(Faults)


class Shapes(SettingsTable):
    """What a target has as a rule, and can have otherwise during its recurring outages."""

    def over(self, faults: Faults) -> Faults:
        if not (self.failure_mix or self.failure_latency or self.latency_percentiles):
            return faults
        lengths = self.failure_latency or {}
        given: dict[str, Any] = {
            "failure_mix": tuple((self.failure_mix or {}).items()),
            "failure_latency": tuple(
                (kind, as_curve(own))
                for kind in (FAILURES if lengths else ())
                if (own := lengths.get(kind, lengths.get(ANY_KIND))) is not None
            ),
            "latency_percentiles": self.latency_percentiles and as_curve(self.latency_percentiles),
        }
        return dataclasses.replace(faults, **{key: value for key, value in given.items() if value})

    failure_mix: Annotated[dict[Failure, float] | None, BeforeValidator(_mix)] = None
    failure_latency: Annotated[dict[str, Durations] | None, BeforeValidator(_failure_latency)] = None
    latency_percentiles: Annotated[dict[str, float] | None, BeforeValidator(_percentiles)] = None


class OutageSettings(Shapes):
    """An `outages` table. Targets that give the same `shared` name are down at the same times."""

    between: Stretch = 60
    lasting: Stretch = 5
    failure_probability: Probability = 1
    shared: Annotated[str | None, optional_text(limits.MAX_NAME_LENGTH)] = None

    def recurring(self, usual: Faults, place: int) -> RecurringOutages:
        during = self.over(dataclasses.replace(usual, failure_probability=self.failure_probability))
        cycle = OutageCycle(as_curve(self.between), as_curve(self.lasting))
        return RecurringOutages(cycle, during, name_key(self.shared or "") or None, place)


class RateLimitSettings(SettingsTable):
    """A `rate_limit` table: what the service accepts, and the calls that are sent to it. `RateLimit` explains them."""

    kind: Annotated[LimitKind, choice(LimitKind)] = "sliding_window"
    calls: Annotated[float, number(1, limits.MAX_WEIGHT)] = 60
    per: _Window = 60
    counts_rejected: Annotated[bool, switch()] = False
    sent_per_minute: Annotated[float, number(limits.FEWEST_SENT, limits.MAX_WEIGHT)] = 60
    gaps: Annotated[str, BeforeValidator(_gaps)] = ""

    def paced(self, pace: "PaceSettings | None") -> RateLimit:
        own = Pace(pace.calls, pace.per, pace.longest_wait) if pace else None
        return RateLimit(
            self.kind, self.calls, self.per, self.counts_rejected, self.sent_per_minute / 60, self.gaps, own
        )


class PaceSettings(SettingsTable):
    """A `pace` table: the caller's own limit, which `Pace` explains."""

    calls: Annotated[int, number(1, limits.MAX_WEIGHT, whole=True)] = 60
    per: _Window = 60
    longest_wait: Seconds = 30


class FaultSettings(Shapes):
    failure_probability: Probability = 0
    failure: Annotated[Failure, choice(Failure)] = "connection"
    script: Annotated[tuple[Annotated[ScriptEntry, choice(ScriptEntry)], ...], BeforeValidator(_script)] = ()
    latency: Seconds = 0.3
    latency_spread: Annotated[float, number(0, limits.MAX_SPREAD)] = 0
    outage: Outage | None = None
    retry_after: Seconds | None = None
    outages: OutageSettings | None = None
    more_outages: Annotated[tuple[OutageSettings, ...], BeforeValidator(_few_tables)] = ()

    @property
    def all_outages(self) -> tuple[OutageSettings, ...]:
        return (self.outages, *self.more_outages) if self.outages else self.more_outages

    @property
    def faults(self) -> Faults:
        plain = (self.failure, self.script, self.latency, self.latency_spread, self.outage, self.retry_after)
        usual = self.over(_shared_faults(self.failure_probability, *plain))
        if not self.all_outages:
            return usual
        first, *more = (table.recurring(usual, place) for place, table in enumerate(self.all_outages))
        return dataclasses.replace(usual, outages=first, more_outages=tuple(more))

    @property
    def can_be_empty(self) -> bool:
        mixes = (self.failure_mix, *(table.failure_mix for table in self.all_outages))
        return "empty" in (self.failure, *self.script, *(kind for mix in mixes for kind in mix or ()))


_PAIR = re.compile(r"(?P<name>p\d[\d.]*|\D+?)\s*[=:\s]\s*(?P<value>[\d.].*)", re.IGNORECASE)


def kind_name(kind: str, language: Language) -> str:
    return render(say(f"names.failure.{kind}"), language)


def typed_kind(text: str) -> Failure:
    """By its name in a file, or on the page in either language. Raises InputError."""
    for kind in FAILURES:
        if _letters(text) in map(_letters, (kind, *(kind_name(kind, language) for language in get_args(Language)))):
            return kind
    allowed = tuple(say(f"names.failure.{kind}") for kind in FAILURES)
    raise InputError(say("input.choice", allowed=allowed, value=quote(text)))


def typed_mix(text: str) -> dict[str, str] | None:
    """Such as "connection 2, refusal 1". A kind with no weight has 1."""
    return {typed_kind(name): weight or "1" for name, weight in _pairs(text)} or None


def typed_durations(text: str) -> dict[str, str] | str | None:
    """Such as "0.5" or "p50 0.2, p99 3". What is neither is left for its setting to refuse."""
    pairs = _pairs(text)
    return dict(pairs) if pairs and all(value for _, value in pairs) else text.strip() or None


def mix_text(mix: Mapping[Failure, float] | None, language: Language) -> str:
    return ", ".join(f"{kind_name(kind, language)} {as_typed(weight)}" for kind, weight in (mix or {}).items())


def durations_text(durations: Durations | None) -> str:
    if isinstance(durations, dict):
        return ", ".join(f"{name} = {as_typed(seconds)}" for name, seconds in durations.items())
    return as_typed(durations)


def _pairs(text: str) -> list[tuple[str, str]]:
    # A comma before a digit is a decimal one.
    entries = filter(None, map(str.strip, re.split(r";|,(?!\d)", re.sub(r"""[{}"']""", "", text))))
    return [(pair["name"], pair["value"]) if (pair := _PAIR.fullmatch(entry)) else (entry, "") for entry in entries]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", name_key(text))
