"""Splits a model's prose around its unsupported figures."""

import re
from collections.abc import Sequence


def highlighted(prose: str, figures: Sequence[str]) -> list[tuple[str, bool]]:
    """The pieces in order, each with whether it is such a figure. 15 is not found inside 159,000."""
    if not figures:
        return [(prose, False)]
    choices = "|".join(map(re.escape, sorted(figures, key=len, reverse=True)))
    pieces = re.split(rf"(?<!\d)(?<!\d\.)({choices})(?!\d|\.\d|,\d{{3}}(?!\d))", prose)
    return [(piece, index % 2 == 1) for index, piece in enumerate(pieces) if piece]
