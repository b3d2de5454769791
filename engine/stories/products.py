"""Finds the catalogue's products in a text, however their names are typed."""

import re
from functools import lru_cache

from .bundle import Sheet, normal_form, sheet
from .vocabulary import vocabulary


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
