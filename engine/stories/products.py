"""Finds the catalogue's products in a text, however their names are typed."""

import re
from functools import lru_cache

from .bundle import Sheet, normal_form, vocabulary


@lru_cache(maxsize=256)
def products_in(text: str, catalogue: Sheet) -> tuple[str, ...]:
    """In order of mention. "fit5" and "핏 5의" name the Fit 5; "Fit 50" and "Fit 5 Pro" do not."""
    words = normal_form(text)
    found = {product: match.start() for product, name in _names(catalogue).items() if (match := name.search(words))}
    return tuple(sorted(found, key=found.__getitem__))


@lru_cache(maxsize=4)
def _names(catalogue: Sheet) -> dict[str, re.Pattern[str]]:
    another_model = rf"[a-z\d+]|\.\d|[ -]?(?:{vocabulary('shop')['variants'].pattern})(?![a-z])"
    patterns = {}
    for row in catalogue.rows:
        names = filter(None, [row["product"], *row["other_names"].split("|")])
        spellings = "|".join("[ _-]?".join(map(re.escape, normal_form(name).split())) for name in names)
        patterns[row["product"]] = re.compile(rf"(?<![a-z\d])(?:{spellings})(?!{another_model})")
    return patterns
