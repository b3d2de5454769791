"""How charts look."""

from typing import Any

import altair as alt

# Each has enough contrast on the light and on the dark background.
OK = "#1f9d6b"
FAILED = "#e0524d"
WAIT = "#c07a10"
ACCENT = "#4a7de8"
NEUTRAL = "#808a9e"
VIOLET = "#9468d9"

SERIES = (ACCENT, WAIT, OK, FAILED, VIOLET, NEUTRAL)


def spec_of(chart: alt.TopLevelMixin) -> dict[str, Any]:
    """A Vega-Lite spec to keep and give new `datasets`. Altair's own styles are left out, so that the page's apply."""
    return {key: value for key, value in chart.to_dict().items() if key != "config"}
