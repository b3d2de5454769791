"""An Altair chart as a Vega-Lite spec that can be kept and given new `datasets`."""

from typing import Any

import altair as alt


def spec_of(chart: alt.TopLevelMixin) -> dict[str, Any]:
    """Altair's own sizes and styles are left out, so that the page's apply."""
    return {key: value for key, value in chart.to_dict().items() if key != "config"}
