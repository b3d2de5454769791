"""Colours for charts. Each has enough contrast on the light and on the dark background."""

OK = "#1f9d6b"
FAILED = "#e0524d"
WAIT = "#c07a10"
ACCENT = "#4a7de8"
NEUTRAL = "#808a9e"
VIOLET = "#9468d9"

SERIES = (ACCENT, WAIT, OK, FAILED, VIOLET, NEUTRAL)
