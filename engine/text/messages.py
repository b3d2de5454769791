"""A sentence as a key and its values, the catalogues that word it, and the filling of its gaps.

`[found] stock` in `locales/en/story.toml` has the key `story.found.stock`. Its template uses `str.format` gaps, with
these additions:

- a number is written as 159,000 or 0.25 unless the gap has a format of its own;
- a tuple is joined with commas, as sentences with `{parts:sentences}`, or as "a, b and c" with `{names:and}`;
- `{tool:은/는}` appends the Korean particle that fits the word;
- `KEY_one` is used in place of `KEY`, where a language has it, when `count` is 1.
"""

from __future__ import annotations

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from string import Formatter
from typing import Any, Literal


@dataclass(slots=True)
class Message:
    """A key of the catalogues, and the values for its gaps."""

    key: str
    values: dict[str, Value] = field(default_factory=dict)


Value = Message | str | int | float | tuple[Message | str | int | float, ...] | None


BILINGUAL = "text.bilingual"


def say(key: str, /, **values: Value) -> Message:
    return Message(key, values)


def literal(text: str) -> Message:
    """Somebody's own words, the same in every language."""
    return Message("text.literal", {"text": text})


def bilingual(en: str, ko: str) -> Message:
    """An author's own wording, with its translation. Masking leaves its ordinary words as they were typed."""
    return Message(BILINGUAL, {"en": en, "ko": ko})


Language = Literal["en", "ko"]
LANGUAGES: tuple[Language, ...] = ("en", "ko")


@cache
def catalogue(language: Language) -> dict[str, str]:
    files = sorted((Path(__file__).parent / "locales" / language).glob("*.toml"))
    return dict(_flatten({path.stem: tomllib.loads(path.read_text("utf-8")) for path in files}))


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


_FIRST_SYLLABLE, _LAST_SYLLABLE, _FINALS = ord("가"), ord("힣"), 28
_FINAL_RIEUL = 8
_SPOKEN_DIGITS = dict(zip("0123456789", "영일이삼사오육칠팔구", strict=True))


def render(message: Message | None, language: Language) -> str:
    if message is None:
        return ""
    rendered, values = "", message.values
    for text, gap, style in _parts(message.key, language, values.get("count") == 1):
        rendered += text + _fill(values[gap], style, language) if gap else text
    return rendered


@lru_cache(maxsize=1024)
def figure(number: float) -> str:
    """159,000 or 1.25; below 1, three significant digits, so that a short wait never reads as 0."""
    decimals = 2 if abs(number) >= 1 else 9
    rounded = number if abs(number) >= 1 else float(f"{number:.3g}")
    return f"{rounded:,.{decimals}f}".rstrip("0").rstrip(".")


def shortened(text: str, longest: int) -> str:
    """At most `longest` characters, the last of them "…" if any were cut."""
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


@cache
def _parts(key: str, language: Language, is_one: bool) -> tuple[tuple[str, str | None, str], ...]:
    templates = catalogue(language)
    template = templates.get(key + "_one", templates[key]) if is_one else templates[key]
    return tuple((text, gap, style or "") for text, gap, style, _ in Formatter().parse(template))


def _fill(value: Value, style: str, language: Language) -> str:
    if "/" in style:
        return _with_particle(_fill(value, "", language), *style.split("/"))
    if isinstance(value, str):
        return value
    if isinstance(value, tuple):
        words = [_fill(entry, "", language) for entry in value]
        if style == "and" and len(words) > 1:
            return render(Message("text.and", {"first": ", ".join(words[:-1]), "last": words[-1]}), language)
        return (" " if style == "sentences" else ", ").join(filter(None, words))
    if isinstance(value, int | float):
        return format(value, style) if style else figure(value)
    return render(value, language)


def _with_particle(word: str, after_consonant: str, after_vowel: str) -> str:
    last = word.rstrip(")”’\"' ")[-1:] or " "
    syllable = ord(_SPOKEN_DIGITS.get(last, last))
    if not _FIRST_SYLLABLE <= syllable <= _LAST_SYLLABLE:
        # Spelling does not tell how a foreign word ends, so Korean writes both forms.
        return f"{word}{after_consonant}({after_vowel})"
    final = (syllable - _FIRST_SYLLABLE) % _FINALS
    takes_vowel_form = final == 0 or (final == _FINAL_RIEUL and after_vowel == "로")
    return word + (after_vowel if takes_vowel_form else after_consonant)


_UNITS = {"days": 86_400, "hours": 3_600, "minutes": 60}


def ago(seconds: float) -> Message:
    """In the largest unit that fits: 7,200 seconds are "2 hours ago"."""
    unit, length = next(((unit, length) for unit, length in _UNITS.items() if seconds >= length), ("seconds", 1))
    return say(f"text.ago.{unit}", count=round(seconds / length, 1))
