"""Finds the figures in a model's prose that nothing supports."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

_FIGURE = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?")
_LIST_NUMBER = re.compile(r"^[\s*#]*\d{1,2}[.)]\s", re.MULTILINE)


def unsupported_figures(prose: str, sources: Iterable[str]) -> list[str]:
    """Each figure as written. They are compared by value, so 159000 supports 159,000."""
    known = {value for source in sources for _, value in _figures(source)}
    return list(
        dict.fromkeys(written for written, value in _figures(_LIST_NUMBER.sub("", prose)) if value not in known)
    )


def _figures(text: str) -> Iterator[tuple[str, Decimal]]:
    for written in _FIGURE.findall(text):
        yield written, Decimal(written.replace(",", ""))
