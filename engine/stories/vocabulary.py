"""The words by which the scripted model places a question. They are kept in data/vocabulary.toml."""

import re
import tomllib
from functools import cache, lru_cache

from .bundle import DATA, normal_form

_FILE = DATA / "vocabulary.toml"


@cache
def vocabulary(table: str) -> dict[str, re.Pattern[str]]:
    entries = tomllib.loads(_FILE.read_text("utf-8-sig"))[table]
    # ASCII, so that `\b` also falls between an English word and the Korean particle attached to it.
    return {
        name: re.compile("|".join(words) if isinstance(words, list) else words, re.ASCII)
        for name, words in entries.items()
    }


@lru_cache(maxsize=256)
def topics_in(text: str) -> tuple[str, ...]:
    found: set[str] = set()
    for clause in vocabulary("question")["clause_end"].sub("\n", normal_form(text)).split("\n"):
        if named := _matching("topics", clause.strip()):
            found |= named
        elif not vocabulary("question")["other_subject"].search(clause):
            found |= _matching("hints", clause.strip())
    return tuple(topic for topic in vocabulary("topics") if topic in found)


def _matching(table: str, clause: str) -> set[str]:
    return {topic for topic, pattern in vocabulary(table).items() if pattern.search(clause)}
