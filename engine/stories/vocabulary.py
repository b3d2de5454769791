"""Matches a question against the forms in data/vocabulary.toml, which says how they are written."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from ..text import Language
from .bundle import DATA, normal_form

_FILE = DATA / "vocabulary.toml"
_PART = re.compile(r"\{([a-z_]+)\}")
_HANGUL = re.compile("[가-힣]")
# All but letters, digits, a product's mark, and the signs that change a meaning, as in "5+" and "price in $".
_UNSPOKEN = re.compile(r"[^\w§+%$€¥£]|_")


def table(name: str) -> dict[str, Any]:
    return _tables()[name]


@cache
def _tables() -> dict[str, dict[str, Any]]:
    return tomllib.loads(_FILE.read_text("utf-8-sig"))


@cache
def vocabulary(name: str) -> dict[str, re.Pattern[str]]:
    """A table of words to search a text for."""
    # ASCII, so that `\b` also falls between an English word and the Korean particle attached to it.
    return {key: re.compile("|".join(listed(entries)), re.ASCII) for key, entries in table(name).items()}


def listed(entries: str | list[str]) -> list[str]:
    return [entries] if isinstance(entries, str) else entries


def clauses(words: str) -> list[str]:
    """Without greetings and asides, which ask for nothing. Each clause keeps its punctuation."""
    known = vocabulary("question")
    parts = known["clause_break"].split(known["aside"].sub(" ", words))
    return [part.strip() for part in parts if gist(part)]


def gist(clause: str) -> str:
    """What forms are matched against. It has no spaces, since Korean is typed with and without them."""
    return _UNSPOKEN.sub("", vocabulary("question")["courtesy"].sub("", clause))


def language_of(text: str) -> Language:
    return "ko" if _HANGUL.search(text) else "en"


def matches(forms: list[str], clause: str) -> Iterator[re.Match[str]]:
    """One for each of the `forms` that is the whole of the clause."""
    said = gist(clause)
    for form in forms:
        if match := _compiled(form).fullmatch(said):
            yield match


@cache
def _compiled(form: str) -> re.Pattern[str]:
    return re.compile(_written_out(form).replace(" ", ""))


def _written_out(form: str) -> str:
    def choices(part: re.Match[str]) -> str:
        return "(?:" + _written_out("|".join(listed(table("parts")[part[1]]))) + ")"

    return _PART.sub(choices, form)


@lru_cache(maxsize=256)
def topics_in(text: str) -> tuple[str, ...]:
    """Those that it mentions, which need not be what it asks."""
    words = normal_form(text)
    return tuple(topic for topic, pattern in vocabulary("topics").items() if pattern.search(words))
