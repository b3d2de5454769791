"""Kinds of failure, mixes and percentiles as people type or paste them into a box, and back."""

import re
from collections.abc import Mapping
from typing import get_args

from ..inputs import InputError, as_typed, name_key, quote
from ..resilience import Failure
from ..text import Language, render, say
from .fault_settings import FAILURES, Durations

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
