"""Matches a question against the forms in data/vocabulary.toml, and finds the catalogue's products in it."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from ..text import Language
from .bundle import DATA, Sheet, normal_form, sheet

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


@lru_cache(maxsize=256)
def products_in(text: str, catalogue: Sheet) -> tuple[str, ...]:
    """In order of mention. "fit5" and "핏 5의" name the Fit 5; "Fit 50", "Fit 5 Pro" and "Fit 5 strap" do not."""
    words = normal_form(text)
    mentions = [
        (match.start(), -match.end(), product)
        for product, name in _names(catalogue).items()
        for match in name.finditer(words)
        if not match["other"]
    ]
    # Where two start together, as "Fit 5" and "Fit 5 strap" would, the longer name is meant.
    longest = {start: product for start, _, product in sorted(mentions, reverse=True)}
    return tuple(dict.fromkeys(longest[start] for start in sorted(longest)))


def resembles_a_product(text: str, catalogue: Sheet) -> bool:
    """Whether it names a rival's brand, or something like one of ours: "Fit 9", "Fit 5 Pro"."""
    words = normal_form(text)
    lines = "|".join(re.escape(name.split()[0]) for row in catalogue.rows for name in _all_names(row))
    like_ours = re.search(rf"(?<![a-z\d])(?:{lines})[ _-]?\d", words)
    return bool(like_ours or vocabulary("shop")["brands"].search(words))


def catalogue_name(name: str, catalogue: Sheet) -> str:
    """The catalogue's spelling of a product's name, or the name itself if it is not there."""
    words = normal_form(name)
    for product, pattern in _names(catalogue).items():
        if (match := pattern.fullmatch(words)) and not match["other"]:
            return product
    return name


def product_sheet(name: str, catalogue: Sheet) -> Sheet:
    """A file whose `product` column may have been typed as "fit5", with the catalogue's spellings."""
    return _respelled(sheet(name), catalogue)


@lru_cache(maxsize=16)
def _respelled(table: Sheet, catalogue: Sheet) -> Sheet:
    return Sheet(tuple(row | {"product": catalogue_name(row["product"], catalogue)} for row in table.rows))


def with_products_marked(words: str, catalogue: Sheet) -> str:
    """§ in place of each product's name, with its kind and the words that may rule it out."""
    return _product_words(catalogue).sub("§", words.replace("§", "?"))


@lru_cache(maxsize=4)
def _product_words(catalogue: Sheet) -> re.Pattern[str]:
    names = []
    # The longer name first, where one starts with another.
    for row in sorted(catalogue.rows, key=lambda row: -len(row["product"])):
        kinds = [normal_form(row[column]) for column in ("kind_en", "kind_ko")]
        # A "portable speaker" is a "speaker" too.
        kind = "|".join(re.escape(words) for each in kinds for words in (each, each.rpartition(" ")[2]))
        names.append(rf"(?:(?:{kind}) ?)?(?:{_spellings(row)})s?(?: ?(?:{kind})(?:e?s)?)?")
    before, after = (vocabulary("shop")[f"ruled_out_{side}"].pattern for side in ("before", "after"))
    return re.compile(rf"(?:{before} ?)?(?:{'|'.join(names)})(?:{after})?")


def _all_names(row: dict[str, str]) -> list[str]:
    return list(filter(None, map(normal_form, [row["product"], *row["other_names"].split("|")])))


def _spellings(row: dict[str, str]) -> str:
    return "|".join("[ _-]?".join(map(re.escape, name.split())) for name in _all_names(row))


@lru_cache(maxsize=4)
def _names(catalogue: Sheet) -> dict[str, re.Pattern[str]]:
    words = {name: f"(?:{pattern.pattern})" for name, pattern in vocabulary("shop").items()}
    other_before = rf"(?P<other>(?:{words['brands']}|{words['ruled_out_before']}) ?)??"
    another_model = rf"[a-z\d+]|\.\d|[ -]?{words['variants']}(?![a-z])"
    accessory = rf"(?:['’]s|의| ?용)? ?{words['accessories']}(?![a-z])"
    other_after = f"{another_model}|{accessory}|{words['ruled_out_after']}"
    return {
        row["product"]: re.compile(rf"(?<![a-z\d]){other_before}(?:{_spellings(row)})s?(?!{other_after})")
        for row in catalogue.rows
    }
